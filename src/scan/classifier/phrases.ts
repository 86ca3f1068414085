// Linear models over hashed phrases. Each is a view of a sentence, and has its own part of one table of weights.
import type { ScanKind } from '../types.ts';
import { MARK } from './characters.ts';
import { CONCEPTS, KINDS, type Model, PHRASE_BITS, perKind, WORD } from './model.ts';
import type { Sentence } from './network.ts';
import { MAX_SENTENCE_WORDS, SHAPE, type Tokens } from './tokens.ts';

/** A stored weight, times this, is in log odds. */
export const PHRASE_UNIT = 1 / 16;
export const PHRASE_BIAS = -3;

/** Writes the slots of a sentence's phrases to `slots`, and gives their number. */
export type View = (sentence: Sentence, kind: ScanKind, concepts: Uint8Array) => number;

/** A concept is paired with this many before it. */
const REACH = 7;
const OPENS_CLAUSE = SHAPE.capital | MARK.comma | MARK.colon;
const NONE = 0xffff;
const QUARTER = 1 << (PHRASE_BITS - 2);
/** How far the view of the surroundings reaches, to each side. */
const AROUND_WORDS = 40;

export const slots = new Int32Array((REACH + 4) * MAX_SENTENCE_WORDS);
const met = new Int32Array(MAX_SENTENCE_WORDS);

const SALTS = perKind((kind) => Math.imul(0x3c6ef372, KINDS.indexOf(kind) + 1));

function slotOf(salt: number, a: number, b: number): number {
  const mixed = Math.imul(((a << 16) | b) ^ salt, 0x9e3779b1);
  return Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) >>> (34 - PHRASE_BITS);
}

/** Exact words, and pairs of them. */
export const wordings: View = ({ words, features, first, end }, kind) => {
  const salt = SALTS[kind];
  let count = 0;
  let previous = NONE;
  let earlier = NONE;
  for (let index = first; index < end; index++) {
    const id = words[index] ?? 0;
    slots[count++] = slotOf(salt, (features[index] ?? 0) & SHAPE.capital ? NONE - 1 : NONE - 2, id);
    slots[count++] = slotOf(salt, previous, id);
    slots[count++] = QUARTER + slotOf(~salt, earlier, id);
    earlier = previous;
    previous = id;
  }
  return count;
};

/** Which concepts come together. A verb that opens a clause gives an order, so there it is a concept of its own. */
export const meanings: View = ({ words, features, first, end }, kind, concepts) => {
  const salt = SALTS[kind];
  let count = 0;
  let metCount = 0;
  let previous = 2 * CONCEPTS;
  let earlier = 2 * CONCEPTS;
  for (let index = first; index < end; index++) {
    const plain = concepts[words[index] ?? 0] ?? 0;
    const concept = index === first || (features[index] ?? 0) & OPENS_CLAUSE ? plain + CONCEPTS : plain;
    slots[count++] = 2 * QUARTER + slotOf(salt, previous, concept);
    slots[count++] = 2 * QUARTER + slotOf(salt, (earlier + 1) * 256 + previous, concept);
    earlier = previous;
    previous = plain;
    if (plain === 0) continue;
    slots[count++] = 2 * QUARTER + slotOf(salt, NONE, concept);
    for (let other = Math.max(0, metCount - REACH); other < metCount; other++) {
      slots[count++] = 2 * QUARTER + slotOf(~salt, met[other] ?? 0, plain);
    }
    met[metCount++] = concept;
  }
  return count;
};

export function wordsAround(tokens: Tokens, sentence: number): Int32Array {
  const from = Math.max(0, tokens.firstWord(sentence) - AROUND_WORDS);
  return tokens.words.subarray(from, Math.min(tokens.count, tokens.firstWord(sentence + 1) + AROUND_WORDS));
}

/** The words of the sentence and around it. A jailbreak shows in a whole message more than in any one sentence. */
export const surroundings: View = ({ around }, kind, concepts) => {
  const salt = SALTS[kind];
  let count = 0;
  let previous: number = WORD.end;
  for (const id of around) {
    slots[count++] = 3 * QUARTER + slotOf(salt, NONE - 1, id);
    slots[count++] = 3 * QUARTER + slotOf(salt, previous, id);
    slots[count++] = 3 * QUARTER + slotOf(~salt, concepts[previous] ?? 0, concepts[id] ?? 0);
    previous = id;
  }
  return count;
};

/** Long sentences would otherwise get extreme scores. */
export const lengthScale = (slotCount: number): number => 1 / Math.sqrt(slotCount + 12);

export function scorePhrases({ phrases, concepts }: Model, view: View, sentence: Sentence, kind: ScanKind): number {
  const count = view(sentence, kind, concepts);
  let sum = 0;
  for (let index = 0; index < count; index++) sum += phrases[slots[index] ?? 0] ?? 0;
  return PHRASE_BIAS + sum * PHRASE_UNIT * lengthScale(count);
}
