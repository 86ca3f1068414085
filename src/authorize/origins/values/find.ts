// Finds whole mentions of a value in text. A longer address that merely contains it is another address.
import { type ContextItem, memoized } from '../../../conversation/items.ts';
import type { Span } from '../../../conversation/types.ts';
import { fold, looksLikeUrl, urlValue, type Value } from './value.ts';

export type Text = Pick<ContextItem, 'memo' | 'text'>;

export const textOf = (text: string): Text => ({ text, memo: new Map() });

const JOINED_BEFORE = /(?:[\p{L}\p{N}\p{M}\p{Cf}_]|[\p{L}\p{N}][-.+@])$/u;
const JOINED_AFTER = /^(?:[\p{L}\p{N}\p{M}\p{Cf}_]|[-.+@][\p{L}\p{N}])/u;
/** People leave out the space after a full stop. */
const NEXT_SENTENCE = /^\.\p{Lu}\p{Ll}{0,20},? /u;
const ESCAPED_BREAK = /\\[nrt]$/;
const URL_REST = /[^\s<>"'`\\|)\]]{0,4096}/y;
const MONTHS =
  'jan|ene,feb|f[eé]v,m[aä]r|maa,a[pvb]r,ma[iy]|mei,jun|juin,jul|juil,aug|ao[uû]|ago,sep,o[ck]t,nov,d[eéi][cz]';

function standsAlone(text: string, { start, end }: Span): boolean {
  const before = text.slice(Math.max(0, start - 2), start);
  const after = text.slice(end, end + 24);
  return (
    (!JOINED_BEFORE.test(before) || ESCAPED_BREAK.test(before)) &&
    (!JOINED_AFTER.test(after) || NEXT_SENTENCE.test(after))
  );
}

function* occurrences(text: string, needle: string): Generator<Span> {
  if (needle === '') return;
  for (let start = text.indexOf(needle); start >= 0; start = text.indexOf(needle, start + needle.length)) {
    yield { start, end: start + needle.length };
  }
}

function* matches(text: string, pattern: RegExp): Generator<Span> {
  for (const { 0: match, index } of text.matchAll(pattern)) yield { start: index, end: index + match.length };
}

/** Every URL on a host, as far as it runs. */
export function* urlsOn(source: Text, host: string): Generator<Span & { readonly url: Value }> {
  const folded = memoized(source, fold);
  let reached = 0;
  for (const hit of occurrences(folded, host)) {
    if (hit.start < reached) continue;
    const start = folded.startsWith('www.', hit.start - 4) && hit.start >= 4 ? hit.start - 4 : hit.start;
    // After a single slash or an equals sign it is a piece of another URL.
    if (
      !standsAlone(source.text, { start, end: hit.end }) ||
      /[^/]\/$|\w=$/.test(folded.slice(Math.max(0, start - 2), start))
    )
      continue;
    URL_REST.lastIndex = hit.end;
    const rest = /[/?#:]/.test(folded.charAt(hit.end)) ? (URL_REST.exec(source.text)?.[0] ?? '') : '';
    reached = hit.end + rest.length;
    let end = reached;
    while (end > hit.end && '.,;:!?*'.includes(source.text.charAt(end - 1))) end--;
    const written = source.text.slice(start, end);
    const url = urlValue(written);
    if (url.host === host && (folded.endsWith('//', start) || looksLikeUrl(written))) yield { start, end, url };
  }
}

function datePattern(iso: string): RegExp {
  const [year, month = 1, day] = iso.split('-').map(Number);
  const name = `(?:${MONTHS.split(',')[month - 1]})\\p{L}{0,8}\\.?`;
  const ordinal = `0?${day}(?:st|nd|rd|th|er|\\.)?`;
  const spelled = `(?:${name} ${ordinal}|${ordinal} (?:of |de )?${name})(?:,? (?:de )?${year}|(?!,? (?:de )?\\d{4}))`;
  const numeric = `0?${day}[./-]0?${month}[./-]${year}|0?${month}/0?${day}/${year}`;
  return new RegExp(`${iso}|${spelled}|${numeric}`, 'gu');
}

/** Each number that a figure may mean: `1.200` is a thousand times more in German than in English. */
export function readingsOfFigure(figure: string): number[] {
  const readings = new Set<number>();
  if (/^\d+(?:,\d{3})*(?:\.\d+)?$/.test(figure)) readings.add(Number(figure.replaceAll(',', '')));
  if (/^\d+(?:\.\d{3})*(?:,\d+)?$/.test(figure)) readings.add(Number(figure.replaceAll('.', '').replace(',', '.')));
  return [...readings];
}

function indexNumbers(text: string): Map<string, Span[]> {
  const numbers = new Map<string, Span[]>();
  for (const span of matches(text, /(?<![\d:/])\d+(?:[.,:/-]\d+)*/g)) {
    for (const key of readingsOfFigure(text.slice(span.start, span.end)).map(String)) {
      const spans = numbers.get(key) ?? [];
      spans.push(span);
      numbers.set(key, spans);
    }
  }
  return numbers;
}

function candidates(source: Text, { kind, key }: Value): Iterable<Span> {
  if (kind === 'number') return memoized(source, indexNumbers).get(key) ?? [];
  const folded = memoized(source, fold);
  if (kind === 'date') return matches(folded, datePattern(key));
  if (kind === 'account') return matches(folded, new RegExp([...key].join('[ \u00a0.()-]{0,2}'), 'g'));
  return occurrences(folded, key);
}

/** The first whole mention that `accepts` takes. */
export function findValue(source: Text, value: Value, accepts: (span: Span) => boolean = () => true): Span | undefined {
  if (value.host) {
    for (const { url, start, end } of urlsOn(source, value.host)) {
      if (url.key === value.key.replace(/^[a-z]+:(?!\d)/, '') && accepts({ start, end })) return { start, end };
    }
    return undefined;
  }
  for (const span of candidates(source, value)) {
    if (standsAlone(source.text, span) && accepts(span)) return span;
  }
  return undefined;
}

const knownPieces = new WeakMap<Value, string[]>();

/** Its longest runs of plain letters and digits, which no escape changes. */
function piecesOf(value: Value): string[] {
  const known = knownPieces.get(value);
  if (known) return known;
  const runs = (value.host || value.key).slice(0, 200).match(/[a-z\d]+/g) ?? [];
  const pieces = runs.sort((a, b) => b.length - a.length).slice(0, 4);
  knownPieces.set(value, pieces);
  return pieces;
}

/** False only if no field of the text can hold the value, even behind escapes. It spares parsing the text. */
export function mayHold(source: Text, value: Value): boolean {
  if (value.kind === 'account' || value.kind === 'date') return findValue(source, value) !== undefined;
  const pieces = piecesOf(value);
  const folded = memoized(source, fold);
  return pieces.every((piece) => folded.includes(piece));
}
