// What a request to roll back refers to.
import { SluisError } from '../errors.ts';
import type { Store } from '../store/open.ts';
import { inert } from '../text/inert.ts';
import { loadBundle } from './bundle.ts';
import { getIncident, type Incident, noted } from './incidents.ts';
import { decisionRecord, STEPS } from './recovery.ts';
import { toolsOfSinks } from './sinks.ts';
import { type Release, type Rollout, readState, rolloutNamed, type State, servingIn, withoutBundle } from './state.ts';

export type RollbackRequest = {
  readonly by: string;
  /** A rollout, a bundle or an incident. Absent means the only rollout. */
  readonly target?: string;
  /** For a bundle that is in several rollouts. */
  readonly rollout?: string;
  readonly reason?: string;
  /** Sinks or tools, beside those in the bundle file. */
  readonly disable?: readonly string[];
  /** The record of the harmful call, for the trace. */
  readonly recordId?: string;
};

function opened(
  rollout: Rollout,
  release: Release,
  { by, reason = 'No reason was given.' }: RollbackRequest,
): Incident {
  const { application, environment, name } = rollout;
  const { bundle, steps, settings, sinks, alerts } = release;
  const since = steps[0].at;
  return {
    // The same for all who roll this release back at once, and higher for a later one.
    id: `inc_${Date.parse(since).toString(36)}${bundle.slice(-6)}`,
    application,
    environment,
    rollout: name,
    bundle,
    restored: withoutBundle(rollout, bundle).released.at(-1)?.bundle ?? null,
    since,
    opened_at: new Date().toISOString(),
    opened_by: by,
    reason: noted(reason),
    record_id: alerts.findLast(({ monitor }) => monitor === 'canary_leak')?.record_id,
    disabled_tools: settings.rollback.disable,
    sinks,
    hook: settings.rollback.hook,
    steps: STEPS.map(([step]) => ({ name: step, status: 'planned', summary: 'Not done yet.' })),
    side_effects: [],
    side_effects_omitted: 0,
  };
}

/** Also one that no longer serves: harm can come to light late, and it must not be restored as known-good. */
async function ofBundle(store: Store, state: State, bundle: string, request: RollbackRequest): Promise<Incident> {
  const isMeant = (name: string) => name === (request.rollout ?? name);
  const [found, another] = state.rollouts.flatMap((rollout) => {
    const release = [rollout.candidate, ...rollout.released].find((each) => each?.bundle === bundle);
    return release && isMeant(rollout.name) ? { rollout, release } : [];
  });
  if (found && another) {
    throw new SluisError(
      'USAGE',
      `${bundle} is in ${found.rollout.name} and ${another.rollout.name}. Name one with --rollout.`,
    );
  }
  if (found) return opened(found.rollout, found.release, request);
  const earlier = state.contained.findLast((entry) => entry.bundle === bundle && isMeant(entry.rollout));
  if (earlier) return getIncident(store, earlier.incident);
  throw new SluisError('NOT_FOUND', `No rollout has the bundle ${inert(bundle)}. \`sluis rollout status\` lists them.`);
}

async function located(store: Store, request: RollbackRequest): Promise<Incident> {
  const { target = request.rollout } = request;
  if (target?.startsWith('inc_')) return getIncident(store, target);
  const { value: state } = await readState(store);
  if (target?.startsWith('bdl_')) return ofBundle(store, state, target, request);
  const rollout = rolloutNamed(state, target);
  if (rollout.last_incident) return getIncident(store, rollout.last_incident);
  const [newest] = servingIn(rollout);
  if (newest) return opened(rollout, newest, request);
  throw new SluisError('NOT_FOUND', `No bundle of ${rollout.name} has traffic, so there is nothing to roll back.`);
}

/** The incident as it would be, new or known. It changes nothing, so a wrong name or id costs nothing. */
export async function draftIncident(store: Store, request: RollbackRequest): Promise<Incident> {
  const incident = await located(store, request);
  const { disable = [], recordId } = request;
  if (recordId) await decisionRecord(store, recordId);
  const tools = disable.length > 0 ? (await loadBundle(store, incident.bundle)).tools.map(({ name }) => name) : [];
  const disabled = [...incident.disabled_tools, ...toolsOfSinks(disable, incident.sinks, tools, '--disable')];
  return { ...incident, disabled_tools: [...new Set(disabled)], record_id: recordId ?? incident.record_id };
}
