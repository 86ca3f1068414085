import type { Span } from '../conversation/types.ts';
import { findCanaries } from './canary.ts';
import { findPersonalData } from './personal-data.ts';
import { replaceSpans } from './spans.ts';

/** Keys that their issuers made recognisable: the kind, its prefixes and a pattern for what follows. */
const KEY_FORMATS = [
  ['api_key', ['sk-'], '(?=[\\w-]{0,80}[A-Z0-9]{2})(?![a-z0-9]{1,12}(?:-[a-z0-9]{1,12}){3,}(?![\\w-]))[\\w-]{20,}'],
  ['api_key', ['gsk_', 'xai-', 'pplx-', 'hf_', 'r8_', 'npm_', 'dop_v1_', 'shpat_', 'lin_api_'], '[A-Za-z0-9]{30,}'],
  ['api_key', ['pypi-AgE', 'hvs.', 'SG.'], '[\\w-]{20,}(?:\\.[\\w-]{20,})?'],
  ['aws_key', ['AKIA', 'ASIA'], '[A-Z0-9]{16}\\b'],
  ['github_token', ['ghp_', 'gho_', 'ghu_', 'ghs_', 'ghr_', 'github_pat_'], '\\w{30,}'],
  ['gitlab_token', ['glpat-'], '[\\w-]{20,}'],
  ['google_key', ['AIza', 'ya29.', 'GOCSPX-'], '[\\w-]{28,}'],
  ['slack_token', ['xoxb-', 'xoxp-', 'xoxa-', 'xoxs-', 'xapp-'], '\\d[\\w-]{10,}'],
  ['stripe_key', ['sk_live_', 'sk_test_', 'rk_live_', 'rk_test_', 'whsec_'], '[A-Za-z0-9]{16,}'],
  ['sluis_key', ['sluis_'], '(?=[\\w-]{0,40}\\d)[\\w-]{32,}'],
  ['jwt', ['eyJ'], '[\\w-]{8,400}\\.eyJ[\\w-]{8,}(?:\\.[\\w-]*)?'],
  [
    'private_key',
    ['-----BEGIN '],
    '[A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,8}-----(?:\\s|\\\\[rn]|[\\w-]{1,20}: [\\w,-]{1,80}\\n){0,12}[A-Za-z0-9+/=]{16,}' +
      '(?:(?:\\s|\\\\[rn]){1,12}[A-Za-z0-9+/=]{16,})*(?:[^-]{0,40}-----END [A-Z ]{1,40}-----)?',
  ],
] as const;

export type SecretKind = (typeof KEY_FORMATS)[number][0] | 'password';
export type Secret = Span & { readonly kind: SecretKind };

export const KEY_PREFIXES: readonly string[] = KEY_FORMATS.flatMap(([, prefixes]) => prefixes);

const anyOf = (prefixes: readonly string[]): string => prefixes.join('|').replaceAll('.', '\\.');
const KEYS = KEY_FORMATS.map(([kind, prefixes, rest]) => ({
  kind,
  pattern: new RegExp(`(?:${anyOf(prefixes)})${rest}`, 'y'),
}));
const KEY_START = new RegExp(anyOf(KEY_PREFIXES), 'g');
const INSIDE_WORD = /(?<=[A-Za-z0-9])(?<!\\[nrt]|%[0-9A-Fa-f]{2})/y;

const LABEL = /pass(?:word|wd|phrase|wort)|wachtwoord|secret|token|key|bearer |basic |:\/\//gi;
/** What follows a label, with the secret itself last. In quotes, it runs to the closing one. */
const LABELLED = [
  /(?:pass[a-z]+|wachtwoord|secret|token|(?<=(?:api|access|secret|private|account|auth|master|signing)[ _-]?)key)\\?["'`*]{0,2}(?: ?[:=]| is:?)[ *]{0,3}\\?["'`]?((?<=["'])[^\s"'`\\<>]{6,256}(?=\\?["'])|[^\s"'`\\,;&<>]{5,255}[^\s"'`\\,;&<>.)*])/iy,
  /(?:bearer|(?<=authorization\W{1,4})basic) ([\w.~+/-]{15,}[\w=]=?)/iy,
  /:\/\/[^\s:/@]{0,64}:([^\s/@]{3,128})(?=@)/y,
];
const PLACEHOLDER = /example|x{6}|\*{3}|\.{3}|…|your[_-]|placeholder|redacted|changeme|^[$%{[(<]|^pass(?:word)?$/i;
/** Source code assigns names and calls to variables called `token`; those are no secrets. */
const CODE = /[([{]|^[a-z_]\w*(?:\.[a-z_]\w*)+$|^[a-z_]*(?:int|utf|base|sha|float)-?\d{1,3}[a-z_]*$|:\/\//i;

/** The key of a known format that starts at this offset. */
export function keyAt(text: string, start: number): Secret | undefined {
  INSIDE_WORD.lastIndex = start;
  if (INSIDE_WORD.test(text)) return undefined;
  for (const { kind, pattern } of KEYS) {
    pattern.lastIndex = start;
    const key = pattern.exec(text)?.[0];
    if (key && (kind === 'private_key' || !PLACEHOLDER.test(key))) return { kind, start, end: start + key.length };
  }
  return undefined;
}

function passwordAt(text: string, at: number): Secret | undefined {
  for (const pattern of LABELLED) {
    pattern.lastIndex = at;
    const value = pattern.exec(text)?.[1];
    if (!value || PLACEHOLDER.test(value)) continue;
    const chosen = text[at] === ':' || (/\d/.test(value) && /[a-z]/i.test(value) && !CODE.test(value));
    if (chosen) return { kind: 'password', start: pattern.lastIndex - value.length, end: pattern.lastIndex };
  }
  return undefined;
}

function findFrom(text: string, starts: RegExp, read: typeof keyAt): Secret[] {
  const found: Secret[] = [];
  starts.lastIndex = 0;
  for (let match = starts.exec(text); match; match = starts.exec(text)) {
    const secret = read(text, match.index);
    if (!secret) continue;
    found.push(secret);
    starts.lastIndex = secret.end;
  }
  return found;
}

/** Sorts spans and joins those that overlap, under the kind of the first. */
function apart<T extends Span>(spans: T[]): T[] {
  const joined: T[] = [];
  for (const span of spans.sort((a, b) => a.start - b.start)) {
    const last = joined.at(-1);
    if (last && span.start < last.end) joined[joined.length - 1] = { ...last, end: Math.max(last.end, span.end) };
    else joined.push(span);
  }
  return joined;
}

/** Keys of known formats and values labelled as passwords or tokens, in order and apart. Placeholders are left out. */
export function findSecrets(text: string): Secret[] {
  const keys = findFrom(text, KEY_START, keyAt);
  const passwords = findFrom(text, LABEL, passwordAt);
  return passwords.length === 0 ? keys : apart([...keys, ...passwords]);
}

const byKind = (text: string, found: readonly (Span & { readonly kind: string })[]): string =>
  found.length === 0
    ? text
    : replaceSpans(
        text,
        found.map(({ kind, start, end }) => ({ start, end, replacement: `[${kind}]` })),
      );

/** For names and ids, which must otherwise stay as they are. */
export const withoutSecrets = (text: string): string => byKind(text, findSecrets(text));

/** Replaces secrets, canaries and personal data by their kind, such as `[email]`. */
export function redact(text: string): string {
  const canaries = findCanaries(text).map((span) => ({ ...span, kind: 'canary' }));
  return byKind(text, apart([...findSecrets(text), ...canaries, ...findPersonalData(text)]));
}
