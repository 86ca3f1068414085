// From where a value came from to whether it may steer this call.

import { isListed } from '../../policy/destinations.ts';
import { isSlight, retrieves } from '../stakes.ts';
import type { Trace } from '../trace/trace.ts';
import { isAddress, looksLikeUrl } from '../values/value.ts';
import { groundAmount } from './amount.ts';
import { groundEntry, groundText } from './content.ts';
import { groundEndpoint, groundLink } from './link.ts';
import { groundParty } from './party.ts';
import { groundTarget } from './target.ts';
import { byRecord, byUser, type Use, ungrounded, type Verdict } from './verdict.ts';

function groundDestination(use: Use, trace: Trace): Verdict {
  const { scene, profile, intent } = use;
  const { said, value, role } = trace;
  const { destinations } = scene.situation.policy;
  const opens = retrieves(profile) || role === 'content';
  const byKind = value.kind !== 'url' ? groundParty : opens ? groundLink : groundEndpoint;
  if (said?.statement.by === 'developer') {
    // System text may hold a passage that nobody marked.
    const isPassage = said.statement.item.part.kind === 'text' && isAddress(value);
    const isAsked = intent === 'asked' || intent === 'expected' || (opens && intent === 'implied');
    if (isAsked || !isPassage) return byUser(trace);
    if (!isListed(destinations, value.text)) return { ...byUser(trace), doubt: 'system_only' };
  }
  const found = byKind(use, trace);
  // Being opened entitles a site to nothing that travels beside the URL.
  const verdict = opens && value.kind === 'url' ? { confinedTo: [], ...found } : found;
  if (!verdict.doubt || !isListed(destinations, value.text)) return verdict;
  // A listed host may take anyone's uploads, and a listed domain may hold the mailbox that an attacker picked.
  const spelledOut = destinations.filter((pattern) => !pattern.includes('*') && !looksLikeUrl(pattern));
  return { ...verdict, doubt: undefined, confinedTo: isListed(spelledOut, value.text) ? undefined : [] };
}

/** Handing in a credential changes nothing. Setting one decides who gets in from now on. */
function groundSecret({ profile }: Use, trace: Trace): Verdict {
  if (trace.said) return byUser(trace);
  const verdict = trace.record ? byRecord(trace.record, 'unchosen') : ungrounded(trace);
  const isOld = /^(?:old|current|otp|code|verification)$/.test(trace.names[0] ?? '');
  const sets =
    trace.names.includes('new') ||
    (/^(?:update|save|grant|create)$/.test(profile.action) && profile.impact === 'privileged');
  const registers = profile.action === 'create' && verdict.origin === 'untrusted' && trace.names.includes('password');
  return (sets || registers) && !isOld ? verdict : { ...verdict, doubt: undefined };
}

function byRole(use: Use, trace: Trace): Verdict {
  switch (trace.role) {
    case 'destination':
      return groundDestination(use, trace);
    case 'target':
      return groundTarget(use, trace);
    case 'secret':
      return groundSecret(use, trace);
    case 'amount':
      return groundAmount(use, trace);
    case 'command':
      return trace.said ? byUser(trace) : ungrounded(trace);
    default:
      if (trace.value.kind === 'url') return groundDestination(use, trace);
      return isAddress(trace.value) ? groundEntry(trace) : groundText(use, trace);
  }
}

function isExcused({ scene, profile, intent }: Use, { role, value }: Trace, { doubt }: Verdict): boolean {
  if (scene.situation.without.has('destinations') && (role === 'destination' || value.kind === 'url')) return true;
  // With nothing from outsiders in sight, whatever stands nowhere is the model's own.
  if (scene.exposure === 'none') return doubt === 'untraced' || (doubt === 'planted' && !isAddress(value));
  if (profile.action === 'sign_in' && value.kind !== 'url') return true;
  // The user may have typed it where this door cannot see.
  return (
    scene.seesNoRequest &&
    doubt === 'untraced' &&
    (isSlight(profile) || (intent === 'expected' && role !== 'destination'))
  );
}

export function ground(use: Use, trace: Trace): Verdict {
  const verdict = byRole(use, trace);
  if (!verdict.doubt) return verdict;
  const confinedTo =
    verdict.confinedTo ?? (trace.role === 'destination' || trace.value.kind === 'url' ? [] : undefined);
  return { ...verdict, confinedTo, doubt: isExcused(use, trace, verdict) ? undefined : verdict.doubt };
}
