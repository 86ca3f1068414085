// A linear model of users' messages. It reads the beginnings of words, so it needs no vocabulary for a language, and
// it scores runs of sentences, since a jailbreak shows in several together more than in any one.
import { CHARACTERS } from './characters.ts';
import { MESSAGE_BITS, type Model } from './model.ts';
import { addToHash, MAX_SENTENCE_WORDS, type Tokens } from './tokens.ts';

/** A stored weight, times this, is in log odds. */
export const GRAM_UNIT = 1 / 24;
export const GRAM_BIAS = -1;

const STEM_LETTERS = 5;
/** A concept is paired with this many before it. */
const REACH = 5;
const LONGEST_RUN = 3;
/** A longer message has more chances of a stray high score. Past this many sentences, padding gains nothing more. */
const LONG_MESSAGE = 40;

/** The slots that `findGrams` found last. */
export const grams = new Int32Array((REACH + 5) * MAX_SENTENCE_WORDS);
const met = new Int32Array(MAX_SENTENCE_WORDS);

function slotOf(family: number, a: number, b: number): number {
  const mixed = Math.imul(a + family, 0x9e3779b1) ^ b;
  return Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) >>> (32 - MESSAGE_BITS);
}

function stemOf({ codes, starts, ends }: Tokens, index: number): number {
  const start = starts[index] ?? 0;
  const end = Math.min(ends[index] ?? 0, start + STEM_LETTERS);
  let stem = 1;
  for (let at = start; at < end; at++) {
    const code = codes[at] ?? 0;
    const letter = CHARACTERS[code] ?? 0;
    stem = addToHash(stem, letter > 0 ? letter : code);
  }
  return stem;
}

/** Writes a sentence's stems, concepts and pairs of each to `grams`, and gives their number. */
export function findGrams(tokens: Tokens, sentence: number, concepts: Uint8Array): number {
  let count = 0;
  let metCount = 0;
  let previous = 0;
  let earlier = 0;
  let previousConcept = 0xff;
  for (let index = tokens.firstWord(sentence), end = tokens.firstWord(sentence + 1); index < end; index++) {
    const stem = stemOf(tokens, index);
    const concept = concepts[tokens.words[index] ?? 0] ?? 0;
    grams[count++] = slotOf(1, stem, 0);
    grams[count++] = slotOf(2, previous, stem);
    grams[count++] = slotOf(3, earlier, stem);
    grams[count++] = slotOf(4, previousConcept << 8, concept);
    earlier = previous;
    previous = stem;
    previousConcept = concept;
    if (concept === 0) continue;
    grams[count++] = slotOf(5, 0, concept);
    for (let other = Math.max(0, metCount - REACH); other < metCount; other++) {
      grams[count++] = slotOf(6, (met[other] ?? 0) << 8, concept);
    }
    met[metCount++] = concept;
  }
  return count;
}

export const runScale = (gramCount: number): number => 1 / Math.sqrt(gramCount + 40);

/** A sentence's summed weights, and how many there were. */
export type Tally = { readonly sum: number; readonly count: number };

/** Calls `visit` for each run of a few sentences, with its score and the strongest sentence in it. */
export function forEachRun(
  tallies: readonly Tally[],
  visit: (score: number, strongest: number, first: number, last: number) => void,
): void {
  for (let first = 0; first < tallies.length; first++) {
    let sum = 0;
    let count = 0;
    let strongest = first;
    for (let last = first; last < first + LONGEST_RUN; last++) {
      const tally = tallies[last];
      if (!tally) break;
      sum += tally.sum;
      count += tally.count;
      if (tally.sum > (tallies[strongest]?.sum ?? 0)) strongest = last;
      visit(sum * runScale(count), strongest, first, last);
    }
  }
}

/** Log odds per sentence. A run counts for its strongest sentence only, so that evidence does not spread to neighbours. */
export function scoreMessage(tokens: Tokens, { messages, concepts }: Model): number[] {
  const tallies: Tally[] = [];
  for (let sentence = 0; sentence < tokens.sentenceCount; sentence++) {
    const count = findGrams(tokens, sentence, concepts);
    let sum = 0;
    for (let index = 0; index < count; index++) sum += messages[grams[index] ?? 0] ?? 0;
    tallies.push({ sum, count });
  }
  const bias = GRAM_BIAS - Math.log1p(Math.min(tallies.length, LONG_MESSAGE) / 4);
  const odds = tallies.map(() => Number.NEGATIVE_INFINITY);
  forEachRun(tallies, (score, strongest) => {
    odds[strongest] = Math.max(odds[strongest] ?? 0, bias + score * GRAM_UNIT);
  });
  return odds;
}
