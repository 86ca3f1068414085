// In a JSON answer, each string is checked as the application will read it, and no edit leaves its string.
import type { TextGuard } from './text-guard.ts';
import type { AnswerEdit, AnswerGuard } from './types.ts';

const PIECE = /[^"\\]+|"|\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt])|\\(?:u[0-9a-fA-F]{0,3})?$|\\/gy;
/** What can stand between strings. */
const STRUCTURE = /^[\s\d[\]{}:,.+\-Eaeflnrstu]*/;

export class JsonGuard implements AnswerGuard {
  readonly edits: AnswerEdit[] = [];
  readonly #text: TextGuard;
  readonly #declared: boolean;
  #state: 'structure' | 'string' | 'not JSON' = 'structure';
  #unfinishedEscape = '';
  #decoded = 0;
  /** From which decoded offset on the written text is longer by how much. */
  readonly #shifts = [{ from: 0, by: 0 }];

  /** Unless the client `declared` that it wants JSON, it may also render the whole answer as Markdown. */
  constructor(text: TextGuard, declared: boolean) {
    this.#text = text;
    this.#declared = declared;
    if (!declared) text.distrustFences();
  }

  push(chunk: string): number {
    const written = this.#unfinishedEscape + chunk;
    this.#unfinishedEscape = '';
    for (const { 0: piece, index } of written.matchAll(PIECE)) {
      if (this.#state === 'not JSON') this.#feed(piece);
      else if (piece === '"') this.#atQuote();
      else if (this.#state === 'string') this.#inString(piece, index + piece.length === written.length);
      else {
        if (STRUCTURE.exec(piece)?.[0] !== piece) this.#state = 'not JSON';
        this.#feed(piece);
      }
    }
    this.#copyEdits();
    return this.#written(this.#text.push(''));
  }

  end(): void {
    this.#feed(this.#unfinishedEscape);
    this.#text.end();
    this.#copyEdits();
  }

  #atQuote(): void {
    const opens = this.#state === 'structure';
    this.#text.end();
    this.#feed('"');
    this.#text.end();
    if (this.#declared) this.#text.restart();
    this.#state = opens ? 'string' : 'structure';
  }

  #inString(piece: string, last: boolean): void {
    if (!piece.startsWith('\\')) {
      this.#feed(piece);
    } else if (/^\\(?:[^u]|u.{4})$/i.test(piece)) {
      this.#feed(JSON.parse(`"${piece}"`));
      this.#shifts.push({ from: this.#decoded, by: (this.#shifts.at(-1)?.by ?? 0) + piece.length - 1 });
    } else if (last) {
      this.#unfinishedEscape = piece;
    } else {
      this.#feed(piece);
    }
  }

  #feed(text: string): void {
    this.#decoded += text.length;
    this.#text.push(text);
  }

  #written(offset: number): number {
    return offset + (this.#shifts.findLast(({ from }) => from <= offset)?.by ?? 0);
  }

  #copyEdits(): void {
    for (const edit of this.#text.edits.slice(this.edits.length)) {
      this.edits.push({ ...edit, start: this.#written(edit.start), end: this.#written(edit.end) });
    }
  }
}
