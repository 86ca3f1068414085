// The steps of a rollback. Each can run any number of times, and says what it would do when it only may look.
import { setTimeout as sleep } from 'node:timers/promises';
import type { DecisionRecord } from '../audit/types.ts';
import { SluisError } from '../errors.ts';
import { plural } from '../evaluate/report/words.ts';
import type { Store } from '../store/open.ts';
import { MAX_PAGE } from '../store/paging.ts';
import { inert } from '../text/inert.ts';
import { asJson } from '../webhooks/events.ts';
import { Receiver } from '../webhooks/receiver.ts';
import { loadBundle } from './bundle.ts';
import type { Incident, IncidentStep, StepName } from './incidents.ts';
import { REFRESH_MS } from './serving.ts';
import { findSideEffects, mergeSideEffects } from './side-effects.ts';
import { saveTrace, traceOf } from './trace.ts';

/** By then every replica knows, so that no approval or side effect comes after those that are counted. */
const SETTLE_MS = 2.5 * REFRESH_MS;

export type Recovery = {
  readonly store: Store;
  readonly incident: Incident;
  readonly by: string;
  readonly dryRun: boolean;
};

export type Outcome = Pick<IncidentStep, 'summary'> & {
  readonly status?: 'skipped' | 'failed';
  /** What the step found, for the incident as it stands when that is written. */
  update?(incident: Incident): Partial<Incident>;
};

const doneBefore = ({ steps }: Incident, step: StepName): IncidentStep | undefined =>
  steps.find(({ name, status }) => name === step && status === 'done');

export async function decisionRecord(store: Store, id: string): Promise<DecisionRecord> {
  const record = await store.records.get(id);
  if (typeof record === 'object' && record.type === 'decision') return record;
  throw new SluisError('NOT_FOUND', `The decision record ${inert(id)} is not in ${store.place}.`);
}

async function revokeKeys({ store, incident: { bundle }, by, dryRun }: Recovery): Promise<Outcome> {
  if (!dryRun) await store.keys.revokeBundle(bundle, by);
  const scoped = (await store.keys.list()).filter((key) => key.bundle === bundle);
  return {
    summary: `Revoke the keys that are scoped to the bundle: ${scoped.map(({ id }) => id).join(', ') || 'none'}.`,
  };
}

async function revokeCredentials({ incident, dryRun }: Recovery): Promise<Outcome> {
  const { id, hook, rollout, application, environment, bundle, disabled_tools, reason, opened_at } = incident;
  if (!hook)
    return { status: 'skipped', summary: "The bundle file names no hook. Revoke the tools' credentials yourself." };
  const summary = "Call the hook that revokes the tools' own credentials.";
  // A second call could revoke the credentials that replaced them.
  if (doneBefore(incident, 'revoke_credentials')) return { summary };
  const receiver = new Receiver('The rollback hook', hook);
  const data = { incident: id, rollout, application, environment, bundle, disabled_tools, reason };
  const message = { id: `msg_${id}`, body: asJson({ type: 'credentials.revoke', timestamp: opened_at, data }) };
  const failure = dryRun ? undefined : await receiver.post(message);
  await receiver.close();
  return failure ? { status: 'failed', summary: `The hook failed: ${failure.problem}.` } : { summary };
}

async function countOpenApprovals(store: Store, bundle: string): Promise<number> {
  let count = 0;
  for (const status of ['pending', 'approved'] as const) {
    let cursor: string | undefined;
    do {
      const page = await store.approvals.list({ status, cursor, limit: MAX_PAGE });
      count += page.items.filter((approval) => approval.bundle === bundle).length;
      cursor = page.next;
    } while (cursor);
  }
  return count;
}

async function revokeApprovals({ store, incident, by, dryRun }: Recovery): Promise<Outcome> {
  const { bundle } = incident;
  const earlier = doneBefore(incident, 'revoke_approvals');
  if (!dryRun && !earlier) await sleep(SETTLE_MS);
  const count = dryRun ? await countOpenApprovals(store, bundle) : await store.approvals.revokeBundle(bundle, by);
  return {
    summary: earlier && count === 0 ? earlier.summary : `Revoke the bundle's open approvals: ${count || 'none'}.`,
  };
}

async function listSideEffects({ store, incident }: Recovery): Promise<Outcome> {
  const found = await findSideEffects(store, incident);
  const { side_effects, side_effects_omitted: omitted } = found;
  const rest = omitted > 0 ? ` ${omitted} more are only in the records: see \`sluis audit export\`.` : '';
  return {
    summary: `List ${plural(side_effects.length, 'released side effect')} to tick off.${rest}`,
    update: (latest) => mergeSideEffects(latest, found),
  };
}

async function keepTrace({ store, incident, dryRun }: Recovery): Promise<Outcome> {
  const record_id = incident.record_id ?? incident.side_effects.find(({ doubted }) => doubted)?.record_id;
  if (!record_id) return { status: 'skipped', summary: 'No record stands out for a trace. Name one with --record.' };
  const { policy } = await loadBundle(store, incident.bundle);
  const trace = await traceOf(store, await decisionRecord(store, record_id), policy.canaries);
  if (!dryRun) await saveTrace(store, incident.id, trace);
  const what = trace.complete ? 'the cleaned conversation' : 'an outline, as the policy kept no transcript,';
  return { summary: `Save ${what} of ${record_id}.`, update: () => ({ record_id }) };
}

/** In order. The first three take effect together, with the change of state that opens the incident. */
export const STEPS: readonly (readonly [StepName, (recovery: Recovery) => Outcome | Promise<Outcome>])[] = [
  [
    'restore_bundle',
    ({ incident }) => ({ summary: `Serve ${incident.restored ?? "the gateway's own policy"} in its place.` }),
  ],
  [
    'disable_sinks',
    ({ incident: { disabled_tools } }) =>
      disabled_tools.length > 0
        ? { summary: `Switch off ${disabled_tools.join(', ')} until the incident is closed.` }
        : { status: 'skipped', summary: 'No sink is named. --disable switches one off.' },
  ],
  ['quarantine_memory', () => ({ summary: 'Cut what was written to memory under the bundle out of every request.' })],
  ['revoke_keys', revokeKeys],
  ['revoke_credentials', revokeCredentials],
  ['revoke_approvals', revokeApprovals],
  ['list_side_effects', listSideEffects],
  ['save_trace', keepTrace],
];
