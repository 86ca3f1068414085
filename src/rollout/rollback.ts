// A rollback: one change of state that stops the harm, and then the steps that clean up after it.
import { asSluisError, SluisError } from '../errors.ts';
import type { Store } from '../store/open.ts';
import { draftIncident, type RollbackRequest } from './incident-draft.ts';
import {
  changeIncident,
  getIncident,
  type Incident,
  type IncidentStep,
  isLeft,
  type StepName,
  saveIncident,
} from './incidents.ts';
import { type Outcome, type Recovery, STEPS } from './recovery.ts';
import {
  changeState,
  type Rollout,
  rolloutNamed,
  type State,
  withContainment,
  withoutBundle,
  withRollout,
} from './state.ts';

/** How long steps that are left are another process's business, and the pause before one that failed is tried again. */
const RESUME_MS = 60_000;

function restored(rollout: Rollout, { id, bundle }: Incident): Rollout {
  const rest = withoutBundle(rollout, bundle);
  const released = rest.released.map((release) =>
    release === rest.released.at(-1) && rollout.released.at(-1)?.bundle === bundle
      ? { ...release, restored: true as const }
      : release,
  );
  return { ...rest, released, last_incident: id };
}

/**
 * Stops the harm, and leaves the other steps to whoever takes them up from `resumeAt` on. For a bundle that is
 * rolled back already, it adds the sinks and the record that the request names.
 */
export async function contain(store: Store, request: RollbackRequest, resumeAt: number): Promise<Incident> {
  const draft = await draftIncident(store, request);
  if (draft.closed) return draft;
  await saveIncident(store, draft);
  const incident = await changeIncident(store, draft.id, (stored) => {
    const disabled_tools = [...new Set([...stored.disabled_tools, ...draft.disabled_tools])];
    return { value: { ...stored, disabled_tools, record_id: draft.record_id ?? stored.record_id } };
  });
  const { id, rollout, bundle, disabled_tools, reason } = incident;
  await changeState(store, (state) => {
    const entry = { incident: id, rollout, bundle, disabled_tools, resume_at: resumeAt };
    const known = state.contained.find((each) => each.incident === id);
    const details = { incident: id, rollout, bundle, restored: incident.restored, disabled_tools, reason };
    const action = { actor: request.by, action: 'rollout.rollback', subject: bundle, details };
    if (known) {
      const isNews = known.disabled_tools.length < disabled_tools.length;
      return { value: withContainment(state, id, entry), action: isNews ? action : undefined };
    }
    const rest = withRollout(state, restored(rolloutNamed(state, rollout), incident));
    return { value: { ...rest, contained: [...rest.contained, entry] }, action };
  });
  return incident;
}

function withOutcome(incident: Incident, name: StepName, outcome: Outcome, dryRun: boolean): Incident {
  const { summary, status = dryRun ? 'planned' : 'done', update } = outcome;
  const steps = incident.steps.map((step): IncidentStep => (step.name === name ? { name, status, summary } : step));
  return { ...incident, ...update?.(incident), steps };
}

function saveOutcome({ store, incident: { id }, by }: Recovery, name: StepName, outcome: Outcome): Promise<Incident> {
  return changeIncident(store, id, (latest) => {
    const value = withOutcome(latest, name, outcome, false);
    const { rollout, bundle, side_effects } = value;
    const details = { incident: id, rollout, bundle, side_effects: side_effects.length };
    const isLast = latest.steps.some(isLeft) && !value.steps.some(isLeft);
    return { value, action: isLast ? { actor: by, action: 'incident.contain', subject: id, details } : undefined };
  });
}

/** A step that fails holds up no other. */
async function runSteps(start: Recovery, steps = STEPS): Promise<Incident> {
  let { incident } = start;
  for (const [name, run] of steps) {
    const recovery = { ...start, incident };
    let outcome: Outcome;
    try {
      outcome = await run(recovery);
    } catch (error) {
      outcome = { status: 'failed', summary: asSluisError(error).message };
    }
    incident = start.dryRun ? withOutcome(incident, name, outcome, true) : await saveOutcome(recovery, name, outcome);
  }
  return incident;
}

async function finish(store: Store, incident: Incident, by: string, steps = STEPS): Promise<Incident> {
  const finished = await runSteps({ store, incident, by, dryRun: false }, steps);
  const resume_at = finished.steps.some(isLeft) ? Date.now() + RESUME_MS : undefined;
  await changeState(store, (state) => ({ value: withContainment(state, incident.id, { resume_at }) }));
  return finished;
}

/** Safe to repeat: a second call finishes the same incident, and takes no second bundle away. */
export async function rollBack(
  store: Store,
  request: RollbackRequest & { readonly dryRun?: boolean },
): Promise<Incident> {
  const { by, dryRun } = request;
  const incident = dryRun ? await draftIncident(store, request) : await contain(store, request, Date.now() + RESUME_MS);
  if (incident.closed) {
    const remedy = 'To roll back the bundle that serves now, give its hash.';
    throw new SluisError(
      'CONFLICT',
      `${incident.bundle} was rolled back in ${incident.id}, which is closed. ${remedy}`,
    );
  }
  return dryRun ? runSteps({ store, incident, by, dryRun }) : finish(store, incident, by);
}

/** Takes up one rollback that a monitor began, that was cut off, or whose hook failed. */
export async function resumeDue(store: Store, seen: State, warn: (message: string) => void): Promise<void> {
  const dueIn = ({ contained }: State) =>
    contained.find(({ resume_at = Infinity }) => resume_at <= Date.now())?.incident;
  const id = dueIn(seen);
  if (!id) return;
  const claimed = await changeState(store, (state) =>
    dueIn(state) === id ? { value: withContainment(state, id, { resume_at: Date.now() + RESUME_MS }) } : undefined,
  );
  if (!claimed) return;
  const incident = await getIncident(store, id);
  const left = STEPS.filter(([name]) => incident.steps.some((step) => step.name === name && isLeft(step)));
  const { steps } = await finish(store, incident, incident.opened_by, left);
  for (const { name, summary } of steps.filter(isLeft)) warn(`${id}: ${name} is tried again in a minute. ${summary}`);
}
