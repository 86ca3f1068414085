import {
  functionsOf,
  isImage,
  type Message,
  messagesOf,
  onlyText,
  type Piece,
  textOf,
  urlOf,
} from '../shared/prompt.ts';
import type { Prompt } from '../types.ts';

function block(piece: Piece): object {
  if ('text' in piece) return { type: 'text', text: piece.text };
  const { attachment } = piece;
  if (isImage(attachment)) return { type: 'image_url', image_url: { url: urlOf(attachment) } };
  return { type: 'file', file: { filename: attachment.name, file_data: urlOf(attachment) } };
}

function write(message: Message): object {
  const { role, pieces } = message;
  const content = pieces.length <= 1 && onlyText(pieces) ? textOf(pieces) : pieces.map(block);
  if (message.role === 'tool') return { role, tool_call_id: message.call.id, content };
  if (message.role !== 'assistant' || message.calls.length === 0) return { role, content };
  const calls = message.calls.map(({ id, tool: name, raw, freeText }) =>
    freeText
      ? { id, type: 'custom', custom: { name, input: raw } }
      : { id, type: 'function', function: { name, arguments: raw } },
  );
  return { role, content: content || null, tool_calls: calls };
}

export function compile(prompt: Prompt) {
  const tools = functionsOf(prompt).map(({ name, description, schema }) => ({
    type: 'function',
    function: { name, description, parameters: schema },
  }));
  const body = { model: prompt.model, messages: messagesOf(prompt).map(write), ...(tools.length > 0 && { tools }) };
  return { path: '/v1/chat/completions', body };
}
