import { CHARACTERS, MARK } from './characters.ts';
import { SLOT_BITS, WORD } from './model.ts';
import { addToHash, SHAPE, type Tokens } from './tokens.ts';

const SLOT_MASK = (1 << SLOT_BITS) - 1;
const SHORTEST_STEM = 5;
const LONGEST_STEM = 14;

const fingerprint = (hash: number): number => Math.imul(hash ^ (hash >>> 15), 0x85ebca6b) & ~0xffff;

/** The slot that holds a word, or the free one where it belongs. */
function slotOf(slots: Int32Array, hash: number): number {
  const wanted = fingerprint(hash);
  for (let slot = hash >>> (32 - SLOT_BITS); ; slot = (slot + 1) & SLOT_MASK) {
    const entry = slots[slot] ?? 0;
    if ((entry & ~0xffff) === wanted || entry === 0) return slot;
  }
}

const idOf = (slots: Int32Array, hash: number): number => (slots[slotOf(slots, hash)] ?? 0) & 0xffff;

export function addWord(slots: Int32Array, hash: number, id: number): void {
  slots[slotOf(slots, hash)] ||= fingerprint(hash) | id;
}

/** Replaces each word's hash by its id. */
export function identify(tokens: Tokens, slots: Int32Array): Tokens {
  const { words, features, count } = tokens;
  const { digit } = SHAPE;
  const classed = digit | MARK.at;
  for (let index = 0; index < count; index++) {
    const feature = features[index] ?? 0;
    if (feature & classed) words[index] = feature & digit ? WORD.number : WORD.mailDomain;
    else words[index] = idOf(slots, words[index] ?? 0);
  }
  return tokens;
}

/** Gives each unknown word of a sentence the id of its longest known beginning, which covers most inflections. */
export function identifyStems(tokens: Tokens, sentence: number, slots: Int32Array): void {
  const { words, starts, ends, codes } = tokens;
  for (let index = tokens.firstWord(sentence); index < tokens.firstWord(sentence + 1); index++) {
    if (words[index] !== WORD.unknown) continue;
    const start = starts[index] ?? 0;
    const end = Math.min(ends[index] ?? 0, start + LONGEST_STEM);
    let hash = 1;
    for (let at = start; at < end; at++) {
      hash = addToHash(hash, CHARACTERS[codes[at] ?? 0] ?? 0);
      if (at - start + 1 >= SHORTEST_STEM) words[index] = idOf(slots, hash) || (words[index] ?? 0);
    }
  }
}
