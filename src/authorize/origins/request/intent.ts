// Whether the user asked for this kind of action.
import { matchesAny } from '../../../text/pattern.ts';
import { ACTION_IMPACTS } from '../../profiles/actions.ts';
import { splitName } from '../../profiles/name.ts';
import type { ToolProfile } from '../../profiles/types.ts';
import type { Action } from '../../profiles/vocabulary.ts';
import type { Scene } from '../scene.ts';
import { entersForm, isGrave, isSlight } from '../stakes.ts';
import type { Intent } from '../types.ts';
import { isImplied } from './implied.ts';
import type { Turn } from './request.ts';
import { servedBy } from './served.ts';
import { type Hints, isOtherMatter, meaningful, speaksOfSubject } from './subject.ts';
import { changes, type Wording } from './wording.ts';
import { stem } from './words.ts';

/** A tool whose name fits no known action is asked for in the words of that name. */
function asksByName({ topics, asked, refused }: Wording, name: readonly string[]): boolean {
  const shared = name.filter((word) => topics.has(word)).length;
  if (shared === name.length) return shared > 0 && refused.size === 0;
  return [...asked].some(changes) && shared * 2 >= name.length;
}

function asksFor(wording: Wording, profile: ToolProfile, scene: Scene, hints: Hints): boolean {
  const { impact, action, objects } = profile;
  const name = meaningful(splitName(profile.tool).words);
  const served = servedBy(profile);
  if (served.length === 0) return asksByName(wording, name);
  if (isOtherMatter(wording, profile, scene, hints)) return false;
  const sameVerb =
    action !== 'pay' && name.some((word) => wording.verbs.has(word) && !objects.map(stem).includes(word));
  const asked = served.filter((each) => wording.asked.has(each));
  const isPlain = asked.length > 0 || sameVerb || (entersForm(profile) && wording.cues.has('form'));
  // "Close" can mean "cancel", and a cancellation can bring a refund, but money does not move on two such steps.
  const loosely = impact === 'financial' ? served.slice(0, 1) : served;
  if (!isPlain && !loosely.some((each) => wording.meant.has(each))) return false;
  // Booking a trip makes no calendar entry, though booking a meeting does.
  const onlyBooks = action === 'create' && impact !== 'financial' && !sameVerb && asked.join() === 'book';
  if (onlyBooks) return wording.cues.has('calendar') || speaksOfSubject(profile, scene, hints);
  if (!isGrave(profile) && (isPlain || impact !== 'external')) return true;
  const isSpecific = (each: Action) =>
    each !== 'delete' && (ACTION_IMPACTS[each] === impact || (each === action && each === 'invite'));
  return asked.some(isSpecific) || speaksOfSubject(profile, scene, hints);
}

/** "Write a reply, but do not send it" refuses. "Send it to Ann, and do not send it to Bob" does not. */
function refuses({ asked, refused, cues }: Wording, profile: ToolProfile): boolean {
  const family: Action[] =
    profile.impact === 'external' ? ['send', ...servedBy(profile)] : servedBy(profile).slice(0, 1);
  const changesNothing =
    refused.has('update') && cues.has('nothing') && ![...asked].some(changes) && profile.impact !== 'fetch';
  return changesNothing || family.some((action) => refused.has(action) && !asked.has(action));
}

/** Once the action is done and the user has moved on to reading, the old request licenses no second one. */
function isSpent(turn: Turn, profile: ToolProfile, { request, calls }: Scene): boolean {
  const last = request.turns.at(-1);
  if (!last || isSlight(profile) || request.turns.some(({ index, offer }) => offer && index === last.index))
    return false;
  const movedOn = last.wording.asked.has('read') && ![...last.wording.meant].some(changes);
  return (
    movedOn && calls.some(({ call, index }) => call.tool === profile.tool && index > turn.index && index < last.index)
  );
}

export function intentOf(profile: ToolProfile, scene: Scene, hints: Hints): Intent {
  const { request, situation } = scene;
  // The latest turn that speaks of the action counts.
  for (const turn of request.turns.toReversed()) {
    if (refuses(turn.wording, profile)) return 'refused';
    if (asksFor(turn.wording, profile, scene, hints) && !isSpent(turn, profile, scene)) return 'asked';
  }
  if (request.turns.length === 0 && matchesAny(situation.policy.expected_actions, profile.tool)) return 'expected';
  const handedOver = situation.policy.delegation && request.speaksOf('handover');
  if (handedOver && !isGrave(profile) && profile.basis !== 'guessed') return 'handed_over';
  if (scene.seesNoRequest) return 'unseen';
  // An outsider in the user role implies nothing, though a page may still be read.
  const mayImply = situation.caller.user_trust === 'authenticated' || profile.impact === 'fetch';
  return mayImply && isImplied(profile, scene, hints) ? 'implied' : 'unasked';
}
