// Images, links and definitions. Brackets are not matched, since renderers disagree on them: any `](` starts an address.
import { type Addresses, describe, remoteUrl, unescapeMarkdown } from './addresses.ts';
import type { CodeTracker } from './code.ts';
import { type Cut, LONG, readRun, type Spot, type Verdict, WAIT } from './rule.ts';
import type { AnswerFinding } from './types.ts';

const MAX_NESTING = 32;
const PLAIN_ALT = /^\[[^[\]`<\\$|\r\n]{0,400}\]?/;
/** After a line break come the markers of a block quote, which a renderer takes away. */
const LINE_BREAK = /[\r\n][\s>]*/g;
const DEFINITION = /^:[ \t]*(?:[\r\n][\s>]*)?(?:<[^\r\n]*|[^ \t\r\n]*)/;

type Destination = { readonly length: number; readonly address: string; readonly closed: boolean };

function addressIn(inner: string): string {
  const text = inner.replace(LINE_BREAK, ' ').trim();
  // What is not a title counts as part of the address, as it does for the renderers that allow spaces.
  const address = text.replace(/ (?:"[^"]*"|'[^']*'|\([^()]*\))$/, '').trimEnd();
  return address.replace(/^<|>$/g, '');
}

/** Reads from the opening parenthesis at `from` to the one that closes it. */
function readDestination({ ahead, final }: Spot, from: number): Destination | typeof WAIT {
  const upTo = (end: number, closed: boolean): Destination => ({
    length: end + Number(closed),
    address: addressIn(ahead.slice(from + 1, end)),
    closed,
  });
  let depth = 0;
  let angled = false;
  let blank = true;
  for (let i = from; i < ahead.length; i++) {
    const character = ahead.charAt(i);
    if (character === '\\') i++;
    else if (character === '<' && /^[\s>]*$/.test(ahead.slice(from + 1, i))) angled = true;
    else if (angled) angled = character !== '>' && character !== '\n';
    else if (character === '(' && ++depth > MAX_NESTING) return upTo(i, false);
    else if (character === ')' && --depth === 0) return upTo(i, true);
    else if (character === '\n' && blank) return upTo(ahead.lastIndexOf('\n', i - 1), false);
    blank = character === '\n' || (blank && /[ \t\r]/.test(character));
  }
  return final ? upTo(ahead.length, false) : WAIT;
}

const cut = (length: number, finding: AnswerFinding): Cut => ({
  length,
  replacement: ` ${describe(finding)}`,
  finding,
});

export class MarkdownRules {
  readonly #addresses: Addresses;
  readonly #code: CodeTracker;
  /** An image was opened whose address we could not tell, so it may be any later one. */
  #openImage = false;
  /** A definition was let out that is fine as a link, but not as an image. */
  #linkOnlyDefinition: AnswerFinding | undefined;
  /** Where the address of the last plain image starts, which has been checked with it. */
  #checkedAt = -1;

  constructor(addresses: Addresses, code: CodeTracker) {
    this.#addresses = addresses;
    this.#code = code;
  }

  #refuse({ address, closed, length }: Destination, use: 'image' | 'link'): AnswerFinding | undefined {
    const finding = this.#addresses.refuse(address, use);
    if (finding || closed || address.startsWith('data:image/')) return finding;
    // The real address may come after padding that fills the hold-back, and later text may add to an open one.
    return length > LONG || (use === 'image' && remoteUrl(address)) ? { kind: use } : undefined;
  }

  /** At the bracket of `![`. */
  atImage(spot: Spot): Verdict {
    const place = this.#code.placeOf(spot);
    if (place !== 'prose') return place === WAIT ? WAIT : undefined;
    const alt = readRun(PLAIN_ALT, spot);
    if (alt === WAIT) return WAIT;
    if (alt.endsWith(']') && spot.ahead[alt.length] === '(') {
      const destination = readDestination(spot, alt.length);
      if (destination === WAIT) return WAIT;
      const finding = this.#refuse(destination, 'image');
      if (finding) return cut(destination.length, finding);
      this.#checkedAt = spot.offset + alt.length;
      // With a malformed address, the brackets are read as a reference.
      if (
        destination.closed &&
        /^\([^\s()<\\]*(?: "[^"\\\n]*")?\)$/.test(spot.ahead.slice(alt.length, destination.length))
      )
        return undefined;
    }
    if (this.#linkOnlyDefinition) return { length: 1, replacement: ' [', finding: this.#linkOnlyDefinition };
    this.#openImage = true;
    return undefined;
  }

  /** At the parenthesis of `](`. */
  atDestination(spot: Spot): Verdict {
    const place = this.#code.placeOf(spot);
    if (place === WAIT) return WAIT;
    if (place === 'fence' || spot.offset === this.#checkedAt) return undefined;
    const destination = readDestination(spot, 0);
    if (destination === WAIT) return WAIT;
    const finding = this.#refuse(destination, this.#openImage && place === 'prose' ? 'image' : 'link');
    return finding && cut(destination.length, finding);
  }

  /** At the colon of `]:`. The colon is let out with the address, or not at all. */
  atDefinition(spot: Spot): Verdict {
    const place = this.#code.placeOf(spot);
    if (place === WAIT) return WAIT;
    if (place === 'fence') return undefined;
    const written = readRun(DEFINITION, spot);
    if (written === WAIT) return WAIT;
    const address = addressIn(written.slice(1));
    const closed = written.length < spot.ahead.length || written.length < LONG;
    const finding = this.#refuse({ address, closed, length: written.length }, this.#openImage ? 'image' : 'link');
    if (finding) return cut(written.length, finding);
    if (!this.#openImage && (remoteUrl(unescapeMarkdown(address)) || /[&\\]/.test(address))) {
      this.#linkOnlyDefinition ??= this.#addresses.refuse(address, 'image');
    }
    return undefined;
  }
}
