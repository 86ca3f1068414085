import type { Situation } from '../origins/types.ts';
import { JsonGuard } from './json-guard.ts';
import { TextGuard } from './text-guard.ts';
import type { AnswerEdit, AnswerGuard } from './types.ts';

/** Applications also ask for JSON in the prompt alone. Up to its first quote, such an answer is only brackets. */
const JSON_START = /^\s{0,16}(?:[[{]\s{0,16}){0,8}/;

class UndeclaredGuard implements AnswerGuard {
  readonly #text: TextGuard;
  #guard: AnswerGuard | undefined;
  #start = '';

  constructor(text: TextGuard) {
    this.#text = text;
  }

  get edits(): readonly AnswerEdit[] {
    return this.#guard?.edits ?? [];
  }

  push(text: string): number {
    if (this.#guard) return this.#guard.push(text);
    this.#start += text;
    const brackets = JSON_START.exec(this.#start)?.[0] ?? '';
    if (brackets === this.#start) return brackets.length;
    const isJson = brackets.trim() !== '' && this.#start[brackets.length] === '"';
    this.#guard = isJson ? new JsonGuard(this.#text, false) : this.#text;
    return this.#guard.push(this.#start);
  }

  end(): void {
    this.#guard?.end();
  }
}

/** A guard for one channel of answer text. With `json`, the client has asked for JSON. */
export function createAnswerGuard(situation: Situation, { json }: { readonly json?: boolean } = {}): AnswerGuard {
  const text = new TextGuard(situation);
  return json ? new JsonGuard(text, true) : new UndeclaredGuard(text);
}
