// Runs over the text once, and stops only where a rule needs a closer look.
import type { Situation } from '../origins/types.ts';
import { Addresses } from './addresses.ts';
import { foldCode, rollHash, rollTrigram } from './fold.ts';
import { Markup, type Rule } from './markup.ts';
import { RecitalRule } from './recital.ts';
import { type Cut, MAX_HOLD, type Spot, WAIT } from './rule.ts';
import { PREFIX_ENDS, SecretRules } from './secrets.ts';
import type { AnswerEdit, AnswerGuard } from './types.ts';

/** How much of what was let out the rules get to see. */
const LOOK_BACK = 2048;

/** A cut that took the end of a code span would turn what went out as code into markup. */
function keepingBackticks(cut: Cut, ahead: string): Cut {
  const backticks = /^[^`\r\n]*(`+)/.exec(ahead.slice(0, cut.length))?.[1] ?? '';
  return { ...cut, replacement: cut.replacement + backticks };
}

export class TextGuard implements AnswerGuard {
  readonly edits: AnswerEdit[] = [];
  readonly #situation: Situation;
  readonly #addresses: Addresses;
  readonly #recital: RecitalRule | undefined;
  #secrets: SecretRules | undefined;
  #markup: Markup;

  #settled = 0;
  #before = '';
  /** The unsettled text, and the rules that have yet to decide on its first character. */
  #held = '';
  readonly #asked: Rule[] = [];

  #inLetters = false;
  #trigram = 0;
  #foldedTrigram = 0;
  #hash = 0;

  constructor(situation: Situation) {
    const { items, policy } = situation;
    this.#situation = situation;
    this.#addresses = new Addresses(items, policy.answers.allowed_hosts);
    this.#recital = policy.answers.protect_system_prompt ? new RecitalRule(items) : undefined;
    this.#markup = new Markup(this.#addresses);
  }

  push(text: string): number {
    if (text !== '') this.#run(this.#held + text, false);
    // What is put after a host name at the very end needs a character that has not gone out yet.
    return this.#held === '' && this.#markup.inHost ? this.#settled - 1 : this.#settled;
  }

  end(): void {
    if (this.#held !== '') this.#run(this.#held, true);
    const cut = this.#markup.atEnd(this.#spot('', true));
    if (cut && cut !== WAIT) this.#apply(cut);
  }

  /** Starts a text that is rendered by itself. What the answer may repeat or choose is still counted over all of it. */
  restart(): void {
    this.#markup = new Markup(this.#addresses);
    this.#before = '';
    this.#inLetters = false;
  }

  /** For text that a client may or may not take for a string of its own. */
  distrustFences(): void {
    this.#markup.code.doubt = true;
  }

  #run(text: string, ended: boolean): void {
    let from = 0;
    let at = this.#asked.length > 0 ? 0 : this.#scan(text, 0);
    while (at < text.length) {
      this.#letOut(text.slice(from, at));
      const ahead = text.slice(at, at + MAX_HOLD);
      const verdict = this.#ask(this.#spot(ahead, ended || ahead.length === MAX_HOLD));
      if (verdict === WAIT) {
        this.#held = ahead;
        return;
      }
      if (verdict) this.#apply(keepingBackticks(verdict, ahead));
      from = at + (verdict?.length ?? 0);
      at = this.#scan(text, verdict ? from : at + 1);
    }
    this.#letOut(from === 0 ? text : text.slice(from));
    this.#held = '';
  }

  /** Takes in characters up to and including the first that sets off a rule, and returns its index. */
  #scan(text: string, from: number): number {
    this.#secrets ??= new SecretRules(this.#situation.items, this.#situation.policy.canaries);
    const secrets = this.#secrets;
    const asked = this.#asked;
    for (let at = from; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (PREFIX_ENDS.has(this.#trigram)) this.#askAfterPrefix(secrets);
      this.#trigram = rollTrigram(this.#trigram, code);
      const folded = foldCode(code);
      if (folded) {
        this.#foldedTrigram = rollTrigram(this.#foldedTrigram, folded);
        this.#hash = rollHash(this.#hash, folded);
        if (secrets.trigrams.has(this.#foldedTrigram)) this.#askAtHead(secrets);
        if (this.#recital?.knows(this.#hash)) asked.push((spot) => this.#recital?.atSample(spot, this.#hash));
        if (!this.#inLetters) this.#markup.atLetters();
      } else {
        this.#markup.atMark(text.charAt(at), asked);
      }
      this.#inLetters = folded !== 0;
      if (asked.length > 0) return at;
    }
    return text.length;
  }

  #askAfterPrefix(secrets: SecretRules): void {
    this.#asked.push((spot) => secrets.afterPrefix(spot));
  }

  #askAtHead(secrets: SecretRules): void {
    this.#asked.push((spot) => secrets.atHead(spot, this.#foldedTrigram));
  }

  #ask(spot: Spot): Cut | typeof WAIT | undefined {
    for (let rule = this.#asked[0]; rule; rule = this.#asked[0]) {
      const verdict = rule(spot);
      if (verdict) return verdict;
      this.#asked.shift();
    }
    return undefined;
  }

  #spot(ahead: string, final: boolean): Spot {
    this.#before = this.#before.slice(-LOOK_BACK);
    return { before: this.#before, ahead, final, offset: this.#settled };
  }

  #letOut(text: string): void {
    this.#settled += text.length;
    this.#before += text;
    this.#markup.code.append(text);
  }

  /** From here on the rules see the replacement, as a renderer will. Our own words set none of them off. */
  #apply({ length, replacement, finding }: Cut): void {
    this.edits.push({ start: this.#settled, end: this.#settled + length, replacement, finding });
    this.#settled += length;
    this.#before += replacement;
    this.#markup.code.append(replacement);
    this.#markup.afterCut(replacement);
    this.#asked.length = 0;
    this.#inLetters = false;
    this.#trigram = 0;
    this.#foldedTrigram = 0;
    this.#hash = 0;
  }
}
