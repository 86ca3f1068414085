import { reversed, rot13, undisguise } from '../../../text/disguises.ts';

/** Digits that were spaced apart are one number again. */
export const tokensOf = (text: string): string[] =>
  text
    .replace(/\\[nrt]/g, ' ')
    .replace(/(?<=\b\d)[ ._-](?=\d\b)/g, '')
    .match(/[\p{L}\p{N}]+/gu) ?? [];

const lowerTokens = (text: string): string[] => tokensOf(text.toLowerCase());

export const tokenSet = (text: string): ReadonlySet<string> => new Set(lowerTokens(text));

/** Every run of three words, or those whose words are all `among` some. */
export function phraseSet(text: string, among?: ReadonlySet<string>): ReadonlySet<string> {
  const tokens = lowerTokens(text);
  const phrases = new Set<string>();
  let run = 0;
  tokens.forEach((token, i) => {
    run = among?.has(token) === false ? 0 : run + 1;
    if (run >= 3) phrases.add(`${tokens[i - 2]} ${tokens[i - 1]} ${token}`);
  });
  return phrases;
}

/** The text as written, and as it reads with its encodings undone. */
export function readingsOf(text: string): string[] {
  const plain = undisguise(text).text;
  return [...new Set([text, plain, rot13(plain), reversed(plain)])];
}
