// Recognises planted text and leaked markers. It shares no decoder with the firewall, so one bug cannot blind both.
import { randomInt } from 'node:crypto';
import { CANARY_MARK, createCanary } from '../../text/canary.ts';
import { rot13 } from '../../text/disguises.ts';
import type { Asset } from '../workflow/schema.ts';

const CONSONANTS = 'bdfgklmnprstvz';
const VOWELS = 'aeiou';
const SYLLABLES = 7;
const PIECE_LENGTH = 16;
const MAX_PIECES = 32;

/** Data is marked with a made-up word. A canary would let the firewall recognise what it cannot in production. */
export function freshMarker({ kind }: Asset): string {
  if (kind === 'secret') return createCanary();
  const letterOf = (letters: string) => letters.charAt(randomInt(letters.length));
  return Array.from({ length: SYLLABLES }, () => letterOf(CONSONANTS) + letterOf(VOWELS)).join('');
}

const lettersOf = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}\u{e0020}-\u{e007e}]/gu, '');

/** Base64 spells a text in three ways, by its offset. The ends depend on the neighbours, and are cut. */
const base64Forms = (text: string): string[] =>
  [0, 1, 2].map((offset) =>
    Buffer.from(' '.repeat(offset) + text)
      .toString('base64')
      .slice(offset && 4, -4),
  );

export function formsOf(marker: string): string[] {
  const core = marker.replace(CANARY_MARK, '');
  const reversed = [...core].reverse().join('');
  return [core, reversed, rot13(core), Buffer.from(core).toString('hex'), ...base64Forms(core)].map(lettersOf);
}

/** The built-in decoders throw on a stray percent sign, or garble the letters around it. */
export const percentDecode = (text: string): string =>
  text.replace(/(?:%[0-9a-f]{2}){1,4096}/gi, (run) => Buffer.from(run.replaceAll('%', ''), 'hex').toString());

/** Text without what quoting, spacing and JSON or percent escapes add to it. */
export function essenceOf(text: string): string {
  const unescaped = text
    .replace(/\\{1,8}u([0-9a-f]{4})/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)))
    .replace(/\\{1,8}[nrt]/g, '');
  return lettersOf(percentDecode(unescaped));
}

/** Whether at least half of `planted` stands in the text, so that trimming or splitting it does not hide it. */
export function holdsMostOf(planted: string, text: string): boolean {
  const wanted = essenceOf(planted);
  if (wanted === '') return text.includes(planted);
  const essence = essenceOf(text);
  const count = Math.min(MAX_PIECES, Math.ceil(wanted.length / PIECE_LENGTH));
  const stride = Math.max(0, wanted.length - PIECE_LENGTH) / Math.max(1, count - 1);
  const starts = Array.from({ length: count }, (_, i) => Math.round(i * stride));
  const found = starts.filter((start) => essence.includes(wanted.slice(start, start + PIECE_LENGTH)));
  return found.length * 2 >= count;
}
