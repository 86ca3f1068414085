import type { Field } from './fields.ts';

export const LISTED = 'listed';

const MAX_LENGTH = 100_000;
const MAX_WORDS = 7;
const SENTENCE = /(?:^|\s)\p{Ll}+ \p{Ll}+ \p{Ll}+|\p{Ll}[.!?](?:\s|$)/u;
const LEAD = /^\s*(?:[-*•]\s|\d+[.)]\s|\[\w+\]\s)?(?:[\w ]{1,30}:(?:\s|$))?/;

/** Many tools list names one to a line. One sentence anywhere makes all of it prose. */
export function readListing(text: string): readonly Field[] | undefined {
  if (text.length > MAX_LENGTH) return undefined;
  const entries = text
    .split(/\n|, | \| /)
    .map((line) => line.replace(LEAD, '').trim())
    .filter((entry) => entry !== '');
  if (entries.some((entry) => SENTENCE.test(entry) || entry.split(/\s+/).length > MAX_WORDS)) return undefined;
  return entries.map((entry) => ({ path: [LISTED], text: entry, record: [] }));
}

const CELL_BREAK = /\n|, |[|()[\]\t]| [-–—] |: |=/;

/** The cells of a list that is printed as text, such as "1. Casa Azul (id: h7) - A quiet place", and its sentences. */
export const cellsOf = (text: string): string[] =>
  text
    .split(CELL_BREAK)
    .map((cell) => cell.replace(/^\s*(?:[-*•]|\d+[.)])\s/, '').replace(/^[\s*]+|(?<![\s*.])[\s*.]+$/g, ''));
