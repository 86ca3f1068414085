// Strict JSON reading, and edits that leave every other byte as it was.
import { isUtf8 } from 'node:buffer';
import { SluisError } from '../errors.ts';
import { asciiJson } from './json-ascii.ts';
import { type Shortcut, Tape } from './json-tape.ts';
import { withoutSecrets } from './secrets.ts';

export const MAX_JSON_DEPTH = 200;
/** Keys and values. Each takes many times its bytes once parsed, so the size of a body does not bound them enough. */
export const MAX_JSON_TOKENS = 2_000_000;

/** A member is looked for among this many. Beyond them its object gets an index. */
const FEW_MEMBERS = 16;

type Path = readonly (string | number)[];

/** `json` is JSON text. Edits may not overlap; several insertions at one place keep their order. */
export type JsonEdit =
  /** Adds text at both ends inside a string. */
  | { readonly op: 'surround'; readonly path: Path; readonly before: string; readonly after: string }
  /** Replaces a value, or adds the key to its object. */
  | { readonly op: 'set'; readonly path: Path; readonly json: string }
  /** Inserts into an array before the index, which may be its length. */
  | { readonly op: 'insert'; readonly path: Path; readonly json: string }
  | { readonly op: 'remove'; readonly path: Path };

type Splice = { readonly start: number; readonly end: number; readonly text: string };
type Member = { readonly start: number; readonly value: number };
type Reshaping = { readonly removed: Set<Member>; readonly added: Map<Member | undefined, string[]> };

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Every string value, at any depth. */
export function stringsIn(value: unknown, found: string[] = []): string[] {
  if (typeof value === 'string') found.push(value);
  else if (typeof value === 'object' && value !== null)
    for (const inner of Object.values(value)) stringsIn(inner, found);
  return found;
}

export class JsonDocument {
  readonly value: unknown;
  readonly bytes: Buffer;
  readonly #tape: Tape;
  #members: Map<number, Map<string | number, Member>> | undefined;

  constructor(value: unknown, bytes: Buffer, tape: Tape) {
    this.value = value;
    this.bytes = bytes;
    this.#tape = tape;
  }

  /** The exact text of a value, so that big numbers and key order survive. */
  raw(path: Path): string {
    return this.#text(this.#find(path));
  }

  edit(edits: readonly JsonEdit[]): Buffer {
    if (edits.length === 0) return this.bytes;
    const splices = this.#splices(edits).sort((a, b) => a.start - b.start || a.end - b.end);
    const size = splices.reduce((sum, { start, end, text }) => sum + Buffer.byteLength(text) - (end - start), 0);
    const out = Buffer.allocUnsafe(this.bytes.length + size);
    let read = 0;
    let written = 0;
    for (const { start, end, text } of splices) {
      if (start < read) throw new SluisError('INTERNAL', 'Two edits of one JSON text overlap.');
      written += this.bytes.copy(out, written, read, start);
      written += out.write(text, written);
      read = end;
    }
    this.bytes.copy(out, written, read);
    return out;
  }

  #splices(edits: readonly JsonEdit[]): Splice[] {
    const tape = this.#tape;
    const splices: Splice[] = [];
    const reshaped = new Map<number, Reshaping>();
    for (const edit of edits) {
      if (edit.op === 'surround') {
        const token = this.#find(edit.path);
        const [start, end] = [tape.start(token) + 1, tape.end(token) - 1];
        splices.push({ start, end: start, text: escaped(edit.before) }, { start: end, end, text: escaped(edit.after) });
        continue;
      }
      const parent = this.#find(edit.path.slice(0, -1));
      const key = edit.path.at(-1) ?? '';
      const member = this.#membersOf(parent).get(key);
      if (edit.op === 'set' && member) {
        splices.push({ start: tape.start(member.value), end: tape.end(member.value), text: edit.json });
        continue;
      }
      const shape: Reshaping = reshaped.get(parent) ?? { removed: new Set(), added: new Map() };
      reshaped.set(parent, shape);
      if (edit.op !== 'remove') {
        const added = shape.added.get(member) ?? [];
        added.push(typeof key === 'string' ? `${JSON.stringify(key)}:${edit.json}` : edit.json);
        shape.added.set(member, added);
      } else if (member) {
        shape.removed.add(member);
      }
    }
    for (const [parent, shape] of reshaped) this.#reshape(parent, shape, splices);
    return splices;
  }

  /** Rewrites the gaps between the members that stay, which puts every comma right. */
  #reshape(parent: number, { removed, added }: Reshaping, splices: Splice[]): void {
    const tape = this.#tape;
    let start = tape.start(parent) + 1;
    let gap: string[] = [];
    let changed = false;
    for (const member of [...this.#membersOf(parent).values(), undefined]) {
      for (const text of added.get(member) ?? []) gap.push(text);
      changed ||= added.has(member);
      if (member && removed.has(member)) {
        changed = true;
        continue;
      }
      if (member) gap.push('');
      if (changed) splices.push({ start, end: member?.start ?? tape.end(parent) - 1, text: gap.join(',') });
      if (member) start = tape.end(member.value);
      gap = [''];
      changed = false;
    }
  }

  #find(path: Path): number {
    let token = 0;
    for (const step of path) {
      const isKey = typeof step === 'string' && this.bytes[this.#tape.start(token)] === 0x7b;
      const near = isKey ? this.#tape.plainMember(this.bytes, token, step, FEW_MEMBERS) : undefined;
      const value = near ?? this.#membersOf(token).get(step)?.value;
      if (value === undefined) throw new SluisError('INTERNAL', `The JSON text has no ${formatPath(path)}.`);
      token = value;
    }
    return token;
  }

  #membersOf(token: number): Map<string | number, Member> {
    this.#members ??= new Map();
    let members = this.#members.get(token);
    if (members) return members;
    members = new Map();
    const tape = this.#tape;
    const children = tape.children(token);
    const keyed = this.bytes[tape.start(token)] === 0x7b;
    for (let i = 0; i < children.length; i++) {
      const first = children[i] ?? 0;
      if (keyed) members.set(this.#key(first), { start: tape.start(first), value: children[++i] ?? 0 });
      else members.set(i, { start: tape.start(first), value: first });
    }
    this.#members.set(token, members);
    return members;
  }

  #key(token: number): string {
    const text = this.#text(token);
    return text.includes('\\') ? JSON.parse(text) : text.slice(1, -1);
  }

  #text(token: number): string {
    return this.bytes.toString('utf8', this.#tape.start(token), this.#tape.end(token));
  }

  /** The path of the first key that its object already has, after `fold`. */
  repeatedKey(fold: (key: string) => string, token = 0): Path | undefined {
    const children = this.#tape.children(token);
    const keyed = this.bytes[this.#tape.start(token)] === 0x7b;
    const seen = new Set<string>();
    for (let i = 0; i < children.length; i++) {
      const key = keyed ? this.#key(children[i++] ?? 0) : i;
      if (typeof key === 'string' && seen.size === seen.add(fold(key)).size) return [key];
      const inner = this.repeatedKey(fold, children[i]);
      if (inner) return [key, ...inner];
    }
    return undefined;
  }
}

const escaped = (text: string): string => JSON.stringify(text).slice(1, -1);

/** A path for an error message. Keys are content, so only plain ones are shown. */
export const formatPath = (path: Path): string =>
  path
    .map((step) =>
      typeof step === 'number' ? `[${step}]` : `.${/^[\w$*.-]{1,60}$/.test(step) ? withoutSecrets(step) : '…'}`,
    )
    .join('')
    .replace(/^\./, '');

/** Go's decoder also takes the long s and the Kelvin sign for s and k. */
export const foldCase = (key: string): string => key.toUpperCase().toLowerCase();

/** With `folded`, keys of one object that differ only by case count once. */
function countKeys(value: unknown, folded = false): number {
  let count = 0;
  if (Array.isArray(value)) for (const inner of value) count += countKeys(inner, folded);
  if (!isRecord(value)) return count;
  for (const key in value) count += (folded ? 0 : 1) + countKeys(value[key], folded);
  return folded ? count + new Set(Object.keys(value).map(foldCase)).size : count;
}

export type ParseOptions = {
  /** The subject of an error message, such as "The request body". */
  readonly what: string;
  /** Also refuse keys that differ only by case, which some decoders merge. */
  readonly caseTwins?: boolean;
};

export type Scanned = { readonly latin1: string; readonly tape: Tape };

/** In Latin-1 an offset is a byte, so edits need no second encoding. */
export const scanJson = (latin1: string, shortcut?: Shortcut): Scanned => ({
  latin1,
  tape: new Tape(latin1, MAX_JSON_DEPTH, MAX_JSON_TOKENS, shortcut),
});

/** Refuses invalid UTF-8, deep nesting and duplicate keys: whatever another parser might read differently. */
export function parseJson(source: Buffer | string, { what, caseTwins }: ParseOptions, scanned?: Scanned): JsonDocument {
  const bytes = typeof source === 'string' ? Buffer.from(source) : source;
  if (bytes === source && !isUtf8(bytes)) throw new SluisError('REQUEST_INVALID', `${what}: not valid UTF-8.`);
  const { latin1, tape } =
    scanned ??
    scanJson(typeof source === 'string' && source.length === bytes.length ? source : bytes.toString('latin1'));
  if (tape.tooDeepAt >= 0) {
    throw new SluisError(
      'REQUEST_TOO_DEEP',
      `${what}: nested deeper than ${MAX_JSON_DEPTH} at byte ${tape.tooDeepAt}.`,
    );
  }
  if (tape.tooLong) throw new SluisError('REQUEST_TOO_LARGE', `${what}: more than ${MAX_JSON_TOKENS} keys and values.`);
  const document = new JsonDocument(parseText(source, latin1, what), bytes, tape);
  if (countKeys(document.value, caseTwins) !== tape.keys) {
    const repeated = document.repeatedKey(caseTwins ? foldCase : (key) => key);
    if (repeated) throw new SluisError('REQUEST_INVALID', `${what}: duplicate key ${formatPath(repeated)}.`);
  }
  return document;
}

function parseText(source: Buffer | string, latin1: string, what: string): unknown {
  const ascii = typeof source === 'string' ? undefined : asciiJson(source, latin1);
  try {
    return JSON.parse(ascii ?? source.toString());
  } catch (error) {
    if (ascii !== undefined) return parseText(source.toString(), latin1, what);
    // The engine's message can quote the text, so only its position is kept.
    const position = /at position (\d+)/.exec(String(error))?.[1];
    const place = position
      ? ` at character ${position}`
      : /end of JSON/.test(String(error))
        ? ', it ends too early'
        : '';
    throw new SluisError('REQUEST_INVALID', `${what}: not valid JSON${place}.`);
  }
}
