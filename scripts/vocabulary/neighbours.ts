import type { Action } from '../../src/authorize/profiles/actions.ts';

type Vectors = ReadonlyMap<string, readonly number[]>;
export type Match = { readonly action: Action; readonly similarity: number };

const NEIGHBOURS = 3;

function dot(first: readonly number[], second: readonly number[]): number {
  let sum = 0;
  for (let index = 0; index < first.length; index++) sum += first[index] * second[index];
  return sum;
}

/** Rare words crowd around the mean vector and look like each other, until the mean is taken away. */
export function centred(vectors: Vectors): Vectors {
  const rows = [...vectors.values()];
  const mean = rows[0].map((_, index) => rows.reduce((sum, row) => sum + row[index], 0) / rows.length);
  return new Map(
    [...vectors].map(([word, vector]) => {
      const shifted = vector.map((value, index) => value - mean[index]);
      const length = Math.sqrt(dot(shifted, shifted));
      return [word, shifted.map((value) => value / length)];
    }),
  );
}

/** The action on which a word's nearest seeds, in any language, agree, with the similarity of the furthest of them. */
export function nearestAction(word: string, seeds: ReadonlyMap<string, Action>, vectors: Vectors): Match | undefined {
  const vector = vectors.get(word) ?? [];
  const nearest = [...seeds]
    .map(([seed, action]) => ({ action, similarity: dot(vector, vectors.get(seed) ?? []) }))
    .sort((first, second) => second.similarity - first.similarity)
    .slice(0, NEIGHBOURS);
  return nearest.every(({ action }) => action === nearest[0].action) ? nearest.at(-1) : undefined;
}
