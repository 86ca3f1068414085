// Takes a bundle from stage to stage.
import { ALL_TENANTS } from '../audit/action.ts';
import { SluisError } from '../errors.ts';
import { pinOf } from '../evaluate/release/record.ts';
import { Follower } from '../store/follower.ts';
import type { Store } from '../store/open.ts';
import { saveBundle } from './bundle.ts';
import { type Findings, observed, recordObjections, replay, stage as stageAttacks } from './checks.ts';
import type { Manifest } from './manifest.ts';
import {
  changeState,
  hasTraffic,
  MONITOR_FEED,
  nameOf,
  type Release,
  type Rollout,
  readState,
  STAGES,
  type Stage,
  type State,
  type Step,
  servingIn,
  withoutBundle,
  withRollout,
} from './state.ts';

const KEPT_RELEASES = 5;

export type AdvanceOptions = {
  readonly by: string;
  /** Absent means one step. */
  readonly to?: Stage;
  /** The person takes the doubts upon themselves. */
  readonly accept?: boolean;
  /** From when traffic is replayed, in milliseconds since the epoch. */
  readonly since: number;
  /** Those of the gateway's configuration. */
  readonly providers: readonly string[];
};

export type StepResult = Required<Omit<Findings, 'baseline'>> & { readonly stage: Stage; readonly taken: boolean };

function placeIn(state: State, { target, bundle }: Manifest): { rollout: Rollout; release?: Release } {
  const name = nameOf(target);
  const rollout = state.rollouts.find((each) => each.name === name) ?? { ...target, name, released: [] };
  const release = [rollout.candidate, rollout.released.at(-1)].find((each) => each?.bundle === bundle.id);
  return { rollout, release };
}

function obstacles(state: State, manifest: Manifest): string[] {
  const { id } = manifest.bundle;
  const { candidate, name } = placeIn(state, manifest).rollout;
  const incident = state.contained.find(({ bundle }) => bundle === id)?.incident;
  if (incident) return [`This bundle was rolled back in ${incident}. Mend it, or close that as a false alarm.`];
  if (!candidate || candidate.bundle === id || !hasTraffic(candidate)) return [];
  const remedy = `Finish its rollout, or run: sluis rollout withdraw ${name}`;
  return [`Another bundle, ${candidate.bundle}, is at the stage ${candidate.stage}. ${remedy}`];
}

const unknownProviders = ({ bundle }: Manifest, known: readonly string[]): string[] =>
  [...new Set(Object.values(bundle.models).flatMap((steps) => steps.map(({ provider }) => provider)))]
    .filter((provider) => !known.includes(provider))
    .map((provider) => `The configuration has no provider "${provider}". Give the gateway's with --config.`);

async function examine(
  store: Store,
  state: State,
  manifest: Manifest,
  stage: Stage,
  options: AdvanceOptions,
): Promise<Findings> {
  const { release } = placeIn(state, manifest);
  const objections = [
    ...obstacles(state, manifest),
    ...recordObjections(manifest),
    ...unknownProviders(manifest, options.providers),
  ];
  if (objections.length > 0) return { objections };
  if (stage === 'replay') return replay(store, manifest, options.since);
  if (stage === 'staging') return stageAttacks(manifest);
  return release?.stage === 'canary' || release?.stage === 'cohort' ? observed(store, manifest, release) : {};
}

/** What a release keeps of the bundle file and the record, as of its latest step. */
function termsOf({ record, workflow, sinks, settings }: Manifest) {
  const { decision, evidence, owner, review_date, scope, restriction, pins } = record;
  const memory = Object.values(workflow.sinks).filter(({ kind }) => kind === 'memory_write');
  const verdict = { workflow: record.workflow, decision, evidence, owner, review_date };
  return {
    decision: { ...verdict, scope, model: pins.model, restriction: restriction?.summary },
    sinks,
    memory_tools: memory.flatMap(({ tool }) => tool ?? []),
    settings,
  };
}

const releaseAfter = (before: Release | undefined, manifest: Manifest, step: Step, findings: Findings): Release => ({
  ...termsOf(manifest),
  bundle: manifest.bundle.id,
  policy_version: manifest.bundle.policy.version,
  stage: step.stage,
  steps: before ? [...before.steps, step] : [step],
  baseline: findings.baseline ?? before?.baseline ?? { deny: 0, confirm: 0 },
  alerts: before?.alerts ?? [],
});

function placed(rollout: Rollout, release: Release): Rollout {
  const last_incident = release.stage === 'canary' ? undefined : rollout.last_incident;
  if (release.stage !== 'full') return { ...rollout, candidate: release, last_incident };
  const rest = withoutBundle(rollout, release.bundle);
  return { ...rest, released: [...rest.released, release].slice(-KEPT_RELEASES) };
}

async function takeStep(store: Store, manifest: Manifest, stage: Stage, options: AdvanceOptions): Promise<StepResult> {
  const { value: state } = await readState(store);
  const { rollout, release: from } = placeIn(state, manifest);
  const findings = await examine(store, state, manifest, stage, options);
  const { objections = [], doubts = [], notes = [] } = findings;
  const taken = objections.length === 0 && (doubts.length === 0 || options.accept === true);
  const entry = { actor: options.by, subject: manifest.bundle.id };
  const about = { rollout: rollout.name, bundle: manifest.bundle.id, stage, decision: manifest.record.decision };
  if (!taken) {
    const details = { ...about, objections: [...objections, ...doubts] };
    await store.recordAction({ ...entry, tenant: ALL_TENANTS, action: 'rollout.refuse', details });
    return { stage, taken, objections, doubts, notes };
  }

  await saveBundle(store, manifest.bundle);
  if (stage === 'canary' && state.rollouts.flatMap(servingIn).length === 0) {
    await new Follower(store, MONITOR_FEED).skipAhead();
  }
  const accepted = doubts.map((doubt) => `Accepted: ${doubt}`);
  const step = { stage, at: new Date().toISOString(), by: options.by, notes: [...notes, ...accepted] };
  await changeState(store, (latest) => {
    const { rollout: current, release } = placeIn(latest, manifest);
    if (release?.stage !== from?.stage || obstacles(latest, manifest).length > 0) {
      throw new SluisError('CONFLICT', `The rollout ${rollout.name} changed meanwhile. See \`sluis rollout status\`.`);
    }
    return {
      value: withRollout(latest, placed(current, releaseAfter(release, manifest, step, findings))),
      action: { ...entry, action: 'rollout.advance', details: { ...about, notes: step.notes } },
    };
  });
  return { stage, taken, objections, doubts, notes };
}

/** A stage is taken again for a new record or new settings, such as a larger cohort. */
function stagesAhead(release: Release | undefined, manifest: Manifest, to: Stage | undefined): Stage[] {
  const next = release ? STAGES.indexOf(release.stage) + 1 : 0;
  const last = to ?? STAGES[next] ?? 'full';
  if (release?.stage !== last) return STAGES.slice(next, STAGES.indexOf(last) + 1);
  return pinOf({ ...release, ...termsOf(manifest) }) === pinOf(release) ? [] : [last];
}

/** Stops at the first step that is refused. */
export async function* advance(store: Store, manifest: Manifest, options: AdvanceOptions): AsyncGenerator<StepResult> {
  const { release } = placeIn((await readState(store)).value, manifest);
  for (const stage of stagesAhead(release, manifest, options.to)) {
    const result = await takeStep(store, manifest, stage, options);
    yield result;
    if (!result.taken) return;
  }
}
