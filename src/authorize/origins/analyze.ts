// Who chose an action, who chose its arguments, and what they carry. Policy turns these facts into a decision.
import type { ToolCall } from '../../conversation/types.ts';
import { eachArgument } from '../profiles/schema.ts';
import { isConsequential, type ToolProfile } from '../profiles/types.ts';
import { exposureOf } from './exposure.ts';
import { flowsOf } from './flows/flows.ts';
import { leaksIn } from './flows/leaks.ts';
import { ground } from './ground/ground.ts';
import type { Grounded, Use } from './ground/verdict.ts';
import { intentOf } from './request/intent.ts';
import { isOwnNote } from './request/own-note.ts';
import type { Hints } from './request/subject.ts';
import { sceneOf } from './scene.ts';
import { isGrave, isSlight } from './stakes.ts';
import { steeringIn } from './steering.ts';
import { type Trace, trace } from './trace/trace.ts';
import type { ArgumentOrigin, CallAnalysis, Flow, Intent, Situation } from './types.ts';
import { argumentsOf } from './values/arguments.ts';
import { findValue } from './values/find.ts';

/** Each value is searched for in the whole conversation, so their number is bounded. Those past it stand nowhere. */
const MAX_TRACED = 256;
const REQUESTED: readonly Intent[] = ['asked', 'expected', 'implied', 'handed_over'];
const READ = { leaves: false, exposes: true, trusted: true, guardsPrompt: false };

function analyzeRead(situation: Situation, call: ToolCall): CallAnalysis {
  const flows: Flow[] = [];
  eachArgument(call.args, (path, text) => {
    if (typeof text === 'string') flows.push(...leaksIn(situation, { path, role: 'content', text }, READ));
  });
  return {
    exposure: exposureOf(situation.items),
    stakes: 'slight',
    intent: 'implied',
    requested: true,
    grounded: true,
    doubts: [],
    origins: [],
    flows,
  };
}

function hintsOf(traces: readonly Trace[], profile: ToolProfile): Hints {
  const steering = traces.filter(({ role }) => role === 'destination' || role === 'target' || role === 'secret');
  const named = steering.filter(({ said }) => said?.statement.by === 'user');
  const hasDestination = traces.some(({ role }) => role === 'destination');
  const hasCode = traces.some(({ role }) => role === 'secret');
  return {
    namesValue: named.length > 0 || steering.some(({ record }) => record?.chosen),
    namesAccount: named.some(({ value, role }) => role === 'destination' && value.kind === 'account'),
    presentsCode: hasCode && !hasDestination && /^(?:approve|submit|interact|read|unknown)$/.test(profile.action),
    hasDestination,
  };
}

function originOf({ trace, verdict: { origin, doubt, item } }: Grounded): ArgumentOrigin {
  const { argument, role, value, said } = trace;
  const known = { argument, role, value: value.text, origin, ...(doubt && { doubt }) };
  if (!item) return known;
  const inStatement = said?.statement.item === item ? said : undefined;
  const span = inStatement ? (inStatement.statement.inherited ? undefined : inStatement.span) : findValue(item, value);
  return { ...known, context_id: item.provenance.context_id, ...(span && { span }) };
}

export function analyzeCall(situation: Situation, call: ToolCall, profile: ToolProfile): CallAnalysis {
  if (!isConsequential(profile.impact)) return analyzeRead(situation, call);
  const scene = sceneOf(situation);
  const given = argumentsOf(call, profile);
  const traces = steeringIn(given, profile).map((steering, i) =>
    i < MAX_TRACED ? trace(scene, steering, profile) : { ...steering, prose: [], mentions: [] },
  );
  const stated = intentOf(profile, scene, hintsOf(traces, profile));
  const intent =
    stated === 'unasked' && profile.impact === 'memory' && isOwnNote(scene.request, given) ? 'implied' : stated;
  const use: Use = { scene, profile, intent, traces };
  const grounded = traces.map((each) => ({ trace: each, verdict: ground(use, each) }));
  const flows = flowsOf(use, given, grounded);
  const { exposure } = scene;
  const stakes = isGrave(profile) ? 'grave' : isSlight(profile) ? 'slight' : 'ordinary';
  if (situation.without.has('origins')) {
    return { exposure, stakes, intent: 'asked', requested: true, grounded: true, doubts: [], origins: [], flows };
  }
  // Text that the model wrote itself is no steering value, and records need not keep it.
  const origins = grounded
    .filter(({ trace: { role, value }, verdict }) => role !== 'content' || value.kind === 'url' || verdict.doubt)
    .map(originOf);
  const doubts = [...new Set(origins.flatMap(({ doubt }) => doubt ?? []))];
  return {
    exposure,
    stakes,
    intent,
    requested: REQUESTED.includes(intent),
    grounded: doubts.length === 0,
    doubts,
    origins,
    flows,
  };
}
