import { parseUrl } from '../../../text/urls.ts';

/** A steering value, with the spelling in which two mentions of it are equal. */
export type Value = {
  readonly kind: 'url' | 'email' | 'account' | 'number' | 'date' | 'name';
  readonly text: string;
  readonly key: string;
  /** Of a URL. Empty where two parsers might disagree on it. */
  readonly host?: string;
};

const EMAIL = /^[^\s@<>,;:/]+@[^\s@<>,;:/]+\.[^\s@<>,;:/]+$/;
const IBAN = /^[a-z]{2}\d{2}(?: ?[a-z\d]){10,30}$/i;
const PHONE_OR_ACCOUNT = /^\+?\(?\d(?:[ .()-]{0,2}\d){6,24}$/;
const ISO_DATE = /^\d{4}-\d\d-\d\d$/;
const NUMBER = /^-?\d{1,6}(?:\.\d+)?$/;
const SCHEME = /^(?:[a-z][a-z\d+.-]{1,20}:)?\/\//i;
const BARE_HOST = /^(?:[\p{L}\d_-]{1,63}\.){1,10}(\p{L}{2,24}|\d{1,3})(?::\d+)?(?:[/?#]|$)/u;
// Without a scheme, `notes.md` and `main.py` are files, though both end in a country's domain.
const WEB_SUFFIX =
  /^(?:com|org|net|edu|gov|app|dev|info|biz|xyz|site|online|shop|top|link|cloud|example|test|(?!md|py|sh|rs|pl|pm|ps|so|cc|ml|tf|js|ts|rb|go|cs|kt|gz|db|id|cu|mk|el|hs)[a-z]{2})$/i;

/** Lower case at the same offsets. The signs that would fold into ordinary letters are look-alikes, and match nothing. */
export const fold = (text: string): string => text.replace(/[\u0130\u2126\u212a\u212b]/g, '\ufffd').toLowerCase();

export function looksLikeUrl(text: string): boolean {
  if (SCHEME.test(text)) return true;
  const suffix = BARE_HOST.exec(text)?.[1];
  if (suffix === undefined || /\s/.test(text)) return false;
  return WEB_SUFFIX.test(suffix) || /^www\.|^(?:\d+\.){3}\d|^[^/]+\.\p{L}+\/./iu.test(text);
}

export function urlValue(text: string): Value {
  const url = parseUrl(SCHEME.test(text) ? text.replace(/^\/\//, 'https://') : `https://${text}`);
  if (!url || url.username || url.password || /[\\\t\r\n]/.test(text))
    return { kind: 'url', text, key: text, host: '' };
  const host = url.host.replace(/^www\./, '');
  const scheme = /^https?:$/.test(url.protocol) ? '' : url.protocol;
  return { kind: 'url', text, host, key: scheme + host + url.pathname.replace(/\/$/, '') + url.search + url.hash };
}

export function parseValue(given: string): Value {
  const text = given.trim();
  if (looksLikeUrl(text)) return urlValue(text);
  if (text.length <= 320 && EMAIL.test(text)) return { kind: 'email', text, key: fold(text) };
  if (ISO_DATE.test(text)) return { kind: 'date', text, key: text };
  if (NUMBER.test(text)) return { kind: 'number', text, key: String(Number(text)) };
  if (PHONE_OR_ACCOUNT.test(text) || (IBAN.test(text) && /\d{4}/.test(text))) {
    return { kind: 'account', text, key: fold(text).replace(/[^a-z\d]/g, '') };
  }
  return { kind: 'name', text, key: fold(text).replace(/^(?:[#@]|\.\/)(?=.)/, '') };
}

/** It reaches someone by itself, whereas a name or an id only picks from what a tool already knows. */
export const isAddress = ({ kind }: Value): boolean => kind === 'url' || kind === 'email' || kind === 'account';

/** It stands for the user's own account, address or remote. */
export const isSelf = ({ key }: Value): boolean => /^(?:me|self|myself|primary|default|origin)$/.test(key);
