// The positions of all tokens of a JSON text, found in one pass that skips over strings.

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const FIELDS = 3;

/** Token `t` (a value or a key) covers `start(t)` to `end(t)`; its children follow it directly. */
export class Tape {
  /** The number of keys, to compare with the parsed value's: fewer there means duplicates. */
  keys = 0;
  /** Where the nesting first passed the limit. */
  tooDeepAt = -1;
  /** It has more tokens than the limit, and was not read to its end. */
  tooLong = false;
  readonly #cells: number[] = [];

  /** Validates nothing: positions only hold for text that `JSON.parse` accepts. */
  constructor(text: string, maxDepth: number, maxTokens: number) {
    const cells = this.#cells;
    const maxCells = maxTokens * FIELDS;
    const open: number[] = [];
    for (let at = 0; at < text.length; at++) {
      if (cells.length > maxCells) break;
      const code = text.charCodeAt(at);
      if (code === QUOTE) {
        const end = stringEnd(text, at);
        cells.push(at, end, cells.length + FIELDS);
        at = end - 1;
      } else if (code === 0x3a) {
        this.keys++;
      } else if (code === 0x7b || code === 0x5b) {
        if (open.push(cells.length) > maxDepth) {
          this.tooDeepAt = at;
          return;
        }
        cells.push(at, 0, 0);
      } else if (code === 0x7d || code === 0x5d) {
        const token = open.pop();
        if (token === undefined) return;
        cells[token + 1] = at + 1;
        cells[token + 2] = cells.length;
      } else if (code > 0x20 && code !== 0x2c) {
        const end = literalEnd(text, at);
        cells.push(at, end, cells.length + FIELDS);
        at = end - 1;
      }
    }
    this.tooLong = cells.length > maxCells;
  }

  start(token: number): number {
    return this.#cells[token] ?? 0;
  }

  end(token: number): number {
    return this.#cells[token + 1] ?? 0;
  }

  /** An array's elements, or an object's keys and values in turn. */
  children(token: number): number[] {
    const cells = this.#cells;
    const last = cells[token + 2] ?? 0;
    const children = [];
    for (let child = token + FIELDS; child < last; child = cells[child + 2] ?? last) children.push(child);
    return children;
  }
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
