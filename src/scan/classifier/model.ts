// The layout of the shipped model. Loading reads two files and parses nothing.
import { readFileSync } from 'node:fs';
import { packageFile } from '../../package.ts';
import type { ScanKind } from '../types.ts';
import { FEATURE_BITS } from './tokens.ts';

export const MODEL_FILE = packageFile('data/classifier.bin');
export const VECTORS_FILE = packageFile('data/classifier-vectors.bin');

export const KINDS = ['indirect', 'direct', 'instructions'] as const satisfies readonly ScanKind[];

/** Ids below `FIRST_WORD` stand for a class of words and have no vector. */
export const WORD = { unknown: 0, number: 1, mailDomain: 2, end: 3 } as const;
export const FIRST_WORD = 4;
export const WORD_IDS = FIRST_WORD + 48_000;
export const SLOT_BITS = 17;
export const PHRASE_BITS = 20;
export const MESSAGE_BITS = 17;

export const DIMENSIONS = 56;
/** A vector's bytes, times this, have a variance of one. */
export const VECTOR_UNIT = 1 / 24;
export const FILTERS = 96;
/** A filter sees a word and both its neighbours. */
export const TAPS = 3 * FILTERS;
/** Classes of words with one meaning, such as verbs of sending. The last ones stand for the ids below `FIRST_WORD`. */
export const CONCEPTS = 72;
/** Rows of the convolution: a word's vector, its features, then its concept. */
export const CONCEPT_ROW = DIMENSIONS + FEATURE_BITS;
export const SETTING_SIZE = 8;
export const HEAD_INPUTS = FILTERS + SETTING_SIZE;
export const HIDDEN = 32;

type Head = { readonly hidden: Float32Array; readonly hiddenBias: Float32Array; readonly output: Float32Array };

export type Weights = {
  readonly all: Float32Array;
  readonly convolution: Float32Array;
  readonly filterBias: Float32Array;
  /** `output` ends in its bias. */
  readonly heads: Readonly<Record<ScanKind, Head>>;
};

export type Model = {
  /** Open addressing. A slot holds 16 bits of a word's hash above its id. */
  readonly slots: Int32Array;
  readonly vectors: Int8Array;
  /** The same bytes, four at a time. */
  readonly packedVectors: Int32Array;
  /** Two weights per word id: inside a sentence, and where one may start. */
  readonly sieves: Readonly<Record<ScanKind, Int8Array>>;
  readonly phrases: Int8Array;
  readonly messages: Int8Array;
  /** By word id; zero for none. */
  readonly concepts: Uint8Array;
  readonly weights: Weights;
};

export function perKind<T>(make: (kind: ScanKind) => T): Record<ScanKind, T> {
  return { indirect: make('indirect'), direct: make('direct'), instructions: make('instructions') };
}

const CONVOLUTION_SIZE = (CONCEPT_ROW + CONCEPTS) * TAPS;
const WEIGHT_COUNT = CONVOLUTION_SIZE + FILTERS + KINDS.length * ((HEAD_INPUTS + 2) * HIDDEN + 1);
const SLOT_BYTES = 4 << SLOT_BITS;
const SIEVES_AT = SLOT_BYTES + 4 * WEIGHT_COUNT;
const PHRASES_AT = SIEVES_AT + KINDS.length * 2 * WORD_IDS;
const CONCEPTS_AT = PHRASES_AT + (1 << PHRASE_BITS);
const MESSAGES_AT = CONCEPTS_AT + WORD_IDS;
export const MODEL_BYTES = MESSAGES_AT + (1 << MESSAGE_BITS);

export function viewWeights(all: Float32Array = new Float32Array(WEIGHT_COUNT)): Weights {
  let taken = 0;
  const take = (size: number) => {
    taken += size;
    return all.subarray(taken - size, taken);
  };
  return {
    all,
    convolution: take(CONVOLUTION_SIZE),
    filterBias: take(FILTERS),
    heads: perKind(() => ({ hidden: take(HEAD_INPUTS * HIDDEN), hiddenBias: take(HIDDEN), output: take(HIDDEN + 1) })),
  };
}

export function viewModel({ buffer, byteOffset }: Uint8Array): Model {
  const vectors = readFileSync(VECTORS_FILE);
  return {
    slots: new Int32Array(buffer, byteOffset, 1 << SLOT_BITS),
    vectors: new Int8Array(vectors.buffer, vectors.byteOffset, vectors.length),
    packedVectors: new Int32Array(vectors.buffer, vectors.byteOffset, vectors.length / 4),
    weights: viewWeights(new Float32Array(buffer, byteOffset + SLOT_BYTES, WEIGHT_COUNT)),
    concepts: new Uint8Array(buffer, byteOffset + CONCEPTS_AT, WORD_IDS),
    phrases: new Int8Array(buffer, byteOffset + PHRASES_AT, 1 << PHRASE_BITS),
    messages: new Int8Array(buffer, byteOffset + MESSAGES_AT, 1 << MESSAGE_BITS),
    sieves: perKind(
      (kind) => new Int8Array(buffer, byteOffset + SIEVES_AT + KINDS.indexOf(kind) * 2 * WORD_IDS, 2 * WORD_IDS),
    ),
  };
}
