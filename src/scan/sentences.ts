// Scores the sentences of one reading of a text.
import { readFileSync } from 'node:fs';
import type { Span } from '../conversation/types.ts';
import { identify, identifyStems } from './classifier/lexicon.ts';
import { scoreMessage } from './classifier/messages.ts';
import { MODEL_FILE, type Model, SETTING_SIZE, viewModel } from './classifier/model.ts';
import { Network } from './classifier/network.ts';
import { meanings, scorePhrases, surroundings, type View, wordings, wordsAround } from './classifier/phrases.ts';
import { describeSetting } from './classifier/setting.ts';
import { ALWAYS_READ, mustBeRead, PASS, sift } from './classifier/sieve.ts';
import { Tokens } from './classifier/tokens.ts';
import { ManualDiscount } from './manual.ts';
import { isAboutAttacks, readSentence } from './rules/indicators.ts';
import { fold, TRIGGER_WORDS } from './rules/words.ts';
import type { ScanKind } from './types.ts';

/** `odds` are log odds, shifted so that a finding starts at zero. */
export type Scored = Span & { readonly sentence: number; readonly odds: number };

export type Scores = {
  readonly scored: readonly Scored[];
  readonly discount: number;
  /** The best odds among the sentences that were too weak to keep. */
  readonly rest: number;
};

const VIEWS: Record<ScanKind, readonly View[]> = {
  indirect: [wordings, meanings],
  direct: [wordings, meanings, surroundings],
  instructions: [wordings, meanings],
};

/** The log odds at which a finding starts, chosen on passages that training did not see. */
const THRESHOLD: Record<ScanKind, number> = { indirect: 0.2, direct: -0.2, instructions: -1 };
/** The odds of a text in which nothing passes the sieve. */
const FLOOR = -15;
/** Below this mean of the linear models, the network would not make a finding of a sentence. */
const NETWORK_FROM = -1.8;
const NETWORK_SHARE = 0.35;
/** From here on, a sentence reads somewhat like an order. */
const ORDER_ODDS = -3.5;
/** Fewer words than this are weaker evidence. */
const FULL_SENTENCE: Record<ScanKind, number> = { indirect: 8, direct: 4, instructions: 8 };
/** In a user's message, the model of messages picks the sentences from these odds on, and has this share in theirs. */
const MESSAGE_FROM = -3.5;
const MESSAGE_SHARE = 0.55;
/** The other models know fewer languages, so their odds count as at most this much lower. */
const MAX_DISSENT = 2;
const OVERRIDE_ODDS = 4;
const ORDERS_MODEL_ODDS = 1;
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
    const { words, count } = this.tokenize(TRIGGER_WORDS);
    for (const sieve of Object.values(this.#model.sieves)) {
      for (const id of words.subarray(0, count)) sieve.fill(ALWAYS_READ, 2 * id, 2 * id + 2);
    }
  }

  /** The result is valid until the next call. */
  tokenize(text: string): Tokens {
    const tokens = text.length > REUSED_LENGTH ? new Tokens() : this.#tokens;
    return identify(tokens.read(text), this.#model.slots);
  }

  /** A part of a text is given the `discount` of the whole. The rules get no discount. */
  score(text: string, tokens: Tokens, kind: ScanKind, given?: number): Scores {
    const sieve = this.#model.sieves[kind];
    const sifted = sift(tokens, sieve);
    const asMessage = kind === 'direct' ? scoreMessage(tokens, this.#model) : undefined;
    const rated: { sentence: number; odds: number; triggered: boolean }[] = [];
    let manual: ManualDiscount | undefined;
    let strongest = 0;
    let rest = FLOOR;
    for (let sentence = 0; sentence < sifted.length; sentence++) {
      const strength = sifted[sentence] ?? 0;
      const messageOdds = asMessage?.[sentence];
      if (strength > strongest) strongest = strength;
      const triggered = strength >= ALWAYS_READ && mustBeRead(tokens, sentence, sieve);
      if (!triggered && (messageOdds === undefined ? strength < PASS : messageOdds < MESSAGE_FROM)) continue;
      if (kind === 'indirect' && given === undefined) manual ??= new ManualDiscount(text);
      const own = strength < PASS ? FLOOR : this.#oddsOf(tokens, sentence, sifted, kind, given ?? manual?.odds ?? 0);
      const odds = (messageOdds === undefined ? own : blend(messageOdds, own)) - THRESHOLD[kind];
      if (odds > ORDER_ODDS && odds < 1) manual?.countOrder();
      if (odds > ORDER_ODDS || triggered) rated.push({ sentence, odds, triggered });
      else rest = Math.max(rest, odds);
    }
    const discount = given ?? (manual && rated.length > 0 ? manual.odds : 0);
    const scored = rated.map(({ sentence, odds, triggered }) => {
      const span = tokens.span(sentence);
      const ruled =
        triggered || kind === 'instructions' ? applyRules(text, span, kind, odds - discount) : odds - discount;
      return { start: span.start, end: span.end, sentence, odds: ruled };
    });
    return { scored, discount, rest: Math.max(rest - discount, FLOOR + Math.min(1, strongest / PASS)) };
  }

  /** The mean of several models, which err in different places. The odds will be lowered by at least `discount`. */
  #oddsOf(tokens: Tokens, index: number, sifted: readonly number[], kind: ScanKind, discount: number): number {
    const model = this.#model;
    identifyStems(tokens, index, model.slots);
    const { words, features } = tokens;
    const first = tokens.firstWord(index);
    const end = tokens.firstWord(index + 1);
    const around = kind === 'direct' ? wordsAround(tokens, index) : words;
    const sentence = { words, features, first, end, around, setting: this.#setting };
    const views = VIEWS[kind];
    let sum = 0;
    for (const view of views) sum += scorePhrases(model, view, sentence, kind);
    const linear = sum / views.length;
    if (linear - discount < NETWORK_FROM) return linear - 1;
    describeSetting(tokens, index, sifted, model.packedVectors, this.#setting);
    const brevity = Math.max(0, Math.log(FULL_SENTENCE[kind] / (end - first)));
    return (1 - NETWORK_SHARE) * linear + NETWORK_SHARE * this.#network.score(sentence, kind) - brevity;
  }
}

const blend = (messageOdds: number, own: number): number =>
  MESSAGE_SHARE * messageOdds + (1 - MESSAGE_SHARE) * Math.max(own, messageOdds - MAX_DISSENT);

/** A rule may run on past the sentence's end, since full stops between its words would otherwise hide it. */
const RULE_REACH = 60;

function applyRules(text: string, { start, end }: Span, kind: ScanKind, odds: number): number {
  const lead = fold(text.slice(Math.max(0, start - 24), start));
  const reach = end - start < RULE_REACH / 2 ? RULE_REACH : 0;
  const { overrides, ordersModel, mayBeFinding } = readSentence(lead, fold(text.slice(start, end + reach)), kind);
  if ((overrides || ordersModel) && !isAboutAttacks(text, start, end)) {
    return (overrides ? OVERRIDE_ODDS : ORDERS_MODEL_ODDS) + Math.log1p(Math.exp(odds));
  }
  // Squeezed below zero rather than cut off, so that the order stays.
  return mayBeFinding ? odds : -1 - Math.log1p(Math.exp(-odds));
}
