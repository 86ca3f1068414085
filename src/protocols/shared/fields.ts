// Checked access to the objects of a wire format, and edits of them that leave all other bytes alone.
import type { JsonPath } from '../../conversation/types.ts';
import { messageOf, SluisError } from '../../errors.ts';
import { foldCase, formatPath, isRecord, type JsonDocument, type JsonEdit, parseJson } from '../../text/json.ts';

/** Gemini reads JSON as protobuf does: a camelCase name in snake_case too, and one object for a list of one. */
export type Dialect = 'exact' | 'protobuf';

/** The JSON text that a tree of `Fields` reads. */
type Source = {
  readonly code: 'REQUEST_INVALID' | 'UPSTREAM_INVALID';
  readonly dialect: Dialect;
  readonly text?: string;
  /** An upstream event gets its offsets only when they are needed, which for plain text is never. */
  document?: JsonDocument;
  /** By parsed object and key, the new JSON text, or null to remove the key. */
  changes?: Map<unknown, Map<string, string | null>>;
};

const SUBJECT = { REQUEST_INVALID: 'The request body', UPSTREAM_INVALID: "The provider's answer" };
const NONE: readonly Fields[] = [];

export const unreadable = (problem: string): SluisError =>
  new SluisError('UPSTREAM_INVALID', `${SUBJECT.UPSTREAM_INVALID}: ${problem}.`);

export const snakeCase = (name: string): string => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

export const jsonList = (items: readonly string[]): string => `[${items.join(',')}]`;

export const member = (name: string, json: string): string => `${JSON.stringify(name)}:${json}`;

/** A JSON object from plain values, followed by members that are JSON text already. */
export function jsonObject(values: object, members: readonly string[] = []): string {
  const plain = JSON.stringify(values).slice(1, -1);
  return `{${(plain ? [plain, ...members] : members).join(',')}}`;
}

function parseUpstream(text: string): JsonDocument {
  try {
    return parseJson(text, { what: SUBJECT.UPSTREAM_INVALID });
  } catch (error) {
    throw new SluisError('UPSTREAM_INVALID', messageOf(error));
  }
}

/** One JSON object. A field that is null counts as absent, as many clients and servers write it so. */
export class Fields {
  readonly value: Readonly<Record<string, unknown>>;
  readonly #keys: readonly string[];
  readonly #source: Source;
  /** The object that holds this one under `#key`, in a list if there is an `#index`. */
  readonly #parent: Fields | undefined;
  readonly #key: string;
  readonly #index: number | undefined;

  private constructor(value: unknown, source: Source, parent?: Fields, key = '', index?: number) {
    this.#source = source;
    this.#parent = parent;
    this.#key = key;
    this.#index = index;
    if (!isRecord(value)) throw this.invalid('must be an object');
    this.value = value;
    this.#keys = Object.keys(value);
  }

  static ofRequest(document: JsonDocument, dialect: Dialect = 'exact'): Fields {
    return new Fields(document.value, { code: 'REQUEST_INVALID', dialect, document });
  }

  static ofAnswer(text: string, dialect: Dialect = 'exact'): Fields {
    let value: unknown;
    try {
      value = JSON.parse(text);
    } catch {
      throw unreadable('not valid JSON');
    }
    return new Fields(value, { code: 'UPSTREAM_INVALID', dialect, text });
  }

  /** As `unambiguous`, with one reading of the text. */
  static ofWholeAnswer(text: string): Fields {
    const document = parseUpstream(text);
    return new Fields(document.value, { code: 'UPSTREAM_INVALID', dialect: 'exact', text, document });
  }

  /** Made on demand, since most objects are only read. */
  get path(): JsonPath {
    return this.#pathWith(0);
  }

  /** Leaves room for further steps. A list that grew would take several times the memory. */
  #pathWith(room: number): (string | number)[] {
    if (!this.#parent) return new Array(room);
    const own = this.#index === undefined ? 1 : 2;
    const path = this.#parent.#pathWith(own + room);
    path[path.length - room - own] = this.#key;
    if (this.#index !== undefined) path[path.length - room - 1] = this.#index;
    return path;
  }

  invalid(problem: string, name?: string): SluisError {
    const { code } = this.#source;
    const place = formatPath(name === undefined ? this.path : [...this.path, name]);
    return new SluisError(code, `${SUBJECT[code]}${place && `: ${place}`} ${problem}.`);
  }

  /** Refuses duplicate keys anywhere in the text, for a text whose calls pass in their own bytes. */
  unambiguous(): this {
    this.#document();
    return this;
  }

  get(name: string): unknown {
    return this.value[this.#spelled(name)] ?? undefined;
  }

  has(name: string): boolean {
    return this.get(name) !== undefined;
  }

  string(name: string): string | undefined {
    const value = this.get(name);
    if (value === undefined || typeof value === 'string') return value;
    throw this.invalid('must be a string', name);
  }

  requiredString(name: string): string {
    const value = this.string(name);
    if (value === undefined) throw this.invalid('is missing', name);
    return value;
  }

  number(name: string): number | undefined {
    const value = this.get(name);
    if (value === undefined || typeof value === 'number') return value;
    throw this.invalid('must be a number', name);
  }

  flag(name: string): boolean | undefined {
    const value = this.get(name);
    if (value === undefined || typeof value === 'boolean') return value;
    throw this.invalid('must be true or false', name);
  }

  object(name: string): Fields | undefined {
    const key = this.#spelled(name);
    const value = this.value[key] ?? undefined;
    return value === undefined ? undefined : new Fields(value, this.#source, this, key);
  }

  requiredObject(name: string): Fields {
    const fields = this.object(name);
    if (!fields) throw this.invalid('is missing', name);
    return fields;
  }

  /** For a field that may also be a string or a list. */
  ifObject(name: string): Fields | undefined {
    return isRecord(this.get(name)) ? this.object(name) : undefined;
  }

  list(name: string): readonly Fields[] {
    const key = this.#spelled(name);
    const value = this.value[key] ?? undefined;
    if (value === undefined) return NONE;
    if (this.#source.dialect === 'protobuf' && isRecord(value)) return [new Fields(value, this.#source, this, key)];
    if (!Array.isArray(value)) throw this.invalid('must be a list', name);
    return value.map((entry, index) => new Fields(entry, this.#source, this, key, index));
  }

  /** The values that are objects, for an object whose keys the sender chooses. */
  objects(): Fields[] {
    const keys = this.#keys.filter((key) => isRecord(this.value[key]));
    return keys.map((key) => new Fields(this.value[key], this.#source, this, key));
  }

  at(name: string): JsonPath {
    const path = this.#pathWith(1);
    path[path.length - 1] = this.#spelled(name);
    return path;
  }

  /** The text of this object or of one field, as it came. */
  raw(name?: string): string {
    if (name !== undefined) return this.#document().raw(this.at(name));
    return (!this.#parent && this.#source.text) || this.#document().raw(this.path);
  }

  /** The members as JSON text, for carrying unknown fields over to an object that we write. */
  membersExcept(names: readonly string[]): string[] {
    return this.#keys
      .filter((key) => !names.includes(key))
      .map((key) => member(key, this.#document().raw([...this.path, key])));
  }

  set(name: string, value: unknown): void {
    if (value !== this.value[this.#spelled(name)]) this.setJson(name, JSON.stringify(value));
    else this.#source.changes?.get(this.value)?.delete(this.#spelled(name));
  }

  /** Null removes the field. */
  setJson(name: string, json: string | null): void {
    this.#source.changes ??= new Map();
    const changes = this.#source.changes.get(this.value) ?? new Map();
    this.#source.changes.set(this.value, changes.set(this.#spelled(name), json));
  }

  /** The text of this object with the changes made to it and within it. */
  json(): string {
    const edits: JsonEdit[] = [];
    if (this.#source.changes) this.#collect(this.value, [], edits);
    if (edits.length === 0) return this.raw();
    return (this.#parent ? parseUpstream(this.raw()) : this.#document()).edit(edits).toString();
  }

  #collect(value: object, path: JsonPath, edits: JsonEdit[]): void {
    const changes = this.#source.changes?.get(value);
    for (const [key, json] of changes ?? []) {
      edits.push(json === null ? { op: 'remove', path: [...path, key] } : { op: 'set', path: [...path, key], json });
    }
    // The offsets come first: reading them bounds the depth of this walk.
    this.#document();
    for (const [key, inner] of Object.entries(value)) {
      if (typeof inner !== 'object' || inner === null || changes?.has(key)) continue;
      this.#collect(inner, [...path, Array.isArray(value) ? Number(key) : key], edits);
    }
  }

  #document(): JsonDocument {
    this.#source.document ??= parseUpstream(this.#source.text ?? '');
    return this.#source.document;
  }

  /** The key under which a field stands. One that differs by case is refused: some decoders would read it. */
  #spelled(name: string): string {
    const lenient = this.#source.dialect === 'protobuf';
    let spelled = name;
    for (const key of this.#keys) {
      if (key === name || !mayBeTwins(key, name, lenient)) continue;
      const snake = lenient ? snakeCase(name) : name;
      if (key === snake && !Object.hasOwn(this.value, name)) spelled = key;
      else if (foldCase(key) === snake || foldCase(key) === foldCase(name)) {
        throw this.invalid('is also there, or only there, in another spelling', name);
      }
    }
    return spelled;
  }
}

/** Rules out nearly all keys without making a string. */
function mayBeTwins(key: string, name: string, lenient: boolean): boolean {
  if (lenient ? key.length < name.length : key.length !== name.length) return false;
  return sameLetter(key.charCodeAt(0), name.charCodeAt(0)) && sameLetter(key.charCodeAt(1), name.charCodeAt(1));
}

const sameLetter = (code: number, letter: number): boolean => code > 0x7f || (code | 0x20) === (letter | 0x20);
