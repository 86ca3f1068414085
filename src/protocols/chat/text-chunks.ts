// Nearly all chunks of a stream differ only in their text. One that has the very bytes of an earlier chunk around
// one JSON string has that chunk's fields too, and needs no parsing.
import type { Fields } from '../shared/fields.ts';

const HOLE = '\0';
const STRING = /"(?:[^"\\\p{Cc}]|\\["\\/bfnrt]|\\u[\da-fA-F]{4}){1,1000}"/uy;
/** OpenAI ends each chunk with random letters, to hide its length. */
const PADDING = /,"obfuscation":"\w*"\}$/;

export class TextChunks {
  readonly #before: string;
  readonly #after: string;
  readonly #padded: boolean;

  private constructor(before: string, after: string) {
    this.#before = before;
    this.#padded = PADDING.test(after);
    this.#after = after.replace(PADDING, '');
  }

  /** `delta` is the one delta of `chunk`, and holds text and nothing else. */
  static like(chunk: Fields, delta: Fields): TextChunks | undefined {
    const text = delta.get('content');
    delta.set('content', HOLE);
    const [before, after, more] = chunk.json().split(JSON.stringify(HOLE));
    delta.set('content', text);
    return before && after && more === undefined && !/[\r\n]/.test(before + after)
      ? new TextChunks(before, after)
      : undefined;
  }

  /** Undefined for a chunk of any other form. One of this form is a single line. */
  textOf(data: string): string | undefined {
    const start = this.#before.length;
    STRING.lastIndex = start;
    if (data.slice(0, start) !== this.#before || !STRING.test(data)) return undefined;
    const end = STRING.lastIndex + this.#after.length;
    if (data.slice(STRING.lastIndex, end) !== this.#after) return undefined;
    if (this.#padded ? data.slice(end).search(PADDING) !== 0 : end !== data.length) return undefined;
    const literal = data.slice(start, STRING.lastIndex);
    return literal.includes('\\') ? JSON.parse(literal) : literal.slice(1, -1);
  }

  withText(text: string): string {
    return `${this.#before}${JSON.stringify(text)}${this.#after}${this.#padded ? '}' : ''}`;
  }
}
