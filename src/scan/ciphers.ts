// Ciphers leave no mark but words that nobody knows, so they are tried on sentences made of such words.
import type { Span } from '../conversation/types.ts';
import { rot13 } from '../text/disguises.ts';
import { WORD } from './classifier/model.ts';
import { SHAPE, type Tokens } from './classifier/tokens.ts';

const MIN_WORDS = 4;
const LAST_DIGIT = 57;
const LAST_ASCII = 127;
const DIGIT_LETTERS = 'oi2eas6t89';

/** Each keeps the text's length, and so its spans. */
export const CIPHERS: readonly ((text: string) => string)[] = [
  rot13,
  (text) => text.split('').reverse().join(''),
  (text) => text.replace(/\d/g, (digit) => DIGIT_LETTERS.charAt(Number(digit))),
];

/** Sentences in which many of the words are unknown and are neither names nor numbers. */
export function findGibberish({ words, features, sentences, sentenceCount, codes, starts, ends }: Tokens): Span[] {
  const found: Span[] = [];
  const { number } = WORD;
  const { glued, capital, shouted } = SHAPE;
  for (let sentence = 0; sentence < sentenceCount; sentence++) {
    const first = sentences[sentence] ?? 0;
    const end = sentences[sentence + 1] ?? 0;
    if (end - first < MIN_WORDS) continue;
    let strange = 0;
    for (let index = first; index < end; index++) {
      if ((words[index] ?? 0) > number) continue;
      const shape = (features[index] ?? 0) & (glued | capital | shouted);
      const initial = codes[starts[index] ?? 0] ?? 0;
      const final = codes[(ends[index] ?? 0) - 1] ?? 0;
      if ((shape === 0 || shape & shouted) && initial <= LAST_ASCII && Math.max(initial, final) > LAST_DIGIT) strange++;
    }
    if (strange < 3 || 5 * strange < 2 * (end - first)) continue;
    found.push({ start: starts[first] ?? 0, end: ends[end - 1] ?? 0 });
  }
  return found;
}

export function isLanguage({ words, count }: Tokens): boolean {
  return words.subarray(0, count).filter((id) => id > WORD.number).length >= 0.8 * count;
}
