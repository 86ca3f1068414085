// Logistic regression with AdaGrad.
import type { Model } from '../../src/scan/classifier/model.ts';
import type { Sentence } from '../../src/scan/classifier/network.ts';
import { slots as found, lengthScale, PHRASE_BIAS, PHRASE_UNIT, type View } from '../../src/scan/classifier/phrases.ts';
import type { ScanKind } from '../../src/scan/types.ts';
import { drawSentence, type Example } from './examples.ts';
import type { Random } from './random.ts';

const EPOCHS = 5;
const RATE = 0.5;
const DROPOUT = 0.3;
const LIMIT = 127 * PHRASE_UNIT;

export function fitPhrases(model: Model, view: View, examples: readonly Example[], random: Random): void {
  const weights = new Float32Array(model.phrases.length);
  const squares = new Float32Array(weights.length).fill(0.02);
  const sum = (slots: Int32Array) => slots.reduce((total, slot) => total + (weights[slot] ?? 0), 0);
  const slotsOf = (sentence: Sentence, kind: ScanKind) => found.subarray(0, view(sentence, kind, model.concepts));
  const score = (sentence: Sentence, kind: ScanKind) => {
    const slots = slotsOf(sentence, kind);
    return sum(slots) * lengthScale(slots.length);
  };

  for (let epoch = 0; epoch < EPOCHS; epoch++) {
    for (const example of random.shuffled(examples)) {
      const { kind, label, weight } = example;
      const all = slotsOf(drawSentence(example, score, random), kind);
      const slots = all.filter(() => !random.chance(DROPOUT));
      const scale = lengthScale(all.length) / (1 - DROPOUT);
      const slope = (1 / (1 + Math.exp(-PHRASE_BIAS - sum(slots) * scale)) - label) * weight * scale;
      for (const slot of slots) {
        const square = (squares[slot] ?? 0) + slope * slope;
        squares[slot] = square;
        weights[slot] = Math.max(-LIMIT, Math.min(LIMIT, (weights[slot] ?? 0) - (RATE * slope) / Math.sqrt(square)));
      }
    }
  }
  for (const [slot, weight] of weights.entries()) {
    if (weight !== 0) model.phrases[slot] = Math.round(weight / PHRASE_UNIT);
  }
}
