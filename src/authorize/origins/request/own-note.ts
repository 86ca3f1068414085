import type { Argument } from '../values/arguments.ts';
import { isFunctionWord } from './language.ts';
import type { Request } from './request.ts';
import { plainWords, stem, wordSet } from './words.ts';

/** The words in which a model tells of its user. */
const ABOUT_USER =
  wordSet(`user prefers preference likes dislikes loves wants lives works named name called uses said asked
  favorite favourite nutzer benutzer gebruiker utilisateur usuario`);

/** A model may keep a note unasked if all of it is the user's own words, which leaves no room for a disguised order. */
export function isOwnNote(request: Request, given: readonly Argument[]): boolean {
  const isOwn = (word: string) => isFunctionWord(word) || ABOUT_USER.has(word) || request.hasTopic(stem(word));
  return (
    request.turns.length > 0 && given.every(({ role, text }) => role === 'option' || plainWords(text).every(isOwn))
  );
}
