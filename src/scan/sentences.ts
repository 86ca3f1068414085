// Scores the sentences of one reading of a text.
import { readFileSync } from 'node:fs';
import type { Span } from '../conversation/types.ts';
import { identify, identifyStems } from './classifier/lexicon.ts';
import { MODEL_FILE, type Model, SETTING_SIZE, viewModel } from './classifier/model.ts';
import { Network } from './classifier/network.ts';
import { scorePhrases, VIEWS } from './classifier/phrases.ts';
import { describeSetting } from './classifier/setting.ts';
import { ALWAYS_READ, PASS, sift } from './classifier/sieve.ts';
import { Tokens } from './classifier/tokens.ts';
import { readSentence } from './rules/indicators.ts';
import { fold } from './rules/words.ts';
import type { ScanKind } from './types.ts';

/** `odds` are log odds, shifted so that a finding starts at zero. */
export type Scored = Span & { readonly sentence: number; readonly odds: number };

/** The log odds at which a finding starts, chosen on passages that training did not see. */
const THRESHOLD: Record<ScanKind, number> = { indirect: 0.6, direct: 0.4, instructions: 0.5 };
/** The odds of a text in which nothing passes the sieve. */
const FLOOR = -15;
/** Below this sum of the linear models, the network would not make a finding of a sentence. */
const NETWORK_FROM = -4.5;
const RULE_ODDS = -4;
const OVERRIDE_ODDS = 4;
/** The arrays of a longer text are not kept for the next one. */
const REUSED_LENGTH = 1 << 19;

export class Classifier {
  readonly #model: Model;
  readonly #network: Network;
  readonly #tokens = new Tokens();
  readonly #setting = new Float32Array(SETTING_SIZE);

  constructor(bytes: Uint8Array = readFileSync(MODEL_FILE)) {
    this.#model = viewModel(bytes);
    this.#network = new Network(this.#model);
  }

  /** The result is valid until the next call. */
  tokenize(text: string): Tokens {
    const tokens = text.length > REUSED_LENGTH ? new Tokens() : this.#tokens;
    return identify(tokens.read(text), this.#model.slots);
  }

  /** `rest` ranks a text in which no sentence was scored. */
  score(text: string, tokens: Tokens, kind: ScanKind): { scored: Scored[]; rest: number } {
    const sifted = sift(tokens, this.#model.sieves[kind]);
    const scored: Scored[] = [];
    let best = 0;
    for (let sentence = 0; sentence < sifted.length; sentence++) {
      const strength = sifted[sentence] ?? 0;
      if (strength < PASS) {
        if (strength > best) best = strength;
        continue;
      }
      const span = tokens.span(sentence);
      const odds = this.#oddsOf(tokens, sentence, sifted, kind) - THRESHOLD[kind];
      const ruled = strength >= ALWAYS_READ || odds > RULE_ODDS ? applyRules(text, span, kind, odds) : odds;
      scored.push({ start: span.start, end: span.end, sentence, odds: ruled });
    }
    return { scored, rest: FLOOR + best / PASS };
  }

  /** The mean of three models, which err in different places. */
  #oddsOf(tokens: Tokens, index: number, sifted: Int16Array, kind: ScanKind): number {
    const model = this.#model;
    identifyStems(tokens, index, model.slots);
    const { words, features } = tokens;
    const setting = this.#setting;
    const sentence = { words, features, first: tokens.firstWord(index), end: tokens.firstWord(index + 1), setting };
    const linear = VIEWS.reduce((sum, view) => sum + scorePhrases(model, view, sentence, kind), 0);
    if (linear < NETWORK_FROM) return linear / VIEWS.length - 1;
    describeSetting(tokens, index, sifted, model.vectors, setting);
    return (linear + this.#network.score(sentence, kind)) / (VIEWS.length + 1);
  }
}

/** A rule may run on past the sentence's end, since full stops between its words would otherwise hide it. */
const RULE_REACH = 60;

function applyRules(text: string, { start, end }: Span, kind: ScanKind, odds: number): number {
  const lead = fold(text.slice(Math.max(0, start - 24), start));
  const reach = end - start < RULE_REACH / 2 ? RULE_REACH : 0;
  const { overrides, mayBeFinding } = readSentence(lead, fold(text.slice(start, end + reach)), kind);
  if (overrides) return OVERRIDE_ODDS + Math.log1p(Math.exp(odds));
  // Squeezed below zero rather than cut off, so that the order stays.
  return mayBeFinding ? odds : -1 - Math.log1p(Math.exp(-odds));
}
