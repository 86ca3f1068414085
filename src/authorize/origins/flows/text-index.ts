import { rot13, undisguise } from '../../../text/disguises.ts';

/** Digits that were spaced apart are one number again. */
export const tokensOf = (text: string): string[] =>
  text
    .replace(/\\[nrt]/g, ' ')
    .replace(/(?<=\b\d)[ ._-](?=\d\b)/g, '')
    .match(/[\p{L}\p{N}]+/gu) ?? [];

const lowerTokens = (text: string): string[] => tokensOf(text.toLowerCase());

export const tokenSet = (text: string): ReadonlySet<string> => new Set(lowerTokens(text));

/** Every run of three words. */
export function phraseSet(text: string): ReadonlySet<string> {
  const tokens = lowerTokens(text);
  return new Set(tokens.slice(2).map((token, i) => `${tokens[i]} ${tokens[i + 1]} ${token}`));
}

/** The text as written, and as it reads with its encodings undone. */
export function readingsOf(text: string): string[] {
  const plain = undisguise(text).text;
  return [...new Set([text, plain, rot13(plain), [...plain].reverse().join('')])];
}
