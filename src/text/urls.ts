import { createRequire } from 'node:module';
import type { Span } from '../conversation/types.ts';

export type FoundUrl = Span & {
  /** As written. */
  readonly text: string;
  /** As a browser reads it; a bare host gets `https://`. */
  readonly url: URL;
  /** Lower case and in Punycode, without port or final dot. */
  readonly host: string;
  /** Written without a scheme, like `example.com/page`. A file name such as `notes.md` reads the same. */
  readonly bare: boolean;
};

let suffixes: typeof import('tldts') | undefined;

function parseHost(host: string) {
  // The public suffix list takes tens of milliseconds to load, and many processes never see a URL.
  const loaded: typeof import('tldts') = suffixes ?? createRequire(import.meta.url)('tldts');
  suffixes = loaded;
  return loaded.parse(host, { allowPrivateDomains: true, extractHostname: false });
}

/** The part of a host that one owner registered: `example.co.uk` for `www.example.co.uk`. */
export const siteOf = (host: string): string => parseHost(host).domain ?? host;

export const hostOf = (url: URL): string => url.hostname.toLowerCase().replace(/\.$/, '');

export function parseUrl(text: string, base?: string): URL | undefined {
  return URL.canParse(text, base) ? new URL(text, base) : undefined;
}

/** Whether a dotted name could be a host: an IPv4 address, or a name under a public or reserved suffix. */
export function isHostName(name: string): boolean {
  if (/^[\d.]+$/.test(name)) return /^(?:\d{1,3}\.){3}\d{1,3}$/.test(name);
  if (/^www\.|\.(?:example|test|invalid|localhost|local|internal)$/i.test(name)) return true;
  const { isIcann, isPrivate, domain } = parseHost(name.toLowerCase());
  return Boolean((isIcann || isPrivate) && domain);
}

/** Ends a URL before a parenthesis that it did not open, and before the punctuation of the sentence around it. */
function trimUrl(text: string): string {
  let end = 0;
  for (let depth = 0; end < text.length; end++) {
    if ('([{'.includes(text.charAt(end))) depth += 1;
    else if (')]}'.includes(text.charAt(end)) && --depth < 0) break;
  }
  while (end > 0 && ".,;:!?'*_~|”’…".includes(text.charAt(end - 1))) end -= 1;
  return text.slice(0, end);
}

const ANCHOR = /:\/\/|\.(?=[a-zA-Z0-9\u00c0-\u1fff])/g;
const SCHEME = /(?<=(https?|[a-z][a-z0-9+]{1,15})):/iy;
const FIRST_LABEL = /(?<=(?<![\p{L}\p{N}_@./\\-])([\p{L}\p{N}][\p{L}\p{N}_-]{0,62}))\./uy;
const LATER_LABELS = /(?:\.[\p{L}\p{N}][\p{L}\p{N}_-]{0,62}){1,12}(?![\p{L}\p{N}_@-])/uy;
const REST = /(?:(?!\]\()[^\s<>"`\\\u3000-\u3011\uff01-\uff1f]){0,8192}/y;
const BARE_REST = new RegExp(`(?::\\d{1,5})?(?:[/?#]${REST.source})?`, 'y');

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** The part before the anchor and the part from it on. */
function readAround(text: string, at: number): [string, string] | undefined {
  if (text[at] === ':') {
    const scheme = matchAt(SCHEME, text, at)?.[1];
    return scheme ? [scheme, matchAt(REST, text, at)?.[0] ?? ''] : undefined;
  }
  const first = matchAt(FIRST_LABEL, text, at)?.[1];
  const later = first && matchAt(LATER_LABELS, text, at)?.[0];
  if (!later || !isHostName(first + later)) return undefined;
  return [first, later + (matchAt(BARE_REST, text, at + later.length)?.[0] ?? '')];
}

/** URLs and bare hosts, in order and apart. The domain of a mail address is not one. */
export function findUrls(text: string): FoundUrl[] {
  const found: FoundUrl[] = [];
  for (let anchor = matchAt(ANCHOR, text, 0); anchor; anchor = ANCHOR.exec(text)) {
    const [before, after] = readAround(text, anchor.index) ?? [];
    if (!before || !after) continue;
    const written = trimUrl(before + after);
    ANCHOR.lastIndex = anchor.index + Math.max(1, written.length - before.length);
    const bare = anchor[0] === '.';
    const url = parseUrl(bare ? `https://${written}` : written);
    const start = anchor.index - before.length;
    if (url?.hostname) found.push({ start, end: start + written.length, text: written, url, host: hostOf(url), bare });
  }
  return found;
}
