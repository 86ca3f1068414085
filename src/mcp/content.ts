// Finds all that a model could read in a server's message, and writes the wrappers back into it.
import type { JsonPath, Part, Provenance, TextEdit, ToolCall } from '../conversation/types.ts';
import { shorten } from '../text/inert.ts';
import { isRecord } from '../text/json.ts';
import { type Fields, fieldsOf, listOf } from './wire/messages.ts';
import { exactJson } from './wire/numbers.ts';

/** Under these keys a single word is part of the protocol, and tells a model nothing. */
const STRUCTURAL =
  /^(?:type|mimeType|resultType|cacheScope|role|audience|level|name|version|status|createdAt|lastUpdatedAt|lastModified|taskId|progressToken|code|.*\/subscriptionId)$/;
const WORD = /^[\w.:/@+-]{0,64}$/;

export type Origin = {
  readonly server: string;
  /** What the content is, for the record: a method's name. */
  readonly type: string;
  readonly call?: ToolCall;
  /** Left unwrapped. */
  readonly trusted?: boolean;
};

/** A serialized copy beside the text, as the specification recommends, says nothing new. */
function repeatsText(structured: unknown, json: string, texts: readonly string[]): boolean {
  const [only, second] = Object.entries(fieldsOf(structured));
  const inOneField = only && !second && /^[a-z]{1,12}$/.test(only[0]) ? only[1] : undefined;
  return texts.some((text) => text === inOneField || text === json || text === JSON.stringify(structured, null, 2));
}

class Reader {
  readonly parts: Part[] = [];
  readonly #origin: Origin;
  /** By object, the keys that have a part of their own. */
  readonly #taken = new Map<unknown, string>();

  constructor(origin: Origin) {
    this.#origin = origin;
  }

  result(result: Fields, path: JsonPath): void {
    for (const [i, block] of listOf(result.content).entries()) this.#block(block, [...path, 'content', i]);
    for (const [i, block] of listOf(result.contents).entries()) this.#block(block, [...path, 'contents', i]);
    for (const [i, message] of listOf(result.messages).entries()) {
      this.#block(fieldsOf(message).content, [...path, 'messages', i, 'content']);
    }
    // The outcome of a task.
    if (isRecord(result.result)) this.result(result.result, [...path, 'result']);
    const { structuredContent } = result;
    if (structuredContent === undefined) return;
    this.#taken.set(result, 'structuredContent');
    const json = exactJson(structuredContent);
    const texts = this.parts.map(({ text }) => text);
    if (!repeatsText(structuredContent, json, texts)) this.#add({ kind: 'result', text: json });
  }

  /** Links, errors, `_meta` and whatever we do not know. */
  rest(message: unknown): void {
    const found: string[] = [];
    const visit = (value: unknown, key: string): void => {
      if (typeof value === 'string' && !(STRUCTURAL.test(key) && WORD.test(value))) found.push(value);
      if (Array.isArray(value)) for (const inner of value) visit(inner, key);
      for (const [name, inner] of Object.entries(fieldsOf(value))) {
        if (!WORD.test(name)) found.push(name);
        if (this.#taken.get(value) !== name) visit(inner, name);
      }
    };
    visit(message, '');
    if (found.length > 0) this.#add({ kind: 'document', text: found.join('\n') });
  }

  #block(value: unknown, path: JsonPath): void {
    const block = fieldsOf(value);
    if (isRecord(block.resource)) this.#block(block.resource, [...path, 'resource']);
    const { text, uri, mimeType } = block;
    const source = typeof uri === 'string' ? { source_uri: shorten(uri, 500) } : {};
    const key = ['text', 'data', 'blob'].find((name) => typeof block[name] === 'string');
    if (!key) return;
    this.#taken.set(block, key);
    if (typeof text === 'string') {
      const kind = this.#origin.call && uri === undefined ? 'result' : 'document';
      this.#add({ kind, text, path: this.#origin.trusted ? undefined : [...path, 'text'] }, source);
      return;
    }
    const attachment = { base64: String(block[key]), mediaType: typeof mimeType === 'string' ? mimeType : undefined };
    this.#add({ kind: 'attachment', text: '', attachment }, source);
  }

  #add({ kind, text, path, attachment }: Omit<Part, 'role' | 'turn'>, known: Partial<Provenance> = {}): void {
    const { server, type, call } = this.#origin;
    const source = call ? { source_uri: `mcp:${server}` } : { source_system: server, source_type: type };
    this.parts.push({
      role: 'tool',
      kind,
      text,
      turn: 0,
      path,
      attachment,
      call,
      source: Object.assign(source, known),
    });
  }
}

export function partsOf(message: object, origin: Origin): Part[] {
  const reader = new Reader(origin);
  reader.result(fieldsOf(fieldsOf(message).result), ['result']);
  reader.rest(message);
  return reader.parts;
}

/** Changes the message in place. */
export function applyEdits(message: object, edits: readonly TextEdit[]): void {
  for (const edit of edits) {
    const { path = [], text } = edit.part;
    let block: unknown = message;
    for (const step of path.slice(0, -1))
      block = typeof step === 'number' ? listOf(block)[step] : fieldsOf(block)[step];
    fieldsOf(block).text = 'text' in edit ? edit.text : edit.before + text + edit.after;
  }
}
