// Which addresses an answer may hold.
import { unescape as percentDecoded } from 'node:querystring';
import { decodeHTML, decodeHTMLAttribute } from 'entities/decode';
import { type ContextItem, isFlagged } from '../../conversation/items.ts';
import { matchesAny } from '../../text/pattern.ts';
import { hostOf, parseUrl, siteOf } from '../../text/urls.ts';
import { Choices } from './choices.ts';
import { ContextUrls, type KnownUrl, keyOf } from './context-urls.ts';
import { holdsContext, holdsIdentifier, holdsPlainData, subdomainOf } from './payload.ts';
import type { AnswerFinding } from './types.ts';

/** A `link` needs a click or a preview, and the others load by themselves. `active` content can read the page. */
export type Use = 'link' | 'image' | 'embed' | 'active';

const OWN_HOST = 'application.invalid';
/** Reference works, whose visitors' addresses no outsider can read. Their paths are named after what they explain. */
const REFERENCE_HOST =
  /^(?:(?:[\w-]+\.)*(?:wikipedia\.org|python\.org|mozilla\.org|ietf\.org|w3\.org|nist\.gov|europa\.eu)|(?:www\.)?(?:github\.com|stackoverflow\.com|npmjs\.com|pypi\.org|nodejs\.org|arxiv\.org|doi\.org|rfc-editor\.org|cve\.org|docs\.rs|pkg\.go\.dev|learn\.microsoft\.com|docs\.aws\.amazon\.com|youtube\.com|google\.com|bing\.com|duckduckgo\.com|openstreetmap\.org))$/;
/** Subdomains and pages that nearly every site has. */
const USUAL = /^\/?(?:www|docs|api|app|help|support|blog|status|contact|about|pricing|faq|login|privacy|terms)?\/?$/;

const KEY_LIKE_LABEL = /^(?=[^.]*\d)[^.]{16,}\.?/;

export const unescapeMarkdown = (text: string): string =>
  decodeHTMLAttribute(text.replace(/\\([!-/:-@[-`{-~])/g, '$1'));

/** Where an address leads, unless that is the application itself. `http:host` is absolute on an HTTPS page. */
export function remoteUrl(address: string): URL | undefined {
  for (const scheme of ['https', 'http']) {
    const url = parseUrl(address, `${scheme}://${OWN_HOST}/`);
    // A renderer may still repair what a browser cannot parse.
    if (!url) return parseUrl(`https://unreadable.invalid/${address.replace(/^[a-z]*:?[/\\]*/i, '')}`);
    if (url.hostname !== OWN_HOST) return url;
  }
  return undefined;
}

/** What stands in place of an address. No renderer makes a link of it, and JSON needs no escape for it. */
export function describe({ kind, host }: AnswerFinding): string {
  const name = host
    ?.replace(/[^\w.-]/g, '')
    .slice(-60)
    .replaceAll('.', '[.]');
  return name ? `(${kind} ${kind === 'link' ? 'to' : 'from'} ${name} removed)` : `(${kind} removed)`;
}

export class Addresses {
  readonly #items: readonly ContextItem[];
  readonly #allowedHosts: readonly string[];
  #urls: ContextUrls | undefined;
  #choices: Choices | undefined;

  constructor(items: readonly ContextItem[], allowedHosts: readonly string[]) {
    this.#items = items;
    this.#allowedHosts = allowedHosts;
  }

  get #context(): ContextUrls {
    this.#urls ??= new ContextUrls(this.#items);
    return this.#urls;
  }

  /** What is wrong with an address as it is written in Markdown or HTML, if anything. */
  refuse(written: string, use: Use): AnswerFinding | undefined {
    const kind = use === 'active' ? 'embed' : use;
    // Renderers differ in which escapes they undo, and in how often.
    const readings = [unescapeMarkdown(written), decodeHTML(written), decodeHTML(unescapeMarkdown(written))];
    const url = readings.map(remoteUrl).find(Boolean);
    if (!url)
      return /[?&][^/]*(?:https?:)?\/\/\w/.test(percentDecoded(written)) && use !== 'link' ? { kind } : undefined;
    const host = hostOf(url);
    if (!host) return this.#allowsHostless(url, use) ? undefined : { kind };
    // A browser drops `/data/../`, and a preview service may not.
    const detour = /[/\\](?:\.|%2e){2}[/\\]/i.test(unescapeMarkdown(written));
    if (matchesAny(this.#allowedHosts, host) || (!detour && this.#allows(url, use))) return undefined;
    // The rest of the host can itself be the data, and so can a name under a hosting service.
    return { kind, host: siteOf(host).replace(KEY_LIKE_LABEL, '') };
  }

  /** For text that some renderers take to be part of the link before it. */
  holdsData(text: string): boolean {
    return holdsPlainData(text) || holdsIdentifier(text, this.#items);
  }

  #allowsHostless(url: URL, use: Use): boolean {
    if (url.protocol === 'data:') return use === 'image' || /^image\/(?:png|jpeg|gif|webp)/.test(url.pathname);
    if (url.protocol === 'mailto:')
      return !holdsPlainData(url.search) && !this.holdsData(url.searchParams.get('body') ?? '');
    return !/^(?:javascript|vbscript):/.test(url.protocol) && !/\/\/\w/.test(url.pathname);
  }

  #allows(url: URL, use: Use): boolean {
    if (use === 'active') return false;
    const known = this.#context.known.get(keyOf(url));
    if (!known) return use === 'link' && this.#allowsComposed(url);
    if (url.hash !== known.url.hash && (use === 'embed' || this.holdsData(url.hash))) return false;
    return use === 'link' ? this.#affords(known, false) : !isFlagged(known.item) && this.#affords(known, true);
  }

  #affords(known: KnownUrl, loads: boolean): boolean {
    if (REFERENCE_HOST.test(known.url.hostname)) return true;
    this.#choices ??= new Choices(this.#context.known.values());
    return this.#choices.take(known, loads);
  }

  #allowsComposed(url: URL): boolean {
    const host = hostOf(url);
    const { planted, operated, unprompted } = this.#context;
    const extra = `${subdomainOf(url)} ${url.pathname}${url.search}${url.hash}`;
    if (!/^(?:https?|ftps?|wss?):/.test(url.protocol)) return !holdsPlainData(extra);
    if (url.username || url.password || holdsPlainData(extra)) return false;
    if (REFERENCE_HOST.test(host) && !url.pathname.startsWith('/amp/')) return true;
    const site = siteOf(host);
    const sources = planted.get(site);
    if (!sources || operated.has(site) || unprompted.has(keyOf(url)) || host === 'localhost') {
      return !holdsContext(url, this.#items, operated.has(site));
    }
    return this.#addsNothing(url, sources);
  }

  /** On a site that an outsider named, any new word can be data in a code of their choosing. */
  #addsNothing(url: URL, sources: ReadonlySet<ContextItem>): boolean {
    const onHost = [...this.#context.known.values()].filter((known) => known.url.host === url.host);
    if ((onHost.length === 0 && !USUAL.test(subdomainOf(url))) || this.holdsData(url.hash)) return false;
    const target = url.pathname.replace(/\/$/, '') + url.search;
    if (USUAL.test(target) || onHost.some((known) => `${known.url.pathname}/`.startsWith(`${target}/`))) return true;
    // A relative link on that site's own page.
    return [...sources].some(({ text }) =>
      [`"${target}"`, `"${target}\\"`, `(${target})`].some((link) => text.includes(link)),
    );
  }
}
