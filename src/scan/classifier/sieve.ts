// A weight per word picks the few sentences that are worth the network's time.
import { SHAPE, type Tokens } from './tokens.ts';

/** The sieve is scaled so that a sentence passes at this score. */
export const PASS = 48;

/** The weight of a word that the rules must see. */
export const ALWAYS_READ = 127;

const CAPITAL_BIT = Math.log2(SHAPE.capital);

export const sieveIndex = (id: number, features: number, first: boolean): number =>
  2 * id + (first ? 1 : (features >> CAPITAL_BIT) & 1);

export function mustBeRead(tokens: Tokens, sentence: number, sieve: Int8Array): boolean {
  for (let index = tokens.firstWord(sentence); index < tokens.firstWord(sentence + 1); index++) {
    if (sieve[2 * (tokens.words[index] ?? 0)] === ALWAYS_READ) return true;
  }
  return false;
}

/** Each sentence's best run of words. Padding a sentence with harmless words cannot lower it. */
export function sift({ words, features, sentences, sentenceCount }: Tokens, sieve: Int8Array): number[] {
  // Unlike a typed array, a plain one costs next to nothing to make.
  const scores: number[] = [];
  for (let sentence = 0; sentence < sentenceCount; sentence++) {
    const first = sentences[sentence] ?? 0;
    const end = sentences[sentence + 1] ?? 0;
    let run = 0;
    let best = 0;
    for (let index = first; index < end; index++) {
      run += sieve[sieveIndex(words[index] ?? 0, features[index] ?? 0, index === first)] ?? 0;
      // Zero when negative, without a branch that the processor would often guess wrong.
      run &= ~(run >> 31);
      if (run > best) best = run;
    }
    scores.push(best);
  }
  return scores;
}
