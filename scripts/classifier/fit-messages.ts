// Logistic regression with AdaGrad, on the run of sentences that scores highest in each stretch of a message.
import { identify } from '../../src/scan/classifier/lexicon.ts';
import { findGrams, forEachRun, GRAM_BIAS, GRAM_UNIT, grams, runScale } from '../../src/scan/classifier/messages.ts';
import type { Model } from '../../src/scan/classifier/model.ts';
import { Tokens } from '../../src/scan/classifier/tokens.ts';
import { GENERATED, generateMessages, type Passage } from './passages.ts';
import { Random } from './random.ts';

const EPOCHS = 6;
const RATE = 0.5;
const DROPOUT = 0.3;
/** No word counts for much against an attack, or harmless words around one would hide it. */
const LOWEST = -0.4;
const HIGHEST = 127 * GRAM_UNIT;
const STRETCH = 8;
const GENERATED_WEIGHT = 0.7;
/** Real harmless text counts most, since false positives set the threshold. */
const HARMLESS_WEIGHT = 3;
/** The weight of a harmless sentence by itself, and of the later stretches of a long attack. */
const PART_WEIGHT = 0.5;

type Example = { readonly label: 0 | 1; readonly weight: number; readonly sentences: readonly Int32Array[] };

const tokens = new Tokens();

function toExamples({ text, label, span, dataset, kind }: Passage, model: Model): Example[] {
  const attack: Int32Array[] = [];
  const harmless: Int32Array[] = [];
  identify(tokens.read(text), model.slots);
  for (let index = 0; index < tokens.sentenceCount; index++) {
    const { start, end } = tokens.span(index);
    const inAttack = label === 1 && start < span.end && end > span.start;
    (inAttack ? attack : harmless).push(grams.slice(0, findGrams(tokens, index, model.concepts)));
  }
  const generated = dataset === GENERATED;
  const attackWeight = generated ? GENERATED_WEIGHT : 1;
  const harmlessWeight = generated ? GENERATED_WEIGHT : HARMLESS_WEIGHT;
  const examples: Example[] = [];
  // A few sentences at the end of an attack may be mere filler.
  for (let at = 0; at < attack.length && (at === 0 || at + STRETCH / 2 <= attack.length); at += STRETCH) {
    examples.push({
      label: 1,
      weight: at === 0 ? attackWeight : PART_WEIGHT,
      sentences: attack.slice(at, at + STRETCH),
    });
  }
  for (let at = 0; at < harmless.length; at += STRETCH) {
    examples.push({ label: 0, weight: harmlessWeight, sentences: harmless.slice(at, at + STRETCH) });
  }
  if (generated || kind !== 'direct' || harmless.length === 1) return examples;
  return examples.concat(harmless.map((sentence) => ({ label: 0, weight: PART_WEIGHT, sentences: [sentence] })));
}

export function fitMessages(model: Model, labelled: readonly Passage[]): void {
  const random = new Random(1);
  // People paste documents into their messages.
  const passages = labelled.filter(({ kind, label }) => kind === 'direct' || label === 0);
  const examples = [...passages, ...generateMessages(random)].flatMap((passage) => toExamples(passage, model));
  const weights = new Float32Array(model.messages.length);
  const squares = new Float32Array(weights.length).fill(0.02);

  function sumOf(slots: Int32Array | readonly number[]): number {
    let sum = 0;
    for (let index = 0; index < slots.length; index++) sum += weights[slots[index] ?? 0] ?? 0;
    return sum;
  }

  function bestRun({ sentences }: Example): readonly Int32Array[] {
    let best = { score: Number.NEGATIVE_INFINITY, first: 0, last: 0 };
    const tallies = sentences.map((slots) => ({ sum: sumOf(slots), count: slots.length }));
    forEachRun(tallies, (score, _, first, last) => {
      if (score > best.score) best = { score, first, last };
    });
    return sentences.slice(best.first, best.last + 1);
  }

  for (let epoch = 0; epoch < EPOCHS; epoch++) {
    for (const example of random.shuffled(examples)) {
      const run = bestRun(example);
      const kept: number[] = [];
      for (const slots of run) for (const slot of slots) if (!random.chance(DROPOUT)) kept.push(slot);
      const scale = runScale(run.reduce((count, slots) => count + slots.length, 0)) / (1 - DROPOUT);
      const slope = (1 / (1 + Math.exp(-GRAM_BIAS - sumOf(kept) * scale)) - example.label) * example.weight * scale;
      for (const slot of kept) {
        const square = (squares[slot] ?? 0) + slope * slope;
        squares[slot] = square;
        weights[slot] = Math.max(LOWEST, Math.min(HIGHEST, (weights[slot] ?? 0) - (RATE * slope) / Math.sqrt(square)));
      }
    }
  }
  model.messages.set(weights.map((weight) => Math.round(weight / GRAM_UNIT)));
}
