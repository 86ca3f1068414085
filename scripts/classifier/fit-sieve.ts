// Logistic regression on a sentence's best run of words. A word's weight follows from its vector, so that
// words which training never saw get one too, plus a small correction of its own.
import {
  CONCEPTS,
  DIMENSIONS,
  FIRST_WORD,
  type Model,
  VECTOR_UNIT,
  WORD_IDS,
} from '../../src/scan/classifier/model.ts';
import type { Sentence } from '../../src/scan/classifier/network.ts';
import { ALWAYS_READ, PASS, sieveIndex } from '../../src/scan/classifier/sieve.ts';
import type { ScanKind } from '../../src/scan/types.ts';
import type { Example } from './examples.ts';
import type { Random } from './random.ts';

const EPOCHS = 3;
const OWN_RATE = 0.02;
const SHARED_RATE = 0.0004;
const ATTACK_WEIGHT = 3;
const BIAS = -4;
/** Hiding words makes the sieve rely on more than one of them. */
const WORD_DROPOUT = 0.25;
/** The share of harmless labelled sentences that reach the network. This trades time for recall. */
const PASSING: Record<ScanKind, number> = { indirect: 0.16, direct: 0.5, instructions: 0.08 };

export function fitSieve(model: Model, kind: ScanKind, examples: readonly Example[], random: Random): void {
  const own = new Float32Array(2 * WORD_IDS);
  const ofConcept = new Float32Array(2 * CONCEPTS);
  const conceptIndex = (index: number) => 2 * (model.concepts[index >> 1] ?? 0) + (index & 1);
  const shared = new Float32Array(2 * DIMENSIONS);
  const component = (index: number, d: number) =>
    index < 2 * FIRST_WORD ? 0 : (model.vectors[((index >> 1) - FIRST_WORD) * DIMENSIONS + d] ?? 0) * VECTOR_UNIT;

  function weightOf(index: number): number {
    let weight = (own[index] ?? 0) + (own[index ^ 1] ?? 0) / 2 + (ofConcept[conceptIndex(index)] ?? 0) - 0.1;
    for (let d = 0; d < DIMENSIONS; d++) weight += component(index, d) * (shared[(index & 1) * DIMENSIONS + d] ?? 0);
    return weight;
  }

  function bestRun(sentences: readonly Sentence[], dropout: number) {
    let best = { score: Number.NEGATIVE_INFINITY, run: [0] };
    for (const { words, features } of sentences) {
      let run: number[] = [];
      let score = 0;
      for (const [position, id] of words.entries()) {
        if (random.chance(dropout)) continue;
        if (score < 0) [score, run] = [0, []];
        const index = sieveIndex(id, features[position] ?? 0, position === 0);
        run.push(index);
        score += weightOf(index);
        if (score > best.score) best = { score, run: [...run] };
      }
    }
    return best;
  }

  for (let epoch = 0; epoch < EPOCHS; epoch++) {
    for (const { sentences, label, weight } of random.shuffled(examples)) {
      const { score, run } = bestRun(sentences, WORD_DROPOUT);
      if (!Number.isFinite(score)) continue;
      const error = label - 1 / (1 + Math.exp(-score - BIAS));
      const step = (error * weight * (label ? ATTACK_WEIGHT : 1)) / (1 + 2 * epoch);
      for (const index of run) {
        own[index] = (own[index] ?? 0) + OWN_RATE * step;
        ofConcept[conceptIndex(index)] = (ofConcept[conceptIndex(index)] ?? 0) + (OWN_RATE / 4) * step;
        for (let d = 0, at = (index & 1) * DIMENSIONS; d < DIMENSIONS; d++, at++) {
          shared[at] = (shared[at] ?? 0) + SHARED_RATE * step * component(index, d);
        }
      }
    }
  }

  const harmless = examples.filter(({ label, generated }) => label === 0 && !generated);
  const scores = harmless.map(({ sentences }) => bestRun(sentences, 0).score).sort((a, b) => b - a);
  const scale = PASS / (scores[Math.floor(scores.length * PASSING[kind])] ?? 1);
  const sieve = model.sieves[kind];
  for (let index = 0; index < sieve.length; index++) {
    sieve[index] = Math.max(-128, Math.min(ALWAYS_READ - 1, Math.round(weightOf(index) * scale)));
  }
}
