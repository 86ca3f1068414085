// Collects the parts and tools of a request in any format, and turns a rewrite of them into edits of its body.
import type {
  Attachment,
  Conversation,
  JsonPath,
  Part,
  Provenance,
  TextEdit,
  ToolCall,
  ToolDefinition,
} from '../../conversation/types.ts';
import { SluisError } from '../../errors.ts';
import type { JsonEdit } from '../../text/json.ts';
import type { Rewrite } from '../types.ts';
import { hostedResult } from './calls.ts';
import { type Declared, pathsToRemove } from './declared.ts';
import { type Fields, jsonList } from './fields.ts';

/** Who a piece of content comes from: a role, and for a tool's result the call that it answers. */
export type Speaker = Pick<Part, 'role' | 'call' | 'callId'>;

export const SYSTEM: Speaker = { role: 'system' };
export const USER: Speaker = { role: 'user' };
export const ASSISTANT: Speaker = { role: 'assistant' };

/** A role that we do not know has no authority. */
export function speakerOf(role: string): Speaker {
  if (role === 'system' || role === 'developer') return SYSTEM;
  if (role === 'user') return USER;
  return role === 'assistant' ? ASSISTANT : { role: 'tool' };
}

export const refused = (field: string, reason: string): SluisError =>
  new SluisError('REQUEST_REFUSED', `sluis refuses \`${field}\`: ${reason}. Send the request without it.`);

export const editedText = (edit: TextEdit): string =>
  'text' in edit ? edit.text : edit.before + edit.part.text + edit.after;

/** Bytes come as a data URL or as bare base64; any other URL is one that the provider fetches. */
export function located(location: string | undefined): Attachment {
  if (!location) return {};
  const inline = /^data:([^,;]*)[^,]*?(;base64)?,/i.exec(location.slice(0, 256));
  if (!inline) return location.slice(0, 32).includes(':') ? { url: location } : { base64: location };
  const data = location.slice(inline[0].length);
  return { mediaType: inline[1], base64: inline[2] ? data : Buffer.from(data).toString('base64') };
}

export class RequestReader {
  readonly parts: Part[] = [];
  readonly tools: ToolDefinition[] = [];
  readonly declared: Declared[] = [];
  turn = 0;
  /** Undefined for an id that several calls have. */
  readonly #calls = new Map<string, ToolCall | undefined>();
  readonly #cited = new Set<Part>();
  /** Parts that are JSON values, with the way to put a string in their place. */
  readonly #structured = new Map<Part, (text: string) => unknown>();

  /** Has the parts read from `start` on go unwrapped: citations count characters in them, and quote them. */
  keepForCitations(start: number): void {
    for (const part of this.parts.slice(start)) this.#cited.add(part);
  }

  conversation(model: string): Conversation {
    return { model, parts: this.parts, tools: this.tools };
  }

  /** A string, or a list of blocks. A result is a part even when it is empty. */
  content(speaker: Speaker, owner: Fields, name: string, readBlock: (block: Fields) => void): void {
    const value = owner.get(name);
    const before = this.parts.length;
    if (Array.isArray(value)) for (const block of owner.list(name)) readBlock(block);
    else if (typeof value === 'string') this.text(speaker, owner, name);
    else if (value !== undefined) this.opaque(speaker, 'unknown', owner.raw(name));
    if (speaker.role === 'tool' && this.parts.length === before) this.opaque(speaker, 'result', '');
  }

  text({ role, call, callId }: Speaker, owner: Fields, name: string): void {
    const text = owner.string(name);
    if (text === undefined || (text === '' && role !== 'tool')) return;
    const { turn } = this;
    if (role === 'assistant') this.parts.push({ role, kind: 'text', text, turn });
    else
      this.parts.push({
        role,
        kind: role === 'tool' ? 'result' : 'text',
        text,
        turn,
        path: owner.at(name),
        call,
        callId,
      });
  }

  document({ role, call, callId }: Speaker, owner: Fields, name: string, source?: Partial<Provenance>): void {
    const text = owner.string(name);
    if (text)
      this.parts.push({ role, kind: 'document', text, turn: this.turn, path: owner.at(name), call, callId, source });
  }

  /** What a document's block says of it, which its author may have written too. */
  label({ role, call, callId }: Speaker, text: string, source: Partial<Provenance>): void {
    this.parts.push({ role, kind: 'document', text, turn: this.turn, call, callId, source });
  }

  /** A result that is any JSON value. Once it is wrapped it is a string, which `place` fits into the format. */
  structured({ role, call, callId }: Speaker, owner: Fields, name: string, place: (text: string) => unknown): void {
    const part: Part = {
      role,
      kind: 'result',
      text: owner.raw(name),
      turn: this.turn,
      path: owner.at(name),
      call,
      callId,
    };
    this.parts.push(part);
    this.#structured.set(part, place);
  }

  /** Content that counts, but cannot be rewritten. */
  opaque({ role, call, callId }: Speaker, kind: Part['kind'], text: string): void {
    this.parts.push({ role, kind, text, turn: this.turn, call, callId });
  }

  unknown(speaker: Speaker, block: Fields): void {
    // In the model's own turn it would pass for the model's words.
    this.opaque(speaker.role === 'assistant' ? { role: 'tool' } : speaker, 'unknown', block.raw());
  }

  stored(id: string | undefined): void {
    if (id) this.opaque({ role: 'tool' }, 'stored', id);
  }

  hosted(tool: string, block: Fields): void {
    this.parts.push(hostedResult(tool, block.raw(), this.turn));
  }

  attachment({ role, call, callId }: Speaker, attachment: Attachment): void {
    this.parts.push({ role, kind: 'attachment', text: '', turn: this.turn, call, callId, attachment });
  }

  call(call: ToolCall): void {
    this.parts.push({ role: 'assistant', kind: 'call', text: call.raw, turn: this.turn, call });
    if (call.id) this.#calls.set(call.id, this.#calls.has(call.id) ? undefined : call);
  }

  resultOf(id: string | undefined): Speaker {
    return id && this.#calls.has(id) ? { role: 'tool', call: this.#calls.get(id) } : { role: 'tool', callId: id };
  }

  offer(tool: ToolDefinition, path: JsonPath): Declared {
    this.tools.push(tool);
    return { path, names: [tool.name] };
  }

  /** One entry that offers a family of built-in tools, which the client runs. */
  offerFamily(names: readonly string[], path: JsonPath): Declared {
    for (const name of names) this.tools.push({ name });
    return { path, names };
  }

  /** The edits that all formats make alike. */
  edits({ texts, removedTools }: Rewrite): JsonEdit[] {
    const edits = texts
      .filter((edit) => 'text' in edit || !this.#cited.has(edit.part))
      .map((edit) => this.#textEdit(edit));
    if (removedTools.length === 0) return edits;
    const removed = new Set(removedTools);
    const paths = this.declared.flatMap((declared) => pathsToRemove(declared, removed));
    return [...edits, ...paths.map((path): JsonEdit => ({ op: 'remove', path }))];
  }

  #textEdit(edit: TextEdit): JsonEdit {
    const { path } = edit.part;
    if (!path) throw new SluisError('INTERNAL', 'A part that must stay as it is was to be rewritten.');
    const place = this.#structured.get(edit.part);
    if (place) return setTo(path, place(editedText(edit)));
    return 'text' in edit ? setTo(path, edit.text) : { op: 'surround', path, before: edit.before, after: edit.after };
  }
}

export const setTo = (path: JsonPath, value: unknown): JsonEdit => ({ op: 'set', path, json: JSON.stringify(value) });

export const insertAt = (path: JsonPath, value: unknown): JsonEdit => ({
  op: 'insert',
  path,
  json: JSON.stringify(value),
});

/** The index of the first message that is not system text. */
export function afterSystem(messages: readonly Fields[]): number {
  const index = messages.findIndex((message) => speakerOf(message.string('role') ?? '') !== SYSTEM);
  return index < 0 ? messages.length : index;
}

/** Adds entries, as JSON text, to the end of a list. */
export function appendTo(body: Fields, name: string, entries: readonly string[]): JsonEdit[] {
  if (body.ifObject(name)) return [{ op: 'set', path: body.at(name), json: jsonList([body.raw(name), ...entries]) }];
  const path = [...body.at(name), body.list(name).length];
  return entries.map((json) => ({ op: 'insert', path, json }));
}
