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
  if ('text' in piece) return { type: 'input_text', text: piece.text };
  const { attachment } = piece;
  if (isImage(attachment)) return { type: 'input_image', image_url: urlOf(attachment), detail: 'auto' };
  if (attachment.url) return { type: 'input_file', file_url: attachment.url };
  return { type: 'input_file', filename: attachment.name ?? 'file', file_data: urlOf(attachment) };
}

function itemsOf(message: Message): object[] {
  const { role, pieces } = message;
  if (message.role === 'assistant') {
    const calls = message.calls.map(({ id: call_id, tool: name, raw, freeText }) =>
      freeText
        ? { type: 'custom_tool_call', call_id, name, input: raw }
        : { type: 'function_call', call_id, name, arguments: raw },
    );
    return pieces.length > 0 ? [{ role, content: textOf(pieces) }, ...calls] : calls;
  }
  const content = pieces.length <= 1 && onlyText(pieces) ? textOf(pieces) : pieces.map(block);
  if (message.role !== 'tool') return [{ role, content }];
  const type = message.call.freeText ? 'custom_tool_call_output' : 'function_call_output';
  return [{ type, call_id: message.call.id, output: content }];
}

export function compile(prompt: Prompt) {
  const tools = functionsOf(prompt).map(({ name, description, schema }) => ({
    type: 'function',
    name,
    description,
    parameters: schema ?? null,
    strict: false,
  }));
  const body = { model: prompt.model, input: messagesOf(prompt).flatMap(itemsOf), ...(tools.length > 0 && { tools }) };
  return { path: '/v1/responses', body };
}
