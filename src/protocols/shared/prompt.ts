// A prompt as the messages that every format's `compile` writes out.
import type { Attachment, Part, ToolCall, ToolDefinition } from '../../conversation/types.ts';
import { SluisError } from '../../errors.ts';
import type { Prompt } from '../types.ts';

export type Piece = { readonly text: string } | { readonly attachment: Attachment };

export type Message =
  | { readonly role: 'system' | 'user'; readonly pieces: Piece[] }
  | { readonly role: 'assistant'; readonly pieces: Piece[]; readonly calls: ToolCall[] }
  | { readonly role: 'tool'; readonly pieces: Piece[]; readonly call: ToolCall };

export const textOf = (pieces: readonly Piece[]): string =>
  pieces.flatMap((piece) => ('text' in piece ? [piece.text] : [])).join('\n');

export const onlyText = (pieces: readonly Piece[]): boolean => pieces.every((piece) => 'text' in piece);

export const mediaTypeOf = ({ mediaType }: Attachment): string => mediaType ?? 'application/octet-stream';

export const urlOf = (attachment: Attachment): string =>
  attachment.url ?? `data:${mediaTypeOf(attachment)};base64,${attachment.base64 ?? ''}`;

/** A bare URL says nothing of its type, and is most often an image's. */
export const isImage = ({ mediaType, url, name }: Attachment): boolean =>
  mediaType ? mediaType.startsWith('image/') : url !== undefined && name === undefined;

const untranslatable = (what: string): SluisError =>
  new SluisError('USAGE', `${what} belongs to one provider and cannot be compiled. Add it to the compiled body.`);

export function functionsOf({ tools }: Prompt): readonly ToolDefinition[] {
  if (tools.some((tool) => tool.hosted)) throw untranslatable('A hosted tool');
  return tools;
}

export function messagesOf({ parts }: Prompt): Message[] {
  const messages: Message[] = [];
  const identified = new Map<ToolCall | string, ToolCall>();
  let previous: Part | undefined;
  for (const part of parts) {
    if (part.kind === 'stored') throw untranslatable('Stored context');
    // Gemini's calls may lack the ids that the other formats need.
    const key = part.call?.id || part.call;
    if (part.kind === 'call' && part.call && key) {
      identified.set(key, { ...part.call, id: part.call.id || `call_${identified.size + 1}` });
    }
    const call = key && identified.get(key);
    let message = messages.at(-1);
    if (!message || !continues(previous, part)) {
      message = open(part, call || undefined);
      messages.push(message);
    }
    if (part.kind !== 'call')
      message.pieces.push(part.attachment ? { attachment: part.attachment } : { text: part.text });
    else if (call && message.role === 'assistant') message.calls.push(call);
    previous = part;
  }
  return messages;
}

const continues = (previous: Part | undefined, part: Part): boolean =>
  previous?.role === part.role && previous.turn === part.turn && (part.role !== 'tool' || previous.call === part.call);

function open({ role }: Part, call: ToolCall | undefined): Message {
  if (role === 'assistant') return { role, pieces: [], calls: [] };
  if (role !== 'tool') return { role, pieces: [] };
  // Providers refuse a result that answers no call. It is wrapped as data, so it can stand in the user's turn.
  return call ? { role, pieces: [], call } : { role: 'user', pieces: [] };
}

/** For formats with two sides and a system field: neighbours of one side are joined. */
export function alternate<Block>(messages: readonly Message[], blocksOf: (message: Message) => Block[]) {
  const system: Block[] = [];
  const turns: { readonly byModel: boolean; readonly blocks: Block[] }[] = [];
  for (const message of messages) {
    const byModel = message.role === 'assistant';
    const last = turns.at(-1);
    if (message.role === 'system') system.push(...blocksOf(message));
    else if (last?.byModel === byModel) last.blocks.push(...blocksOf(message));
    else turns.push({ byModel, blocks: blocksOf(message) });
  }
  return { system, turns };
}
