import { randomUUID } from 'node:crypto';
import type { ActionRecord } from './types.ts';

/** The tenant of what belongs to the whole installation, such as a pruning or a key for many tenants. */
export const ALL_TENANTS = '*';

/** Says which records were pruned. It is never pruned itself, since the verifier needs it. */
export const PRUNE_ACTION = 'audit.prune';
export const PERMANENT = 'permanent';

/** Starts with the time, so that the store's index of ids only ever grows at its end. */
export function newRecordId(now = Date.now()): string {
  const random = randomUUID();
  return `rec_${now.toString(36)}${random.slice(0, 8)}${random.slice(-8)}`;
}

export type Action = Pick<ActionRecord, 'tenant' | 'actor' | 'action' | 'subject'> &
  Partial<Pick<ActionRecord, 'details'>>;

export const actionRecord = ({ tenant, actor, action, subject, details = {} }: Action): ActionRecord => ({
  type: 'action',
  id: newRecordId(),
  at: new Date().toISOString(),
  tenant,
  retention_class: action === PRUNE_ACTION ? PERMANENT : 'administrative',
  actor,
  action,
  subject,
  details,
});
