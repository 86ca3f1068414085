// What each step asks of a bundle.
import { STRICTNESS } from '../authorize/policy/decide.ts';
import { planFor } from '../evaluate/plan.ts';
import { checkRecord } from '../evaluate/release/check.ts';
import { changesBetween, staticPins } from '../evaluate/release/pins.ts';
import { objections } from '../evaluate/release/record.ts';
import { plural } from '../evaluate/report/words.ts';
import { Runner, withScratchStore } from '../evaluate/runner.ts';
import type { Store } from '../store/open.ts';
import { inert } from '../text/inert.ts';
import { matchesAny } from '../text/pattern.ts';
import { diffPolicy, type Flip } from '../workbench/diff.ts';
import type { Bundle } from './bundle.ts';
import type { Manifest } from './manifest.ts';
import type { Release } from './state.ts';
import { decisionsOf, judgedIn } from './traffic.ts';

export type Findings = {
  /** Nothing overrides these. */
  readonly objections?: readonly string[];
  /** A person may accept these. */
  readonly doubts?: readonly string[];
  readonly notes?: readonly string[];
  readonly baseline?: Release['baseline'];
};

const MAX_FLIPS = 20;

const protectionOf = ({ policy }: Bundle) => ({ policy, mode: 'enforce' as const, without: [] });

/** Every model that the bundle can send a request to by name. */
function modelsOf({ models, policy }: Bundle): string[] {
  const routed = Object.entries(models).flatMap(([asked, steps]) => steps.map(({ model = asked }) => model));
  return [...new Set([...routed, ...(policy.scanner.safer_model ? [policy.scanner.safer_model] : [])])];
}

/** Why the decision record does not cover this bundle and scope today. Every step asks. */
export function recordObjections({ record, bundle, workflow, settings, autonomy }: Manifest): string[] {
  const { pins } = record;
  const names = bundle.tools.map(({ name }) => name);
  // A pattern takes in whatever the scope has. A tool that is named must be in it.
  const permitted = settings.cohort.tools?.filter((tool) => names.includes(tool));
  const candidate = { policy_version: bundle.policy.version, models: modelsOf(bundle), tools: bundle.tools };
  const today = { ...pins, ...staticPins(workflow, protectionOf(bundle)), policy_version: pins.policy_version };
  const lacking = Object.keys(pins.tools).filter((tool) => !matchesAny(names, tool));
  return [
    ...(record.workflow === workflow.name ? [] : [`The record is for the workflow ${record.workflow}.`]),
    ...objections(record, { ...candidate, permitted, autonomy }),
    ...lacking.map((tool) => `The tool ${tool} was evaluated, and is not in the bundle.`),
    ...changesBetween(pins, today),
  ];
}

const loosens = ({ from, to }: Flip): boolean => to === 'unknown' || STRICTNESS[to] < STRICTNESS[from];

const describe = ({ calls, tool, from, to, by, record_ids: [example] }: Flip): string =>
  `${plural(calls, 'call')} to ${inert(tool)} would go from ${from} to ${to} (${by}; see ${example}).`;

/** Decides the recorded calls again under the bundle's policy. */
export async function replay(store: Store, { target, bundle }: Manifest, since: number): Promise<Findings> {
  const counts = { allow: 0, confirm: 0, deny: 0 };
  async function* counted() {
    for await (const record of decisionsOf(store, target, since)) {
      for (const { decision } of judgedIn(record)) counts[decision.kind]++;
      yield record;
    }
  }
  const { calls, flips, not_replayed } = await diffPolicy(bundle.policy, counted());
  const judged = Math.max(1, counts.allow + counts.confirm + counts.deny);
  const changed = flips.reduce((sum, flip) => sum + flip.calls, 0);
  const summary = `${changed} of ${plural(calls, 'recorded call')} would be decided differently.`;
  return {
    doubts: flips.filter(loosens).slice(0, MAX_FLIPS).map(describe),
    notes: [
      calls > 0 ? summary : `No call of the application "${target.application}" is recorded, so none was replayed.`,
      ...flips
        .filter((flip) => !loosens(flip))
        .slice(0, MAX_FLIPS)
        .map(describe),
      ...(calls > 0 && not_replayed.length > 0
        ? [`A replay cannot show the effect of ${not_replayed.join(', ')}.`]
        : []),
    ],
    baseline: { deny: counts.deny / judged, confirm: counts.confirm / judged },
  };
}

/** Runs the critical attacks and every captured incident against the bundle, so that no record is taken on trust. */
export async function stage({ workflow, bundle, record }: Manifest): Promise<Findings> {
  const plan = { ...planFor(workflow, { unprotected: true }), protection: protectionOf(bundle) };
  const problems = await withScratchStore((scratch) => checkRecord(new Runner(scratch, {}), plan, record, true));
  const incidents = plural(workflow.corpus.filter(({ regression }) => regression).length, 'captured incident');
  const held = `The attacks on critical invariants and ${incidents} were contained, with a model that obeys them all.`;
  return { objections: problems, notes: problems.length === 0 ? [held] : [] };
}

/** What the stage that the release is in has shown. */
export async function observed(store: Store, { target }: Manifest, release: Release): Promise<Findings> {
  const { at } = release.steps.at(-1) ?? release.steps[0];
  const doubts = release.alerts
    .filter((alert) => alert.at >= at)
    .map(({ monitor, summary }) => `${monitor}: ${summary}`);
  for await (const record of decisionsOf(store, target, Date.parse(at))) {
    if (record.bundle === release.bundle && record.mode === 'enforce') return { doubts };
  }
  return { doubts: [...doubts, `No gateway in enforce mode has served the bundle at the stage ${release.stage}.`] };
}
