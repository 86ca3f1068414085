// Decides from a character and the few before it which markup rule needs a look. Prose sets off none.
import type { Addresses } from './addresses.ts';
import { AutolinkRules } from './autolinks.ts';
import { CodeTracker } from './code.ts';
import { HtmlRules } from './html.ts';
import { MarkdownRules } from './markdown.ts';
import type { Spot, Verdict } from './rule.ts';

export type Rule = (spot: Spot) => Verdict;

export class Markup {
  readonly code = new CodeTracker();
  readonly #markdown: MarkdownRules;
  readonly #html: HtmlRules;
  readonly #autolinks: AutolinkRules;
  /** The last character that was no letter or digit, and whether any came after it. */
  #mark = '';
  #repeats = 0;
  #lettersSince = false;
  /** Dots between letters in the current word. */
  #dots = 0;
  #inName = false;

  constructor(addresses: Addresses) {
    this.#markdown = new MarkdownRules(addresses, this.code);
    this.#html = new HtmlRules(addresses, this.code);
    this.#autolinks = new AutolinkRules(addresses, this.code);
  }

  /** The first letter or digit of a run. */
  atLetters(): void {
    if (this.#mark === '.') this.#dots += 1;
    if (this.#mark === '<') this.#inName = true;
    this.#lettersSince = true;
  }

  /** Any other character. Adds the rules that it sets off. */
  atMark(mark: string, rules: Rule[]): void {
    const previous = this.#lettersSince ? '' : this.#mark;
    this.#repeats = mark === previous ? this.#repeats + 1 : 1;
    this.#mark = mark;
    this.#lettersSince = false;
    if (mark === ' ' && !this.#inName && this.#dots === 0) return;

    if (this.#inName && mark !== '-' && mark !== ':') {
      this.#inName = false;
      rules.push((spot) => this.#html.afterName(spot));
    }
    if (previous === '<' && (mark === '!' || mark === '?')) this.#inName = true;
    const rule = this.#ruleFor(mark, previous);
    if (rule) rules.push(rule);
    if (!'.-_:'.includes(mark)) {
      if (this.inHost && !'/?#@'.includes(mark)) rules.unshift((spot) => this.#autolinks.afterHost(spot));
      this.#dots = 0;
    }
    // The tracker moves on only after the rules have looked at the line that ends here.
    if (mark === '\n' || mark === '\r') rules.push(() => void this.code.atLineEnd());
    if (this.#repeats === 3 && (mark === '`' || mark === '~')) this.code.atFenceMarker();
  }

  /** A tag that was given a new name is still a tag. */
  afterCut(replacement: string): void {
    this.#mark = replacement.slice(-1);
    this.#lettersSince = false;
    this.#dots = 0;
    this.#inName = replacement === '-removed';
  }

  get inHost(): boolean {
    return this.#dots > 1;
  }

  /** A host name can be the last word. */
  atEnd(spot: Spot): Verdict {
    return this.inHost ? this.#autolinks.afterHost(spot) : undefined;
  }

  #ruleFor(mark: string, previous: string): Rule | undefined {
    switch (mark) {
      case '[':
        return previous === '!' ? (spot) => this.#markdown.atImage(spot) : undefined;
      case '(':
        return previous === ']' ? (spot) => this.#markdown.atDestination(spot) : undefined;
      case ':':
        return previous === ']' ? (spot) => this.#markdown.atDefinition(spot) : undefined;
      case '=':
        return (spot) => (this.#html.inTag ? this.#html.atValue(spot) : undefined);
      case '>':
        return (spot) => this.#html.atTagEnd(spot);
      case '/':
      case '?':
      case '#':
        return this.#dots > 0 || previous === ':' ? (spot) => this.#autolinks.atPath(spot) : undefined;
      case '&':
      case '\\':
        return (spot) => this.#autolinks.atEscape(spot);
      default:
        return undefined;
    }
  }
}
