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
