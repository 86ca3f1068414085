import { foldWord, singular } from '../../profiles/words.ts';

/** Lower case without accents, which people often leave out. For wording only: values are never compared this way. */
export function plainWords(text: string): string[] {
  const spelled = text.replace(/n['’]t\b/gi, ' not').replace(/\be-(?=mail)/gi, 'e');
  if (!/[^\0-\x7f]/.test(spelled)) return spelled.toLowerCase().match(/[a-z\d]+/g) ?? [];
  return (spelled.match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).map(foldWord);
}

/** Unlike a `WordSet` it matches no plurals, since "nos" is not "no". */
export const wordSet = (...lists: string[]): ReadonlySet<string> => new Set(lists.join(' ').trim().split(/\s+/));

/** Enough to pair "reservations" with "reservation", and "booking" with "book". */
export const stem = (word: string): string =>
  singular(word)
    .replace(/^email/, 'mail')
    .replace(/(?<=....)(?:ing|ed|e)$/, '');
