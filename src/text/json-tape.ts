// The positions of all tokens of a JSON text, found in one pass that skips over strings.

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const FIELDS = 3;
/** Most texts fit, and then get a copy of just their size. */
const SCRATCH = new Int32Array(FIELDS * 16_384);
/** How many entries of a list are read before a shortcut is asked for. */
const OPENING_ENTRIES = 3;

/** The entries of a list in another text, from the first up to and including `last`. */
export type Repeat = { readonly tape: Tape; readonly list: number; readonly last: number };

/** Is asked once for each list that is a member of the top value. It may name entries that this list starts with. */
export type Shortcut = (tape: Tape, list: number) => Repeat | undefined;

/** Token `t` (a value or a key) covers `start(t)` to `end(t)`; its children follow it directly. */
export class Tape {
  /** The number of keys read, to compare with the parsed value's: fewer there means duplicates. */
  keys = 0;
  /** Where the nesting first passed the limit. */
  tooDeepAt = -1;
  /** It has more tokens than the limit, and was not read to its end. */
  tooLong = false;
  #cells: Int32Array = SCRATCH;
  #size = 0;

  /** Validates nothing: positions only hold for text that `JSON.parse` accepts. */
  constructor(text: string, maxDepth: number, maxTokens: number, shortcut?: Shortcut) {
    this.#read(text, maxDepth, maxTokens * FIELDS, shortcut);
    this.tooLong = this.#size > maxTokens * FIELDS;
    if (this.#cells === SCRATCH) this.#cells = copyOfScratch(this.#size);
  }

  #read(text: string, maxDepth: number, maxCells: number, shortcut?: Shortcut): void {
    const open: number[] = [];
    let entries = 0;
    for (let at = 0; at < text.length && this.#size <= maxCells; at++) {
      const code = text.charCodeAt(at);
      if (code === 0x3a) {
        this.keys++;
      } else if (code === 0x7b || code === 0x5b) {
        if (open.push(this.#size) > maxDepth) {
          this.tooDeepAt = at;
          return;
        }
        if (open.length === 2) entries = 0;
        this.#add(at, at);
      } else if (code === 0x7d || code === 0x5d) {
        const token = open.pop();
        if (token === undefined) return;
        this.#cells[token + 1] = at + 1;
        this.#cells[token + 2] = this.#size;
        if (shortcut && open.length === 2 && ++entries === OPENING_ENTRIES) {
          at = this.#takeShortcut(shortcut, open[1] ?? 0) ?? at;
        }
      } else if (code > 0x20 && code !== 0x2c) {
        const end = code === QUOTE ? stringEnd(text, at) : literalEnd(text, at);
        this.#add(at, end);
        at = end - 1;
      }
    }
  }

  #add(start: number, end: number, length = FIELDS): void {
    const token = this.#size;
    if (token === this.#cells.length) {
      const larger = new Int32Array(2 * token);
      larger.set(this.#cells);
      this.#cells = larger;
    }
    this.#cells[token] = start;
    this.#cells[token + 1] = end;
    this.#cells[token + 2] = token + length;
    this.#size = token + FIELDS;
  }

  /** Returns the position of the last character that it has covered. */
  #takeShortcut(shortcut: Shortcut, list: number): number | undefined {
    this.#cells[list + 2] = this.#size;
    const repeat = shortcut(this, list);
    if (!repeat) return undefined;
    const { tape, last } = repeat;
    const shift = this.start(list) - tape.start(repeat.list);
    this.#size = list + FIELDS;
    for (let token = repeat.list + FIELDS, end = tape.after(last); token < end; token += FIELDS) {
      this.#add(tape.start(token) + shift, tape.end(token) + shift, tape.after(token) - token);
    }
    return tape.end(last) + shift - 1;
  }

  start(token: number): number {
    return this.#cells[token] ?? 0;
  }

  end(token: number): number {
    return this.#cells[token + 1] ?? 0;
  }

  /** The first token that is not part of this one. */
  after(token: number): number {
    return this.#cells[token + 2] ?? 0;
  }

  /** The key of a member's value. */
  keyOf(value: number): number {
    return value - FIELDS;
  }

  /** An array's elements, or an object's keys and values in turn. */
  children(token: number): number[] {
    const children = [];
    for (let child = token + FIELDS, end = this.after(token); child < end; child = this.after(child))
      children.push(child);
    return children;
  }

  /** The value under a key that is written in plain ASCII, among the first `most` members of an object. */
  plainMember(bytes: Uint8Array, object: number, name: string, most: number): number | undefined {
    const end = this.after(object);
    for (let key = object + FIELDS, left = most; key < end && left-- > 0; key = this.after(key + FIELDS)) {
      const start = this.start(key) + 1;
      if (this.end(key) - start === name.length + 1 && spells(bytes, start, name)) return key + FIELDS;
    }
    return undefined;
  }
}

/** Node cuts small buffers from a pool, where a typed array of its own would cost an allocation outside the heap. */
function copyOfScratch(length: number): Int32Array {
  const { buffer, byteOffset } = Buffer.allocUnsafe(length * Int32Array.BYTES_PER_ELEMENT);
  const copy = new Int32Array(buffer, byteOffset, length);
  copy.set(SCRATCH.subarray(0, length));
  return copy;
}

function spells(bytes: Uint8Array, start: number, name: string): boolean {
  for (let i = 0; i < name.length; i++) {
    const code = name.charCodeAt(i);
    if (bytes[start + i] !== code || code > 0x7f || code === BACKSLASH) return false;
  }
  return true;
}

function stringEnd(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let before = at - 1;
    while (text.charCodeAt(before) === BACKSLASH) before--;
    if ((at - before) & 1) return at + 1;
  }
  return text.length;
}

function literalEnd(text: string, start: number): number {
  let at = start + 1;
  for (; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code <= 0x20 || code === 0x2c || code === 0x7d || code === 0x5d) break;
  }
  return at;
}
