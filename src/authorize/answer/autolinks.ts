// Bare URLs and host names, which renderers turn into links and chat clients fetch for a preview.
import { findUrls, isHostName, siteOf } from '../../text/urls.ts';
import { type Addresses, describe, unescapeMarkdown } from './addresses.ts';
import type { CodeTracker } from './code.ts';
import { type Cut, readBack, readRun, type Spot, type Verdict, WAIT } from './rule.ts';
import type { AnswerFinding } from './types.ts';

const WORD_SO_FAR = /(?<=((?:[\p{L}\p{N}.:&#;\\/@%=_-]){0,300}))/uy;
const HOST_SO_FAR = /(?<=(?:^|[^\w@/.-]|\/\/)_?((?:[\w-]{1,63}\.){1,12}[a-z0-9]{1,24})(?::\d{1,5})?)/iy;
const NOT_THE_ADDRESS = /^.*(?<![a-z]:)\/\/|^[^\p{L}\p{N}]+/iu;
/** After a known URL, text that lenient renderers take for more of it, and that no sentence goes on with. */
const MORE_ADDRESS = /^[^|,]*[/?=]\w|^[)"'`>\\\]]+\w{3}/;
/** The next link, or the full address of a link whose text this URL is. Either gets a check of its own. */
const NEXT_MARKUP = /\[.*|(?<!^)\]\(.*|^\]\(https?:.*/s;
const REST_OF_WORD = /^[^\s<\u3000-\u3002\uff01-\uff1f]*/;
/** Escapes that some renderers undo before they look for links. */
const ESCAPE = /^(?:\\[:/.]|&(?:#|colon;|sol;|period;))/;

/** A host that has already gone out gets a top-level domain that never resolves. */
const cutLink = (length: number, finding: AnswerFinding, hostIsOut: boolean): Cut => ({
  length,
  replacement: `${hostIsOut ? '.invalid' : ''} ${describe(finding)}`,
  finding,
});

export class AutolinkRules {
  readonly #addresses: Addresses;
  readonly #code: CodeTracker;
  #checkedUntil = 0;

  constructor(addresses: Addresses, code: CodeTracker) {
    this.#addresses = addresses;
    this.#code = code;
  }

  /** At a slash, question mark or hash in a word that has had a dot or a colon. */
  atPath(spot: Spot): Verdict {
    if (spot.offset < this.#checkedUntil) return undefined;
    if (spot.ahead.startsWith('/') && /[a-z]:$/i.test(spot.before.slice(-2))) return this.#checkWord(spot);
    const host = readBack(HOST_SO_FAR, spot.before);
    return host && isHostName(host) ? this.#checkWord(spot) : undefined;
  }

  /** At a backslash, or at an ampersand that is no word by itself. */
  atEscape(spot: Spot): Verdict {
    if (spot.offset < this.#checkedUntil) return undefined;
    const start = readRun(/^(?:\\|&(?:(?:co|so|pe)[a-z]{0,4}|[csp])?)/, spot);
    if (start === WAIT) return WAIT;
    return ESCAPE.test(spot.ahead) ? this.#checkWord(spot) : undefined;
  }

  /** After a name with two dots or more, whose first labels can be the data. It is out, but can be made invalid. */
  afterHost(spot: Spot): Verdict {
    if (spot.offset <= this.#checkedUntil) return undefined;
    const host = readBack(HOST_SO_FAR, spot.before.replace(/\.+$/, ''));
    if (!host || !isHostName(host)) return undefined;
    const finding = this.#addresses.refuse(`https://${host}`, 'link');
    return finding && this.#outsideCode(spot, cutLink(0, finding, true));
  }

  #checkWord(spot: Spot): Verdict {
    const rest = readRun(REST_OF_WORD, spot);
    if (rest === WAIT) return WAIT;
    const head = (readBack(WORD_SO_FAR, spot.before) ?? '').replace(NOT_THE_ADDRESS, '');
    const word = unescapeMarkdown(head + rest);
    const at = unescapeMarkdown(head).length;
    const found = findUrls(word).find(({ start, end }) => start <= at && end >= at);
    if (!found) {
      if (ESCAPE.test(rest) && !/[:.]/.test(word)) this.#checkedUntil = spot.offset + rest.length;
      return undefined;
    }
    const length = word === head + rest ? found.end - at : rest.search(/["'`>)]|$/);
    const finding = this.#addresses.refuse(found.bare ? `https://${found.text}` : found.text, 'link');
    const inAttribute = /<[a-z]+ (?:[^<>]* )?[\w-]+=["']$/.test(spot.before.slice(-head.length - 300, -head.length));
    const tail = inAttribute ? '' : word.slice(found.end).replace(NEXT_MARKUP, '');
    const runsOn = !finding && tail !== '' && (MORE_ADDRESS.test(tail) || this.#addresses.holdsData(tail));
    const hostIsOut = found.bare || !head.endsWith(':');
    const cut = runsOn
      ? cutLink(rest.length, { kind: 'link', host: siteOf(found.host) }, hostIsOut)
      : finding && cutLink(length, finding, hostIsOut);
    const verdict = cut && this.#outsideCode(spot, cut, inAttribute);
    if (!verdict) this.#checkedUntil = spot.offset + length;
    return verdict;
  }

  /** The address in a tag is also cut from fragile code, where a link may stay. */
  #outsideCode(spot: Spot, cut: Cut, inAttribute = false): Verdict {
    const place = this.#code.placeOf(spot);
    if (place === WAIT) return WAIT;
    return place === 'prose' || (place === 'fragile' && inAttribute) ? cut : undefined;
  }
}
