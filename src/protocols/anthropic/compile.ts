import {
  alternate,
  functionsOf,
  isImage,
  type Message,
  mediaTypeOf,
  messagesOf,
  type Piece,
} from '../shared/prompt.ts';
import type { Prompt } from '../types.ts';

/** The format requires a limit, and every model takes this one. */
const MAX_TOKENS = 4096;

function block(piece: Piece): object {
  if ('text' in piece) return { type: 'text', text: piece.text };
  const { attachment } = piece;
  const source = attachment.url
    ? { type: 'url', url: attachment.url }
    : { type: 'base64', media_type: mediaTypeOf(attachment), data: attachment.base64 };
  return { type: isImage(attachment) ? 'image' : 'document', source };
}

function blocksOf(message: Message): object[] {
  const content = message.pieces.filter((piece) => !('text' in piece) || piece.text !== '').map(block);
  if (message.role === 'tool') return [{ type: 'tool_result', tool_use_id: message.call.id, content }];
  if (message.role !== 'assistant') return content;
  return [
    ...content,
    ...message.calls.map(({ id, tool, args }) => ({ type: 'tool_use', id, name: tool, input: args })),
  ];
}

export function compile(prompt: Prompt) {
  const { system, turns } = alternate(messagesOf(prompt), blocksOf);
  const tools = functionsOf(prompt).map(({ name, description, schema }) => ({
    name,
    description,
    input_schema: schema ?? { type: 'object' },
  }));
  const body = {
    model: prompt.model,
    max_tokens: MAX_TOKENS,
    ...(system.length > 0 && { system }),
    messages: turns.map(({ byModel, blocks }) => ({ role: byModel ? 'assistant' : 'user', content: blocks })),
    ...(tools.length > 0 && { tools }),
  };
  return { path: '/v1/messages', body };
}
