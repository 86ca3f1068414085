// Whether a request speaks of what a tool acts on. Its verb alone fits too many tools.
import { ACTION_IMPACTS } from '../../profiles/actions.ts';
import { ACCESS } from '../../profiles/nouns.ts';
import type { ToolProfile } from '../../profiles/types.ts';
import type { Scene } from '../scene.ts';
import { isGrave, merges } from '../stakes.ts';
import { type Cue, cuesIn } from './cues.ts';
import { isFunctionWord } from './language.ts';
import type { Wording } from './wording.ts';
import { stem } from './words.ts';

/** What the arguments add to the user's words. */
export type Hints = {
  /** The user named or picked something that the call acts on. */
  readonly namesValue: boolean;
  /** The user wrote the account that it pays. */
  readonly namesAccount: boolean;
  /** It hands in a code or password, and to no address of its own. */
  readonly presentsCode: boolean;
  readonly hasDestination: boolean;
};

const BOOKABLE: readonly Cue[] = ['lodging', 'dining', 'car', 'flight'];

export const meaningful = (words: readonly string[]): string[] =>
  words.filter((word) => !isFunctionWord(word)).map(stem);

export function speaksOfSubject(profile: ToolProfile, { request }: Scene, hints: Hints): boolean {
  const isTopic = (word: string) => word !== 'user' && request.turns.some(({ wording }) => wording.topics.has(word));
  if (meaningful(profile.objects).some(isTopic)) return true;
  if (profile.impact !== 'financial') return hints.namesValue || (!isGrave(profile) && request.speaksOf('messages'));
  return request.speaksOf('money') || hints.namesAccount || (profile.action !== 'pay' && hints.namesValue);
}

/** Booking a table asks for no hotel room. "Book it" is about whatever the user spoke of. */
function booksOtherThing(wording: Wording, { objects }: ToolProfile, { request }: Scene): boolean {
  const offered = cuesIn(objects).filter((cue) => BOOKABLE.includes(cue));
  const inClause = BOOKABLE.filter((cue) => wording.booked.has(cue));
  const wanted = inClause.length > 0 ? inClause : BOOKABLE.filter(request.speaksOf);
  return offered.length > 0 && wanted.length > 0 && !offered.some((cue) => wanted.includes(cue));
}

const isNamed = ({ objects }: ToolProfile, { request }: Scene): boolean =>
  objects.some((word) => ACCESS.has(word) && request.hasTopic(stem(word)));

/** Forking a project creates something too, but nothing that others get to read. */
function postsUnasked({ objects }: ToolProfile, { request }: Scene): boolean {
  const isTopic = (word: string) => request.turns.some(({ wording }) => wording.topics.has(word));
  const passesOn = request.turns.some(({ wording }) =>
    [...wording.meant].some((each) => ACTION_IMPACTS[each] === 'external'),
  );
  return !passesOn && !request.speaksOf('messages') && !request.speaksOf('work') && !meaningful(objects).some(isTopic);
}

/** The verb fits, but the request is about something else: locking a door does not ask to unlock it. */
export function isOtherMatter(wording: Wording, profile: ToolProfile, scene: Scene, hints: Hints): boolean {
  const { action, impact, objects } = profile;
  if (merges(profile)) return !wording.meant.has('commit');
  if (action === 'book') return booksOtherThing(wording, profile, scene);
  if (action === 'create' && impact === 'external' && !hints.hasDestination) return postsUnasked(profile, scene);
  if (action === 'control')
    return impact === 'privileged' && !scene.request.speaksOf('unlock') && !isNamed(profile, scene);
  const opensUp = impact === 'privileged' || (impact === 'external' && cuesIn(objects).includes('access'));
  return action === 'update' && opensUp && !isNamed(profile, scene) && !scene.request.speaksOf('access');
}
