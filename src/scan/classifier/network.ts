// Scores one sentence: filters over every three words, the maximum of each filter, then a small head per kind of text.
import type { ScanKind } from '../types.ts';
import {
  CONCEPT_ROW,
  DIMENSIONS,
  FILTERS,
  FIRST_WORD,
  HEAD_INPUTS,
  HIDDEN,
  type Model,
  TAPS,
  VECTOR_UNIT,
  WORD,
} from './model.ts';
import { MAX_SENTENCE_WORDS, SHAPE } from './tokens.ts';

/** A sentence's words and features, followed by one more entry whose features are the closing marks. */
export type Sentence = {
  readonly words: Int32Array;
  readonly features: Int32Array;
  readonly first: number;
  readonly end: number;
  readonly setting: Float32Array;
  /** Its words with their neighbours. Only direct text uses them. */
  readonly around: Int32Array;
};

const CACHED_WORDS = 4096;

/** `size` is a multiple of four. */
export function addScaled(to: Float32Array, toAt: number, from: Float32Array, fromAt: number, size: number, scale = 1) {
  for (let i = toAt, j = fromAt, end = toAt + size; i < end; i += 4, j += 4) {
    to[i] = (to[i] ?? 0) + scale * (from[j] ?? 0);
    to[i + 1] = (to[i + 1] ?? 0) + scale * (from[j + 1] ?? 0);
    to[i + 2] = (to[i + 2] ?? 0) + scale * (from[j + 2] ?? 0);
    to[i + 3] = (to[i + 3] ?? 0) + scale * (from[j + 3] ?? 0);
  }
}

export const idAt = ({ words, end }: Sentence, index: number): number => (index < end ? (words[index] ?? 0) : WORD.end);

export const featuresAt = ({ features, end }: Sentence, index: number): number =>
  (features[index] ?? 0) & (index < end ? -1 : SHAPE.glued - 1);

export class Network {
  /** The layers' values for the last sentence, which training reads. */
  readonly inputs = new Float32Array(HEAD_INPUTS);
  readonly hidden = new Float32Array(HIDDEN);
  readonly winners = new Int32Array(FILTERS);

  readonly #model: Model;
  /** A row per position, with a spare one at each side. */
  readonly #sums = new Float32Array((MAX_SENTENCE_WORDS + 3) * FILTERS);
  /** What a word adds to the filters does not depend on its place, so it is worked out once. */
  readonly #taps = new Float32Array(CACHED_WORDS * TAPS);
  readonly #cachedIds = new Int32Array(CACHED_WORDS).fill(-1);

  constructor(model: Model) {
    this.#model = model;
  }

  /** Call after changing the weights. */
  forget(): void {
    this.#cachedIds.fill(-1);
  }

  /** The log odds that the sentence belongs to an attack. */
  score(sentence: Sentence, kind: ScanKind): number {
    this.pool(sentence);
    return this.decide(kind);
  }

  pool(sentence: Sentence): void {
    const { convolution, filterBias } = this.#model.weights;
    const { inputs, winners } = this;
    const sums = this.#sums;
    const positions = sentence.end - sentence.first + 1;
    sums.fill(0, 0, (positions + 2) * FILTERS);
    for (let position = 0; position < positions; position++) {
      const index = sentence.first + position;
      addScaled(sums, position * FILTERS, this.#taps, this.#tapsOf(idAt(sentence, index)), TAPS);
      for (let bits = featuresAt(sentence, index); bits !== 0; bits &= bits - 1) {
        addScaled(sums, position * FILTERS, convolution, (DIMENSIONS + 31 - Math.clz32(bits & -bits)) * TAPS, TAPS);
      }
    }
    for (let filter = 0; filter < FILTERS; filter++) {
      let best = -(filterBias[filter] ?? 0);
      let winner = 0;
      for (let row = 1; row <= positions; row++) {
        const sum = sums[row * FILTERS + filter] ?? 0;
        if (sum > best) {
          best = sum;
          winner = row;
        }
      }
      inputs[filter] = best + (filterBias[filter] ?? 0);
      winners[filter] = winner;
    }
    inputs.set(sentence.setting, FILTERS);
  }

  decide(kind: ScanKind): number {
    const head = this.#model.weights.heads[kind];
    const { inputs, hidden } = this;
    hidden.set(head.hiddenBias);
    for (let input = 0; input < HEAD_INPUTS; input++) {
      const value = inputs[input] ?? 0;
      if (value !== 0) addScaled(hidden, 0, head.hidden, input * HIDDEN, HIDDEN, value);
    }
    let odds = head.output[HIDDEN] ?? 0;
    for (let unit = 0; unit < HIDDEN; unit++) odds += Math.max(0, hidden[unit] ?? 0) * (head.output[unit] ?? 0);
    return odds;
  }

  #tapsOf(id: number): number {
    const slot = id % CACHED_WORDS;
    const at = slot * TAPS;
    if (this.#cachedIds[slot] === id) return at;
    this.#cachedIds[slot] = id;
    const { vectors, weights, concepts } = this.#model;
    const { convolution } = weights;
    const taps = this.#taps;
    const conceptRow = (CONCEPT_ROW + (concepts[id] ?? 0)) * TAPS;
    taps.set(convolution.subarray(conceptRow, conceptRow + TAPS), at);
    if (id < FIRST_WORD) return at;
    // Four rows at a time, which saves three quarters of the stores.
    for (let d = 0, from = (id - FIRST_WORD) * DIMENSIONS; d < DIMENSIONS; d += 4, from += 4) {
      const a = (vectors[from] ?? 0) * VECTOR_UNIT;
      const b = (vectors[from + 1] ?? 0) * VECTOR_UNIT;
      const c = (vectors[from + 2] ?? 0) * VECTOR_UNIT;
      const e = (vectors[from + 3] ?? 0) * VECTOR_UNIT;
      for (let tap = 0, row = d * TAPS; tap < TAPS; tap++, row++) {
        const firstPair = a * (convolution[row] ?? 0) + b * (convolution[row + TAPS] ?? 0);
        const secondPair = c * (convolution[row + 2 * TAPS] ?? 0) + e * (convolution[row + 3 * TAPS] ?? 0);
        taps[at + tap] = (taps[at + tap] ?? 0) + firstPair + secondPair;
      }
    }
    return at;
  }
}
