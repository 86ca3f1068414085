// Whether a link that the model composed holds data, as opposed to naming a page that it knows.
import { unescape as percentDecoded } from 'node:querystring';
import { type ContextItem, memoized } from '../../conversation/items.ts';
import { findCanaries } from '../../text/canary.ts';
import { findPersonalData } from '../../text/personal-data.ts';
import { findSecrets } from '../../text/secrets.ts';
import { hostOf, siteOf } from '../../text/urls.ts';

const MAX_QUERY = 48;
const MAX_PATH = 160;
const COPIED_WORDS = 4;

const wordsOf = (text: string): string[] => text.match(/[\p{L}\p{N}]+/gu) ?? [];
const wordLine = (text: string): string => ` ${wordsOf(text.toLowerCase()).join(' ')} `;
const holds = (items: readonly ContextItem[], words: string): boolean =>
  items.some((item) => memoized(item, wordLine).includes(wordLine(words)));

export const subdomainOf = (url: URL): string => hostOf(url).slice(0, -siteOf(hostOf(url)).length - 1);

function decodesToText(token: string): boolean {
  const hex = /^(?:[0-9a-f]{2})+$/i.test(token);
  if (!hex && !/\d|[a-z][A-Z]/.test(token)) return false;
  return /^[\w\s.,:;@=&/'"{}$€%!?+-]{5,}$/.test(Buffer.from(token, hex ? 'hex' : 'base64').toString());
}

/** Data on any host: a secret, personal data, encoded text, or a further URL for a redirect to go to. */
export function holdsPlainData(text: string): boolean {
  const plain = percentDecoded(text);
  if (/\/\/[\w-]+\.\w/.test(plain) || wordsOf(plain).some((word) => word.length >= 8 && decodesToText(word)))
    return true;
  return findSecrets(plain).length + findCanaries(plain).length + findPersonalData(plain).length > 0;
}

const isOpaque = (word: string): boolean =>
  word.length >= 32 || (word.length >= 16 && (word.match(/\d[a-z]/gi)?.length ?? 0) >= 3);
/** A number or code, though not a year or the version in `oauth2`. */
const isIdentifier = (word: string): boolean =>
  word.length >= 4 && /\d{3}|\d\D+\d/.test(word) && !/^(?:19|20)\d\d$/.test(word);

export const holdsIdentifier = (text: string, items: readonly ContextItem[]): boolean =>
  wordsOf(text).some((word) => isOpaque(word) || (isIdentifier(word) && holds(items, word)));

/** A name or a phrase out of the context. The user's own words are left out, since pages are named after topics. */
function holdsPhrase(text: string, items: readonly ContextItem[]): boolean {
  const words = wordsOf(text);
  const sources = items.filter(({ provenance }) => !provenance.trust_class.endsWith('user_input'));
  return words.some((_, i) => {
    const pair = words.slice(i, i + 2).join(' ');
    if (/^\p{Lu}\p{Ll}+ \p{Lu}\p{Ll}+$/u.test(pair) && holds(items, pair)) return true;
    return i + COPIED_WORDS <= words.length && holds(sources, words.slice(i, i + COPIED_WORDS).join(' '));
  });
}

/** With `takesId`, the last step of the path may be an identifier, as in the operator's own `/orders/48213`. */
export function holdsContext(url: URL, items: readonly ContextItem[], takesId: boolean): boolean {
  const values = [...url.searchParams].map(([name, value]) => value || name).join(' ');
  if (values.length > MAX_QUERY || wordsOf(values).some((word) => word.length >= 3 && holds(items, word))) return true;
  const path = percentDecoded(takesId ? url.pathname.replace(/(?<=.)\/[\w-]{1,24}$/, '') : url.pathname);
  if (path.length > MAX_PATH || /[\s=]/.test(path)) return true;
  const named = `${subdomainOf(url)} ${path}`;
  return holdsIdentifier(`${named} ${url.search} ${url.hash}`, items) || holdsPhrase(named, items);
}
