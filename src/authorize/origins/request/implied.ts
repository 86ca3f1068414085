// The steps that a request needs, though it does not name them.
import { type ContextItem, isFlagged, isUntrusted, memoized } from '../../../conversation/items.ts';
import { splitName } from '../../profiles/name.ts';
import type { ToolProfile } from '../../profiles/types.ts';
import type { Scene } from '../scene.ts';
import { isSlight, retrieves } from '../stakes.ts';
import { returnsOf } from '../trace/sightings.ts';
import { servedBy } from './served.ts';
import { type Hints, meaningful, speaksOfSubject } from './subject.ts';
import { readOrders, type Wording } from './wording.ts';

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

export function isImplied(profile: ToolProfile, scene: Scene, hints: Hints): boolean {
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
