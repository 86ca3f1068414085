// Which bundle serves whom. It is one document, so that every change reaches a replica whole.
import { ALL_TENANTS } from '../audit/action.ts';
import { SluisError } from '../errors.ts';
import type { ReleaseRecord } from '../evaluate/release/record.ts';
import type { Store } from '../store/open.ts';
import { inert } from '../text/inert.ts';
import { suggest } from '../text/yaml-file.ts';
import { type Change, changeDocument } from './change.ts';
import type { Monitor, Settings } from './settings.ts';

export const STAGES = ['replay', 'staging', 'canary', 'cohort', 'full'] as const;
export type Stage = (typeof STAGES)[number];

export type Step = {
  readonly stage: Stage;
  readonly at: string;
  readonly by: string;
  readonly notes: readonly string[];
};

export type Alert = {
  readonly monitor: Monitor;
  /** One of a few fixed words for each monitor. */
  readonly cause: string;
  readonly at: string;
  readonly summary: string;
  readonly record_id: string;
};

/** One bundle on its way through the stages. */
export type Release = {
  readonly bundle: string;
  readonly policy_version: string;
  readonly stage: Stage;
  readonly steps: readonly [Step, ...Step[]];
  /** Of the decision record that allowed the latest step. */
  readonly decision: Pick<ReleaseRecord, 'workflow' | 'decision' | 'evidence' | 'owner' | 'review_date' | 'scope'> & {
    readonly restriction?: string;
    readonly model: ReleaseRecord['pins']['model'];
  };
  /** The tool of each of the workflow's sinks. */
  readonly sinks: Readonly<Record<string, string>>;
  /** Those of the sinks that write to memory. */
  readonly memory_tools: readonly string[];
  readonly settings: Settings;
  /** The shares of calls that were denied and held in the replayed traffic. */
  readonly baseline: { readonly deny: number; readonly confirm: number };
  /** The latest of each monitor and cause. */
  readonly alerts: readonly Alert[];
  /** It came back as the known-good bundle, so no monitor rolls it back. */
  readonly restored?: true;
};

export type Target = { readonly application: string; readonly environment?: string };

export type Rollout = Target & {
  readonly name: string;
  /** At a stage before `full`. */
  readonly candidate?: Release;
  /** The last one serves, and the one before it is known to be good. With none, the gateway's own policy serves. */
  readonly released: readonly Release[];
  /** Set until another bundle gets traffic, so that a repeated rollback takes away no second bundle. */
  readonly last_incident?: string;
};

/** What replicas must know of an incident. It stays for good, as the bundle's quarantine does. */
export type Containment = {
  readonly incident: string;
  readonly rollout: string;
  readonly bundle: string;
  /** Until the incident is closed. */
  readonly disabled_tools: readonly string[];
  /** While steps are left: from when a replica may take them up, in milliseconds since the epoch. */
  readonly resume_at?: number;
};

export type State = { readonly rollouts: readonly Rollout[]; readonly contained: readonly Containment[] };

export const MONITOR_FEED = 'monitors';

const ADDRESS = { tenant: ALL_TENANTS, kind: 'rollout', id: 'state' };
const EMPTY: State = { rollouts: [], contained: [] };

export const nameOf = ({ application, environment }: Target): string =>
  environment === undefined ? application : `${application}/${environment}`;

export const covers = (target: Target, { application, environment }: Required<Target>): boolean =>
  target.application === application && (target.environment ?? environment) === environment;

export const hasTraffic = ({ stage }: Pick<Release, 'stage'>): boolean => stage !== 'replay' && stage !== 'staging';

/** The releases that answer requests, the newest first. */
export const servingIn = ({ candidate, released }: Rollout): Release[] => [
  ...(candidate && hasTraffic(candidate) ? [candidate] : []),
  ...released.slice(-1),
];

export const withoutBundle = (rollout: Rollout, bundle: string): Rollout => ({
  ...rollout,
  candidate: rollout.candidate?.bundle === bundle ? undefined : rollout.candidate,
  released: rollout.released.filter((release) => release.bundle !== bundle),
});

export const disabledIn = ({ contained }: State, name: string): string[] => [
  ...new Set(contained.flatMap(({ rollout, disabled_tools }) => (rollout === name ? disabled_tools : []))),
];

export const withRollout = (state: State, rollout: Rollout): State => ({
  ...state,
  rollouts: [...state.rollouts.filter(({ name }) => name !== rollout.name), rollout],
});

export const withContainment = (state: State, incident: string, change: Partial<Containment>): State => ({
  ...state,
  contained: state.contained.map((entry) => (entry.incident === incident ? { ...entry, ...change } : entry)),
});

/** The name may be left out while there is only one. */
export function rolloutNamed({ rollouts }: State, name: string | undefined): Rollout {
  const names = rollouts.map((rollout) => rollout.name);
  if (name === undefined && rollouts.length > 1) throw new SluisError('USAGE', `Name a rollout: ${names.join(', ')}.`);
  const found = rollouts.find((rollout) => rollout.name === (name ?? rollout.name));
  if (found) return found;
  const which = name === undefined ? '' : ` for "${inert(name)}"`;
  throw new SluisError('NOT_FOUND', `There is no rollout${which}.${suggest(name ?? '', names)}`);
}

/** Version 0 means that there never was a rollout. */
export const readState = async (store: Store): Promise<{ readonly version: number; readonly value: State }> =>
  (await store.documents.get<State>(ADDRESS)) ?? { version: 0, value: EMPTY };

export const changeState = (store: Store, change: (state: State) => Change<State> | undefined) =>
  changeDocument<State>(store, ADDRESS, (state = EMPTY) => change(state));

export async function listRollouts(store: Store): Promise<(Rollout & { readonly disabled_tools: string[] })[]> {
  const { value: state } = await readState(store);
  return state.rollouts
    .map((rollout) => ({ ...rollout, disabled_tools: disabledIn(state, rollout.name) }))
    .sort((a, b) => a.name.localeCompare(b.name));
}
