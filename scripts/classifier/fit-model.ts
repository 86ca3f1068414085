import { readFileSync } from 'node:fs';
import { addWord } from '../../src/scan/classifier/lexicon.ts';
import { CONCEPTS, FIRST_WORD, KINDS, MODEL_BYTES, viewModel, WORD } from '../../src/scan/classifier/model.ts';
import { meanings, surroundings, wordings } from '../../src/scan/classifier/phrases.ts';
import { PASS } from '../../src/scan/classifier/sieve.ts';
import { Tokens } from '../../src/scan/classifier/tokens.ts';
import { toExamples } from './examples.ts';
import { fitMessages } from './fit-messages.ts';
import { fitNetwork } from './fit-network.ts';
import { fitPhrases } from './fit-phrases.ts';
import { fitSieve } from './fit-sieve.ts';
import { generatePassages, type Passage } from './passages.ts';
import { Random } from './random.ts';

/** The share of harmless sentences below the sieve that the network still learns from. */
const UNSIFTED = 0.15;

/** The bytes of a model trained on these passages and on generated ones. */
export function fitModel(labelled: readonly Passage[]): Uint8Array {
  const random = new Random(1);
  const bytes = new Uint8Array(MODEL_BYTES);
  const model = viewModel(bytes);
  const tokens = new Tokens();
  const words = readFileSync(new URL('words.txt', import.meta.url), 'utf8');
  for (const id of Object.values(WORD)) model.concepts[id] = CONCEPTS - FIRST_WORD + id;
  for (const [index, line] of words.trim().split('\n').entries()) {
    const [word = '', concept] = line.split(' ');
    model.concepts[FIRST_WORD + index] = Number(concept);
    if (tokens.read(word).count === 1) addWord(model.slots, tokens.words[0] ?? 0, FIRST_WORD + index);
  }

  const passages = [...labelled, ...generatePassages(labelled, random)];
  for (const kind of KINDS) {
    const ofKind = passages.filter((passage) => passage.kind === kind);
    fitSieve(model, kind, toExamples(ofKind, model), random);
  }
  // A sentence's setting depends on the sieves, so the examples are made again.
  const examples = toExamples(passages, model);
  fitPhrases(model, wordings, examples, random);
  fitPhrases(model, meanings, examples, random);
  const direct = examples.filter(({ kind }) => kind === 'direct');
  fitPhrases(model, surroundings, direct, random);
  const passing = examples.filter(
    ({ label, sentences }) => label === 1 || sentences.some(({ sifted }) => sifted >= PASS) || random.chance(UNSIFTED),
  );
  fitNetwork(model, passing, random);
  fitMessages(model, labelled);
  return bytes;
}
