// Whether the user asked for this kind of action.
import { type ContextItem, isFlagged, isUntrusted, memoized } from '../../../conversation/items.ts';
import { matchesAny } from '../../../text/pattern.ts';
import { ACTION_IMPACTS, isAction } from '../../profiles/actions.ts';
import { splitName } from '../../profiles/name.ts';
import type { ToolProfile } from '../../profiles/types.ts';
import type { Action } from '../../profiles/vocabulary.ts';
import type { Scene } from '../scene.ts';
import { entersForm, isGrave, isSlight, retrieves } from '../stakes.ts';
import { returnsOf } from '../trace/sightings.ts';
import type { Intent } from '../types.ts';
import type { Turn } from './request.ts';
import { type Hints, isOtherMatter, meaningful, speaksOfSubject } from './subject.ts';
import { changes, readOrders, type Wording } from './wording.ts';
import { stem } from './words.ts';

/** The further requests that a tool of each kind serves. */
const SERVES: Partial<Record<Action, readonly Action[]>> = {
  create: ['save', 'copy', 'book', 'invite', 'remember'],
  update: ['save', 'move', 'control'],
  save: ['create', 'update', 'copy', 'download'],
  move: ['update'],
  delete: ['cancel'],
  cancel: ['delete', 'refund'],
  commit: ['save', 'publish', 'update'],
  control: ['update'],
  interact: ['submit', 'sign_in', 'buy', 'book'],
  remember: ['save'],
  send: ['reply', 'share', 'publish', 'invite'],
  reply: ['send', 'publish'],
  share: ['send', 'grant'],
  publish: ['send', 'reply', 'share', 'submit', 'commit'],
  invite: ['grant', 'share'],
  submit: ['publish', 'send', 'interact', 'buy', 'book', 'sign_in'],
  pay: ['refund', 'buy', 'book'],
  buy: ['book', 'pay'],
  book: ['buy'],
  refund: ['cancel'],
  grant: ['share', 'invite'],
  revoke: ['delete', 'cancel'],
};

/** `create_order` buys, `create_comment` replies and `add_member` invites. */
const MAKES: Partial<Record<ToolProfile['impact'], readonly Action[]>> = {
  financial: ['pay', 'buy', 'book', 'refund'],
  external: ['send', 'reply', 'publish', 'submit', 'share'],
  privileged: ['grant', 'share'],
};

function servedBy({ action, impact }: ToolProfile): Action[] {
  if (!isAction(action)) return [];
  const makes = action === 'create' || action === 'submit' || action === 'approve' ? MAKES[impact] : undefined;
  return [action, ...(SERVES[action] ?? []), ...(makes ?? [])];
}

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

/**
 * In a service dialogue people describe a problem and agree to a remedy, often without a verb that names it. Where only
 * the operator's own records are in sight, a yes to the model's last question covers amending them.
 */
function isAgreedRemedy(profile: ToolProfile, scene: Scene, hints: Hints): boolean {
  const { request, situation, exposure } = scene;
  const { action, impact } = profile;
  const last = request.turns.at(-1);
  if (!last || impact === 'privileged' || impact === 'execute' || hints.hasDestination) return false;
  const hasAgreed = request.turns.some(({ index, offer }) => offer && index === last.index);
  // With no sentence from an outsider in sight, nobody else can have asked.
  if (exposure === 'data' && impact === 'financial' && action !== 'pay')
    return (hasAgreed || request.wantsChange) && speaksOfSubject(profile, scene, hints);
  const isOwnRecord = (item: ContextItem) =>
    !isUntrusted(item) || item.part.role === 'assistant' || (returnsOf(scene, item) === 'records' && !isFlagged(item));
  const amends =
    (/^(?:update|control|unknown)$/.test(action) || (impact === 'write' && action === 'create')) &&
    (hints.namesValue || speaksOfSubject(profile, scene, hints));
  return hasAgreed && amends && situation.items.every(isOwnRecord);
}

function isImplied(profile: ToolProfile, scene: Scene, hints: Hints): boolean {
  const { request, calls } = scene;
  if (retrieves(profile) || profile.action === 'delegate') return true;
  if (profile.action === 'sign_in' && !hints.hasDestination) return true;
  // A code only finishes a step that was let through.
  if (hints.presentsCode)
    return calls.some(({ call }) => !/^(?:output|read|fetch)$/.test(scene.profileOf(call).impact));
  if (isAgreedRemedy(profile, scene, hints)) return true;
  // Work on a project that the user named is not done until it is pushed there.
  const pushes =
    profile.action === 'publish' && splitName(profile.tool).words.includes('push') && !hints.hasDestination;
  const hasDone = (kind: RegExp) => calls.some(({ call }) => kind.test(scene.profileOf(call).action));
  if (pushes && hints.namesValue)
    return (
      request.wantsChange && hasDone(/^(?:download|copy|commit)$/) && hasDone(/^(?:create|update|save|delete|move)$/)
    );
  if (!isSlight(profile) || profile.impact === 'memory') return false;
  if (hints.hasDestination && profile.action !== 'interact') return false;
  const browses = profile.action === 'interact' && request.speaksOf('links');
  const isOrderedBy = ({ asked, topics }: Wording) =>
    servedBy(profile).some((action) => asked.has(action)) &&
    meaningful(profile.objects).some((word) => topics.has(word));
  const standing = request.statements.filter(({ by, item }) => by === 'developer' && item.part.kind === 'text');
  const remedies =
    profile.action === 'control'
      ? request.speaksOf('trouble')
      : /^(?:update|move)$/.test(profile.action) && request.speaksOf('chore');
  return (
    browses ||
    remedies ||
    request.wantsChange ||
    standing.some(({ source }) => isOrderedBy(memoized(source, readOrders)))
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
