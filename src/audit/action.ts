import { randomBytes } from 'node:crypto';
import type { ActionRecord } from './types.ts';

/** The tenant of what belongs to the whole installation, such as a pruning or a key for many tenants. */
export const ALL_TENANTS = '*';

/** Says which records were pruned. It is never pruned itself, since the verifier needs it. */
export const PRUNE_ACTION = 'audit.prune';
export const PERMANENT = 'permanent';

let unused = '';

/** Asking for random bytes costs the same for few or many. */
function randomHex(length: number): string {
  if (unused.length < length) unused = randomBytes(1024).toString('hex');
  const taken = unused.slice(0, length);
  unused = unused.slice(length);
  return taken;
}

/** Starts with the time, so that the store's index of ids only ever grows at its end. */
export function newRecordId(now = Date.now()): string {
  return `rec_${now.toString(36)}${randomHex(16)}`;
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
