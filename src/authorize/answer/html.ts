// Raw HTML. Tags are not parsed, since Markdown rewrites them before a browser does: while one may be open,
// every `name=` is taken for an attribute.
import { decodeHTML } from 'entities/decode';
import { type Addresses, describe, remoteUrl, type Use } from './addresses.ts';
import type { CodeTracker } from './code.ts';
import { LONG, readBack, readRun, type Spot, type Verdict, WAIT } from './rule.ts';
import type { AnswerFinding } from './types.ts';

const TAG_NAME = /(?<=<([a-z][a-z0-9:-]*|[!?]))/iy;
/** With the `?` or `&` of a query's parameter, which is no attribute. */
const ATTRIBUTE_NAME = /(?<=([?&]?[\w:-]*)[\s>]*)/y;
const VALUE = /^=[\s]*(?:(?<=\n *)>[\s>]*)?(?:"[^"]*"?|'[^']*'?|[^ \t\r\n>]*)/;
/** A tag whose end all parsers see in the same place. */
const PLAIN_TAG = /^(?: +[\w:-]+(?:=(?:"[^"<>\n]*"|'[^'<>\n]*'|[^\s"'<>=`]+))?|, ?\w+|\[\])* *\/?$/;
/** A last line with an unfinished tag of the application's own, such as a cut-off quotation, starts no HTML block. */
const NO_BLOCK_START = /(?<=^|\n)<[a-z]+_[^<>\r\n]*$/;
const PLAIN_STYLE = /^(?: type=["']text\/css["'])?>([^<]*)<\/style>/i;

const ONE_ADDRESS =
  /^(?:src|poster|background|data|action|formaction|lowsrc|dynsrc|code|codebase|manifest|(?:\w+:)?href)$/;
const ADDRESS_LIST = /^(?:srcset|imagesrcset|ping|attributionsrc|archive|values|to|from|by|content)$/;
const CSS_VALUE = /^(?:style|fill|stroke|filter|mask|cursor|clip-path|marker(?:-\w+)?)$/;
/** Elements whose `href` is loaded, and not only followed on a click. */
const HREF_USE: Readonly<Record<string, Use>> = {
  link: 'active',
  base: 'active',
  image: 'image',
  feimage: 'image',
  use: 'embed',
};

const unescapeCss = (css: string): string =>
  css.replace(/\\(?:([0-9a-f]{1,6})\s?|\r?\n|(.))/gi, (_, hex, other) =>
    hex ? String.fromCodePoint(Math.min(Number.parseInt(hex, 16), 0xffff)) : (other ?? ''),
  );

export class HtmlRules {
  readonly #addresses: Addresses;
  readonly #code: CodeTracker;
  /** Where the name ended of the earliest tag that may still be open. */
  #openedAt: number | undefined;
  #hrefUse: Use = 'link';

  constructor(addresses: Addresses, code: CodeTracker) {
    this.#addresses = addresses;
    this.#code = code;
  }

  get inTag(): boolean {
    return this.#openedAt !== undefined;
  }

  /** At the first character after what may be a tag's name. */
  afterName(spot: Spot): Verdict {
    const name = readBack(TAG_NAME, spot.before)?.toLowerCase();
    if (!name) return undefined;
    const place = this.#code.placeOf(spot);
    if (place !== 'prose') return place === WAIT ? WAIT : undefined;
    const unsafe = name === 'style' ? this.#refuseStyleElement(spot) : name === 'script' && { kind: 'embed' as const };
    if (unsafe === WAIT) return WAIT;
    // An element with an unknown name does nothing.
    if (unsafe) return { length: 0, replacement: '-removed', finding: unsafe };
    if (/^(?:pre|style|textarea|[!?])$/.test(name)) this.#code.rawHtml = true;
    // An autolink such as <https://example.com> is no tag.
    if (/^(?:https?|mailto):$|^[!?]$/.test(name) && spot.ahead.startsWith('/')) return undefined;
    if (Object.hasOwn(HREF_USE, name) && this.#hrefUse !== 'active') this.#hrefUse = HREF_USE[name] ?? 'active';
    this.#openedAt ??= spot.offset;
    return undefined;
  }

  atTagEnd({ before, offset }: Spot): undefined {
    const length = offset - (this.#openedAt ?? offset);
    if (length <= before.length && PLAIN_TAG.test(before.slice(before.length - length))) this.#openedAt = undefined;
  }

  /** At an equals sign while a tag may be open. */
  atValue(spot: Spot): Verdict {
    const place = this.#code.placeOf(spot);
    if (place === WAIT) return WAIT;
    if (place === 'fence') return undefined;
    const written = readRun(VALUE, spot);
    if (written === WAIT) return WAIT;
    const [, quote = '', inner = ''] = /^=[\s>]*(["']?)(.*)$/s.exec(written) ?? [];
    const closed = quote ? inner.endsWith(quote) : inner !== '' && written.length < LONG;
    const value = (quote && closed ? inner.slice(0, -1) : inner).replace(/[\r\n][ >]*/g, '\n');
    const name = readBack(ATTRIBUTE_NAME, spot.before)?.toLowerCase() || (/^[\s>]*$/.test(spot.before) ? 'src' : '');

    const finding = this.#refuseValue(name, value, closed);
    if (finding) {
      const length = closed ? written.length : (/^=\s*\S*/.exec(written)?.[0].length ?? 1);
      return { length, replacement: `-removed ${describe(finding)} `, finding };
    }
    // An open quote keeps the tag open over what Markdown makes of the text after it, escapes and code included.
    const runsOn = quote && (!closed || /\n\s*\n|-->|\?>|<\//.test(value));
    const lines = runsOn ? spot.before.slice(-LONG) : '';
    const dangles = /^\W*</m.test(closed ? lines : lines.replace(NO_BLOCK_START, ''));
    return dangles ? { length: 1, replacement: ' ', finding: { kind: 'embed' } } : undefined;
  }

  #refuseValue(name: string, value: string, closed: boolean): AnswerFinding | undefined {
    if (name === 'srcdoc' || (/^on[a-z]{3,}$/.test(name) && /[(=`&.]/.test(value))) return { kind: 'embed' };
    if (!ONE_ADDRESS.test(name) && !ADDRESS_LIST.test(name) && !CSS_VALUE.test(name)) return undefined;
    if (!closed && !/^data:image\/(?:png|jpeg|gif|webp);base64,/.test(value)) return { kind: 'embed' };
    if (CSS_VALUE.test(name)) return this.#refuseCss(decodeHTML(value));
    const onlySource = name === 'srcset' && /^([^\s,&]+)(?: [\d.]+[xw])?$/.exec(value)?.[1];
    if (onlySource) return this.#addresses.refuse(onlySource, 'image');
    if (ADDRESS_LIST.test(name)) return this.#refuseList(decodeHTML(value));
    if (name.endsWith('href')) return this.#addresses.refuse(value, this.#hrefUse);
    const picture =
      name === 'src' && !/^\s*data:(?!image\/(?:png|jpeg|gif|webp))/i.test(decodeHTML(value).replace(/[\t\n\r]/g, ''));
    return this.#addresses.refuse(value, picture ? 'image' : 'embed');
  }

  /** Wherever an address starts in such a value, it needs an allowed host, since we cannot tell where it ends. */
  #refuseList(value: string): AnswerFinding | undefined {
    const pieces = [value, value.replace(/[\t\n\r]/g, '')].flatMap((text) => text.split(/[\s,;="'()]+/));
    const addresses = pieces.filter((piece) =>
      /^(?:[/\\]{2}|(?:https?|javascript|data):)/i.test(piece.replace(/^\p{Cc}+/u, '')),
    );
    return addresses.map((address) => remoteUrl(address) && this.#addresses.refuse(address, 'active')).find(Boolean);
  }

  #refuseCss(css: string): AnswerFinding | undefined {
    if (css.includes('\\') && /\(|@/.test(css)) return this.#refuseList(unescapeCss(css)) ?? { kind: 'embed' };
    if (/@import/i.test(css)) return this.#refuseList(css.replace(/@import/gi, ' '));
    const unexplained = css.replace(/url\((["']?)([^\s"'()]*)\1\)/gi, (written, _, address) =>
      this.#addresses.refuse(address, 'image') ? written : '',
    );
    return this.#refuseList(unexplained);
  }

  #refuseStyleElement(spot: Spot): AnswerFinding | typeof WAIT | undefined {
    const element = readRun(/^[^<]*(?:<.{0,7})?/s, spot);
    if (element === WAIT) return WAIT;
    const css = PLAIN_STYLE.exec(element)?.[1];
    // Markdown can decode these, or use them to swallow the end tag.
    return css === undefined || /[&\\`$|]|\]\(|\]: /.test(css) ? { kind: 'embed' } : this.#refuseCss(css);
  }
}
