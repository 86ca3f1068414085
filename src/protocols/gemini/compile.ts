import { UNSIGNED } from '../shared/calls.ts';
import { alternate, functionsOf, type Message, mediaTypeOf, messagesOf, type Piece, textOf } from '../shared/prompt.ts';
import type { Prompt } from '../types.ts';

function part(piece: Piece): object {
  if ('text' in piece) return { text: piece.text };
  const { attachment } = piece;
  return attachment.url
    ? { fileData: { mimeType: attachment.mediaType, fileUri: attachment.url } }
    : { inlineData: { mimeType: mediaTypeOf(attachment), data: attachment.base64 } };
}

function partsOf(message: Message): object[] {
  const { pieces } = message;
  if (message.role === 'tool') {
    const media = pieces.filter((piece) => !('text' in piece)).map(part);
    const answer = { id: message.call.id, name: message.call.tool, response: { output: textOf(pieces) } };
    return [{ functionResponse: { ...answer, ...(media.length > 0 && { parts: media }) } }];
  }
  if (message.role !== 'assistant') return pieces.map(part);
  const calls = message.calls.map(({ id, tool: name, args }, index) => ({
    functionCall: { id, name, args },
    ...(index === 0 && { thoughtSignature: UNSIGNED }),
  }));
  return [...pieces.map(part), ...calls];
}

export function compile(prompt: Prompt) {
  const { system, turns } = alternate(messagesOf(prompt), partsOf);
  const functionDeclarations = functionsOf(prompt).map(({ name, description, schema }) => ({
    name,
    description,
    parametersJsonSchema: schema,
  }));
  const body = {
    ...(system.length > 0 && { systemInstruction: { parts: system } }),
    contents: turns.map(({ byModel, blocks }) => ({ role: byModel ? 'model' : 'user', parts: blocks })),
    ...(functionDeclarations.length > 0 && { tools: [{ functionDeclarations }] }),
  };
  return { path: `/v1beta/models/${encodeURIComponent(prompt.model)}:generateContent`, body };
}
