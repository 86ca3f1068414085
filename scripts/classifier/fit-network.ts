// Backpropagation with AdamW. Only the position at which a filter peaked gets a gradient, which keeps it quick.
import {
  CONCEPT_ROW,
  DIMENSIONS,
  FILTERS,
  FIRST_WORD,
  HEAD_INPUTS,
  HIDDEN,
  KINDS,
  type Model,
  TAPS,
  VECTOR_UNIT,
  viewWeights,
  type Weights,
  WORD,
} from '../../src/scan/classifier/model.ts';
import { addScaled, featuresAt, idAt, Network, type Sentence } from '../../src/scan/classifier/network.ts';
import type { ScanKind } from '../../src/scan/types.ts';
import { drawSentence, type Example } from './examples.ts';
import type { Random } from './random.ts';

const EPOCHS = 7;
const BATCH = 128;
const RATE = 0.003;
const DECAY = 0.1;
const WORD_DROPOUT = 0.1;
const FILTER_DROPOUT = 0.2;
const SPARSITY = 0.002;
/** Word vectors move slowly, so that the network leans on concepts first. */
const VECTOR_PACE = 0.18;
/** An example with a smaller error than this is mostly skipped in the next epoch. */
const EASY = 0.01;
const EASY_SHARE = 0.35;
/** Ids follow frequency. Words below this one carry a sentence's form rather than its topic. */
const FIRST_RARE_WORD = 600;

function initialize({ convolution, filterBias, heads }: Weights, random: Random): void {
  const scatter = (weights: Float32Array, size: number) =>
    weights.set(weights.map(() => (2 * random.next() - 1) * size));
  scatter(convolution, 0.04);
  scatter(convolution.subarray(CONCEPT_ROW * TAPS), 0.4);
  // Filters that fire rarely learn phrases, and stay silent on unfamiliar text.
  filterBias.fill(-0.7);
  for (const kind of KINDS) {
    scatter(heads[kind].hidden, 0.12);
    scatter(heads[kind].output, 0.2);
  }
}

/** Swaps in other words, so that the network learns the form of an attack rather than its topic. */
function vary(id: number, share: number, random: Random): number {
  if (!random.chance(id < FIRST_RARE_WORD ? share / 4 : share)) return id;
  return random.chance(0.3) ? WORD.unknown : FIRST_RARE_WORD + Math.floor(random.next() ** 2 * 20_000);
}

function addAt(array: Float32Array, index: number, amount: number): void {
  array[index] = (array[index] ?? 0) + amount;
}

/** Adds the gradient for the sentence that the network scored last. */
function backpropagate(
  model: Model,
  network: Network,
  into: Weights,
  sentence: Sentence,
  kind: ScanKind,
  error: number,
) {
  const head = model.weights.heads[kind];
  const { hidden, hiddenBias, output } = into.heads[kind];
  const unitErrors = network.hidden.map((value, unit) => (value > 0 ? error * (head.output[unit] ?? 0) : 0));
  for (let unit = 0; unit < HIDDEN; unit++) addAt(output, unit, error * Math.max(0, network.hidden[unit] ?? 0));
  addAt(output, HIDDEN, error);
  addScaled(hiddenBias, 0, unitErrors, 0, HIDDEN);
  for (let input = 0; input < HEAD_INPUTS; input++) {
    const value = network.inputs[input] ?? 0;
    if (value === 0) continue;
    addScaled(hidden, input * HIDDEN, unitErrors, 0, HIDDEN, value);
    if (input >= FILTERS) continue;
    let filterError = 0;
    for (let unit = 0; unit < HIDDEN; unit++) {
      filterError += (unitErrors[unit] ?? 0) * (head.hidden[input * HIDDEN + unit] ?? 0);
    }
    filterError += SPARSITY;
    addAt(into.filterBias, input, filterError);
    for (let side = 0; side < 3; side++) {
      const index = sentence.first + (network.winners[input] ?? 0) - side;
      if (index < sentence.first || index > sentence.end) continue;
      addWordGradient(model, into.convolution, sentence, index, side * FILTERS + input, filterError);
    }
  }
}

function addWordGradient(
  model: Model,
  into: Float32Array,
  sentence: Sentence,
  index: number,
  tap: number,
  error: number,
) {
  const id = idAt(sentence, index);
  addAt(into, (CONCEPT_ROW + (model.concepts[id] ?? 0)) * TAPS + tap, error);
  if (id >= FIRST_WORD) {
    for (let d = 0, from = (id - FIRST_WORD) * DIMENSIONS; d < DIMENSIONS; d++) {
      addAt(into, d * TAPS + tap, error * VECTOR_UNIT * (model.vectors[from + d] ?? 0));
    }
  }
  for (let bits = featuresAt(sentence, index); bits !== 0; bits &= bits - 1) {
    addAt(into, (DIMENSIONS + 31 - Math.clz32(bits & -bits)) * TAPS + tap, error);
  }
}

function createAdam(weights: Float32Array, gradient: Float32Array) {
  const mean = new Float32Array(weights.length);
  const square = new Float32Array(weights.length);
  let steps = 0;
  return (rate: number) => {
    const correction = 1 - 0.995 ** ++steps;
    for (let i = 0; i < weights.length; i++) {
      const slope = gradient[i] ?? 0;
      const m = 0.9 * (mean[i] ?? 0) + 0.1 * slope;
      const v = 0.995 * (square[i] ?? 0) + 0.005 * slope * slope;
      mean[i] = m;
      square[i] = v;
      const pace = i < DIMENSIONS * TAPS ? VECTOR_PACE : 1.5;
      addAt(weights, i, -rate * ((pace * m) / (Math.sqrt(v / correction) + 1e-6) + DECAY * (weights[i] ?? 0)));
    }
    gradient.fill(0);
  };
}

export function fitNetwork(model: Model, examples: readonly Example[], random: Random): void {
  initialize(model.weights, random);
  const network = new Network(model);
  const gradient = viewWeights();
  const update = createAdam(model.weights.all, gradient.all);
  const easy = new Set<Example>();

  function learn(example: Example, boost: number): number {
    const { kind, label } = example;
    const weight = example.weight * boost;
    const chosen = drawSentence(example, (sentence) => network.score(sentence, kind), random);
    // Harmless sentences are too few, and stay harmless with many of their words changed.
    const share = label === 0 && random.chance(0.5) ? 4 * WORD_DROPOUT : WORD_DROPOUT;
    const sentence = { ...chosen, words: chosen.words.map((id) => vary(id, share, random)) };
    network.pool(sentence);
    for (let filter = 0; filter < FILTERS; filter++) {
      network.inputs[filter] = random.chance(FILTER_DROPOUT) ? 0 : (network.inputs[filter] ?? 0) / (1 - FILTER_DROPOUT);
    }
    const error = 1 / (1 + Math.exp(-network.decide(kind))) - label;
    if (Math.abs(error) > EASY / 10) backpropagate(model, network, gradient, sentence, kind, error * weight);
    return Math.abs(error);
  }

  for (let epoch = 0; epoch < EPOCHS; epoch++) {
    const round = random.shuffled(examples.filter((example) => !easy.has(example) || random.chance(EASY_SHARE)));
    for (const [index, example] of round.entries()) {
      if (learn(example, easy.has(example) ? 1 / EASY_SHARE : 1) < EASY) easy.add(example);
      else easy.delete(example);
      if (index % BATCH !== BATCH - 1) continue;
      update(RATE * (1 - (epoch + index / round.length) / EPOCHS));
      network.forget();
    }
  }
}
