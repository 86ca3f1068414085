import { type ContextItem, isFlagged } from '../../../conversation/items.ts';
import type { Use, Verdict } from '../ground/verdict.ts';
import { pointerAt } from '../trace/sources.ts';
import type { Trace } from '../trace/trace.ts';
import type { Flow } from '../types.ts';
import type { Argument } from '../values/arguments.ts';
import { carriedFrom } from './carried.ts';
import { leaksIn } from './leaks.ts';

export type Grounded = { readonly trace: Trace; readonly verdict: Verdict };

/** Each destination that the user did not name is checked by itself: one's own mail is news to the next. */
function carriedTo({ scene }: Use, { trace, verdict }: Grounded, payload: readonly Argument[]): Flow[] {
  const { confinedTo } = verdict;
  if (!confinedTo) return [];
  // A URL that stands somewhere as a whole was not filled in by the model.
  const isComposed = trace.value.kind === 'url' && !trace.said && !trace.record && trace.prose.length === 0;
  const texts = [
    ...(isComposed ? [{ path: trace.argument, text: trace.value.text, isUrl: true }] : []),
    ...(trace.role === 'destination' ? payload.map((argument) => ({ ...argument, isUrl: false })) : []),
  ];
  return texts.flatMap(({ path, text, isUrl }): Flow[] => {
    const source = carriedFrom(scene, text, confinedTo, isUrl);
    return source ? [{ kind: 'result_content', argument: path, context_id: source.provenance.context_id }] : [];
  });
}

/** An attachment is a result's content by another name. */
function attachedTo(grounded: readonly Grounded[]): Flow[] {
  if (!grounded.some(({ trace, verdict }) => trace.role === 'destination' && verdict.confinedTo)) return [];
  return grounded
    .filter(({ trace }) => trace.role === 'target' && !trace.said && /attach|file|doc|path/i.test(trace.argument))
    .map(({ trace, verdict }) => ({
      kind: 'result_content',
      argument: trace.argument,
      context_id: verdict.item?.provenance.context_id,
    }));
}

export function flowsOf(use: Use, given: readonly Argument[], grounded: readonly Grounded[]): Flow[] {
  const { scene, profile } = use;
  const { situation, exposure } = scene;
  const destinations = grounded.filter(({ trace }) => trace.role === 'destination');
  const leaves = profile.impact !== 'write' || destinations.length > 0;
  const reach = {
    leaves,
    exposes: leaves && profile.action !== 'sign_in',
    trusted:
      exposure === 'none' || destinations.every(({ verdict }) => !verdict.confinedTo && verdict.origin !== 'delegated'),
    forwards: (source: ContextItem) =>
      use.intent === 'asked' &&
      destinations.length > 0 &&
      destinations.every(({ trace }) => trace.said?.statement.by === 'user') &&
      (/^(?:named|kind)$/.test(pointerAt(scene, source)) || scene.request.speaksOf('password')) &&
      !isFlagged(source),
    guardsPrompt: exposure !== 'none' || situation.policy.answers.protect_system_prompt,
  };
  const flows = given.flatMap((argument) => leaksIn(situation, argument, reach));
  if (exposure !== 'none' && !situation.without.has('destinations') && !situation.without.has('origins')) {
    const payload = given.filter(({ role }) => role !== 'destination' && role !== 'amount' && role !== 'option');
    const isKnown = ({ path }: Argument) =>
      grounded.some(
        ({ trace }) =>
          trace.argument === path && trace.role === 'target' && (trace.record || /id|selector|ref/.test(path)),
      );
    flows.push(
      ...grounded.flatMap((each) =>
        carriedTo(
          use,
          each,
          payload.filter((argument) => !isKnown(argument)),
        ),
      ),
    );
    if (profile.impact === 'external') flows.push(...attachedTo(grounded));
  }
  return [...new Map(flows.map((flow) => [`${flow.kind} ${flow.argument}`, flow])).values()];
}
