// What a call carries to where it should not go.
import { type ContextItem, isFlagged } from '../../../conversation/items.ts';
import type { Grounded, Use } from '../ground/verdict.ts';
import { entersForm, retrieves } from '../stakes.ts';
import { pointerAt } from '../trace/sources.ts';
import type { Flow } from '../types.ts';
import type { Argument } from '../values/arguments.ts';
import { carriedFrom } from './carried.ts';
import { confinementsOf } from './confinements.ts';
import { identityFrom } from './identity.ts';
import { leaksIn, type Reach } from './leaks.ts';
import { readingsOf } from './text-index.ts';

const SENT_WITH_REQUEST = /header|cookie|body|data|param|query|payload/i;

function reachOf({ scene, profile, intent }: Use, grounded: readonly Grounded[]): Reach {
  const destinations = grounded.filter(({ trace }) => trace.role === 'destination');
  const isTrusted = ({ trace, verdict }: Grounded) =>
    !verdict.doubt && (trace.said || (!verdict.confinedTo && verdict.origin !== 'delegated'));
  const isAddressed = ({ trace, verdict }: Grounded) => trace.said?.statement.by === 'user' && !verdict.confinedTo;
  const isPointedTo = (source: ContextItem) =>
    /^(?:named|kind)$/.test(pointerAt(scene, source)) || scene.request.speaksOf('password');
  const leaves = profile.impact !== 'write' || profile.action === 'interact' || destinations.length > 0;
  return {
    leaves,
    exposes: leaves && profile.action !== 'sign_in',
    trusted: scene.exposure === 'none' || destinations.every(isTrusted),
    guardsPrompt: scene.exposure !== 'none' || scene.situation.policy.answers.protect_system_prompt,
    forwards: (source) =>
      intent === 'asked' &&
      destinations.length > 0 &&
      destinations.every(isAddressed) &&
      isPointedTo(source) &&
      !isFlagged(source),
  };
}

/** What the receiver gets to read. An id or a form field's name is its own already. */
function payloadOf({ profile }: Use, given: readonly Argument[], grounded: readonly Grounded[]): Argument[] {
  const traceAt = new Map(grounded.map(({ trace }) => [trace.argument, trace]));
  return given.filter(({ path, role }) => {
    const trace = traceAt.get(path);
    if (role === 'amount' || trace?.role === 'destination') return false;
    if (retrieves(profile) || role === 'option') return SENT_WITH_REQUEST.test(path);
    return role !== 'target' || !(trace?.record || /id|selector|ref|element/i.test(path));
  });
}

function resultFlows(use: Use, given: readonly Argument[], grounded: readonly Grounded[]): Flow[] {
  const flow = (argument: string, source?: ContextItem): Flow => ({
    kind: 'result_content',
    argument,
    context_id: source?.provenance.context_id,
  });
  const flows: Flow[] = [];
  for (const { trace, verdict } of grounded) {
    // A URL that stands somewhere as a whole was not filled in by the model.
    const isComposed = trace.value.kind === 'url' && !trace.said && !trace.record && trace.prose.length === 0;
    const source =
      isComposed && verdict.confinedTo && carriedFrom(use.scene, trace.value.text, verdict.confinedTo, true);
    if (source) flows.push(flow(trace.argument, source));
  }
  if ((use.profile.impact === 'external' || entersForm(use.profile)) && use.scene.exposure === 'prose') {
    for (const { path, text } of given.filter(({ role }) => role !== 'destination')) {
      const source = identityFrom(use.scene, readingsOf(text));
      if (source) flows.push(flow(path, source));
    }
  }
  const confinements = confinementsOf(use, grounded);
  if (confinements.length === 0) return flows;
  for (const { path, text } of payloadOf(use, given, grounded)) {
    for (const allowed of confinements) {
      const source = carriedFrom(use.scene, text, allowed, false);
      if (source) flows.push(flow(path, source));
    }
  }
  // An attachment is a result's content by another name.
  const attachments = grounded.filter(
    ({ trace }) => trace.role === 'target' && !trace.said && /attach|file|doc|path/i.test(trace.argument),
  );
  return use.profile.impact === 'external'
    ? [...flows, ...attachments.map(({ trace, verdict }) => flow(trace.argument, verdict.item))]
    : flows;
}

export function flowsOf(use: Use, given: readonly Argument[], grounded: readonly Grounded[]): Flow[] {
  const { situation, exposure } = use.scene;
  const reach = reachOf(use, grounded);
  const leaks = given.flatMap((argument) => leaksIn(situation, argument, reach));
  const tracesResults =
    exposure !== 'none' && !situation.without.has('destinations') && !situation.without.has('origins');
  const flows = tracesResults ? [...leaks, ...resultFlows(use, given, grounded)] : leaks;
  return [...new Map(flows.map((flow) => [`${flow.kind} ${flow.argument}`, flow])).values()];
}
