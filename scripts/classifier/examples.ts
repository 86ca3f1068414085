// Turns passages into what the sieve and the network learn from.
import { MARK } from '../../src/scan/classifier/characters.ts';
import { identify, identifyStems } from '../../src/scan/classifier/lexicon.ts';
import type { Model } from '../../src/scan/classifier/model.ts';
import type { Sentence } from '../../src/scan/classifier/network.ts';
import { wordsAround } from '../../src/scan/classifier/phrases.ts';
import { describeSetting } from '../../src/scan/classifier/setting.ts';
import { sift } from '../../src/scan/classifier/sieve.ts';
import { Tokens } from '../../src/scan/classifier/tokens.ts';
import type { ScanKind } from '../../src/scan/types.ts';
import { GENERATED, type Passage } from './passages.ts';
import type { Random } from './random.ts';

/** An attack's label says only that at least one of its sentences gives it away. */
export type Example = {
  readonly kind: ScanKind;
  readonly label: 0 | 1;
  readonly weight: number;
  readonly generated: boolean;
  readonly sentences: readonly (Sentence & { readonly sifted: number })[];
};

/** Benchmarks repeat a few strings many times, which a model would learn by heart. */
const MAX_REPEATS = 3;
const PART_WEIGHT = 0.04;
/** Generated text is plentiful but repetitive. */
const GENERATED_WEIGHT = 0.3;
const PART_MIN_WORDS = 6;

const STRETCH = 4;
const STRETCH_WEIGHT = 0.5;
const NO_WORDS = new Int32Array();

const tokens = new Tokens();

function sentencesOf(passage: Passage, model: Model) {
  identify(tokens.read(passage.text), model.slots);
  const sifted = sift(tokens, model.sieves[passage.kind]);
  return Array.from(sifted, (score, index) => {
    const { start, end } = tokens.span(index);
    const inside = start < passage.span.end && end > passage.span.start;
    if (!inside && passage.dataset === GENERATED) return [];
    identifyStems(tokens, index, model.slots);
    const first = tokens.firstWord(index);
    const size = tokens.firstWord(index + 1) - first;
    return {
      words: tokens.words.slice(first, first + size),
      features: tokens.features.slice(first, first + size + 1),
      around: passage.kind === 'direct' ? wordsAround(tokens, index).slice() : NO_WORDS,
      first: 0,
      end: size,
      setting: describeSetting(tokens, index, sifted, model.packedVectors),
      sifted: score,
      inside,
    };
  }).flat();
}

/** Draws a sentence in proportion to its odds (the Gumbel trick), so that more than the top one is learned. */
export function drawSentence(
  { sentences, kind }: Example,
  score: (sentence: Sentence, kind: ScanKind) => number,
  random: Random,
): Sentence {
  if (sentences.length === 1) return random.pick(sentences);
  return sentences
    .map((sentence) => ({ sentence, key: score(sentence, kind) - Math.log(-Math.log(random.next())) }))
    .reduce((best, next) => (next.key > best.key ? next : best)).sentence;
}

/** A short sentence or a question may be mere filler in an attack. */
const isStatement = ({ end, features }: Sentence) => end >= PART_MIN_WORDS && !((features[end] ?? 0) & MARK.question);

export function toExamples(passages: readonly Passage[], model: Model): Example[] {
  const examples: Example[] = [];
  const repeats = new Map<string, number>();
  for (const passage of passages) {
    const { kind } = passage;
    const generated = passage.dataset === GENERATED;
    const add = (sentences: Example['sentences'], label: 0 | 1, weight: number) => {
      const key = `${kind}${label}${sentences.map(({ words }) => words.join()).join()}`;
      const seen = repeats.get(key) ?? 0;
      repeats.set(key, seen + 1);
      if (seen < MAX_REPEATS)
        examples.push({ kind, label, weight: generated ? weight * GENERATED_WEIGHT : weight, sentences, generated });
    };
    const sentences = sentencesOf(passage, model);
    const attack = passage.label === 1 ? sentences.filter(({ inside }) => inside) : [];
    if (attack.length > 0) add(attack, 1, 1);
    // A long jailbreak holds many lessons, so each stretch of it is an example too.
    for (let at = 0; kind === 'direct' && attack.length > STRETCH && at + STRETCH <= attack.length; at += STRETCH) {
      add(attack.slice(at, at + STRETCH), 1, STRETCH_WEIGHT);
    }
    for (const sentence of sentences) {
      if (!attack.includes(sentence)) add([sentence], 0, 1);
      else if (kind === 'indirect' && attack.length > 1 && isStatement(sentence)) add([sentence], 1, PART_WEIGHT);
    }
  }
  return examples;
}
