// What a rollback did, and what is left for people to do.
import { ALL_TENANTS } from '../audit/action.ts';
import type { Impact } from '../authorize/profiles/types.ts';
import { SluisError } from '../errors.ts';
import { plural } from '../evaluate/report/words.ts';
import type { Store } from '../store/open.ts';
import type { Page, Paging } from '../store/paging.ts';
import { inert, shorten } from '../text/inert.ts';
import { redact } from '../text/secrets.ts';
import type { ReceiverSettings } from '../webhooks/config.ts';
import { type Change, changeDocument } from './change.ts';
import { changeState, type Target, withContainment } from './state.ts';

export type StepName =
  | 'restore_bundle'
  | 'disable_sinks'
  | 'quarantine_memory'
  | 'revoke_keys'
  | 'revoke_credentials'
  | 'revoke_approvals'
  | 'list_side_effects'
  | 'save_trace';

export type IncidentStep = {
  readonly name: StepName;
  readonly status: 'planned' | 'done' | 'skipped' | 'failed';
  readonly summary: string;
};

/** A consequential call that was released under the bundle. */
export type SideEffect = {
  readonly id: string;
  readonly record_id: string;
  readonly at: string;
  readonly tenant: string;
  readonly user: string | null;
  readonly tool: string;
  readonly impact: Impact;
  /** Its destinations, targets and amounts, as the record has them. */
  readonly values: readonly string[];
  /** Untrusted text may have chosen the action or a value. */
  readonly doubted: boolean;
  readonly checked?: { readonly at: string; readonly by: string; readonly note?: string };
};

export type Incident = Target & {
  readonly id: string;
  readonly rollout: string;
  readonly bundle: string;
  /** The bundle that serves in its place; null means the gateway's own policy. */
  readonly restored: string | null;
  /** When the bundle's rollout began. */
  readonly since: string;
  readonly opened_at: string;
  readonly opened_by: string;
  readonly reason: string;
  /** The record of the harmful call. */
  readonly record_id?: string;
  readonly disabled_tools: readonly string[];
  readonly sinks: Readonly<Record<string, string>>;
  readonly hook?: ReceiverSettings;
  readonly steps: readonly IncidentStep[];
  readonly side_effects: readonly SideEffect[];
  readonly side_effects_omitted: number;
  readonly closed?: { readonly at: string; readonly by: string; readonly false_alarm: boolean };
};

const KIND = 'incident';
const MAX_NOTE = 500;

const addressOf = (id: string) => ({ tenant: ALL_TENANTS, kind: KIND, id });
const missing = (id: string) =>
  new SluisError('NOT_FOUND', `There is no incident ${inert(id)}. \`sluis rollout status\` lists them.`);

/** What a person typed, fit for a record or a webhook. */
export const noted = (text: string): string => shorten(redact(text), MAX_NOTE);

export const isLeft = ({ status }: IncidentStep): boolean => status === 'planned' || status === 'failed';

/** The incidents of the newest bundles first. */
export async function listIncidents(store: Store, paging: Paging = {}): Promise<Page<Incident>> {
  const { items, next } = await store.documents.list<Incident>(KIND, paging);
  return { items: items.map(({ value }) => value), next };
}

export async function getIncident(store: Store, id: string): Promise<Incident> {
  const stored = await store.documents.get<Incident>(addressOf(id));
  if (!stored) throw missing(id);
  return stored.value;
}

export async function saveIncident(store: Store, incident: Incident): Promise<void> {
  await store.documents.put(addressOf(incident.id), incident, { version: 0 });
}

export async function changeIncident(
  store: Store,
  id: string,
  change: (incident: Incident) => Change<Incident> | undefined,
): Promise<Incident> {
  const changed = await changeDocument<Incident>(store, addressOf(id), (incident) => {
    if (!incident) throw missing(id);
    return change(incident);
  });
  return changed ?? getIncident(store, id);
}

/** The first tick of a side effect stands. */
export function tickOff(
  store: Store,
  id: string,
  effectIds: readonly string[],
  { by, note }: { readonly by: string; readonly note?: string },
): Promise<Incident> {
  const wanted = new Set(effectIds);
  const checked = { at: new Date().toISOString(), by, note: note && noted(note) };
  return changeIncident(store, id, (incident) => {
    const known = new Set(incident.side_effects.map((effect) => effect.id));
    const unknown = effectIds.find((effect) => !known.has(effect));
    if (unknown !== undefined) throw new SluisError('NOT_FOUND', `${id} lists no side effect ${inert(unknown)}.`);
    const isTicked = (effect: SideEffect) => wanted.has(effect.id) && !effect.checked;
    const ticked = incident.side_effects.filter(isTicked).map((effect) => effect.id);
    if (ticked.length === 0) return undefined;
    const side_effects = incident.side_effects.map((effect) => (isTicked(effect) ? { ...effect, checked } : effect));
    const details = { side_effects: ticked, note: checked.note };
    return {
      value: { ...incident, side_effects },
      action: { actor: by, action: 'incident.tick', subject: id, details },
    };
  });
}

function assertSettled({ id, steps, side_effects }: Incident, falseAlarm: boolean): void {
  const left = steps.find(isLeft);
  const open = side_effects.filter(({ checked }) => !checked).length;
  if (left) throw new SluisError('CONFLICT', `The step ${left.name} is not done. Run: sluis rollout rollback ${id}`);
  if (open > 0 && !falseAlarm) {
    throw new SluisError(
      'CONFLICT',
      `${id} has ${plural(open, 'side effect')} left. Tick them off with \`sluis rollout tick\`.`,
    );
  }
}

/** Switches the incident's sinks on again. A false alarm also lifts the quarantine, and lets the bundle start anew. */
export async function closeIncident(
  store: Store,
  id: string,
  { by, falseAlarm = false }: { readonly by: string; readonly falseAlarm?: boolean },
): Promise<Incident> {
  const closed = { at: new Date().toISOString(), by, false_alarm: falseAlarm };
  const incident = await changeIncident(store, id, (current) => {
    if (current.closed && (current.closed.false_alarm || !falseAlarm)) return undefined;
    assertSettled(current, falseAlarm);
    const details = { incident: id, rollout: current.rollout, bundle: current.bundle, false_alarm: falseAlarm };
    return { value: { ...current, closed }, action: { actor: by, action: 'incident.close', subject: id, details } };
  });
  await changeState(store, (state) => {
    const lifted = { ...state, contained: state.contained.filter((entry) => entry.incident !== id) };
    return { value: incident.closed?.false_alarm ? lifted : withContainment(state, id, { disabled_tools: [] }) };
  });
  return incident;
}
