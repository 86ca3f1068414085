import type { Approval, HeldPayload } from '../gate/store.ts';
import type { Keyring } from '../text/keyring.ts';
import { iso } from '../text/time.ts';
import type { ApprovalRow } from './schema.ts';

export type StoredApproval = Approval & {
  /** Only a reviewer with this role, or an admin, may decide it. */
  readonly escalated_to?: string;
};

/** The statuses in which an approval can still lead to a call, and so keeps its payload. */
export const OPEN = ['pending', 'approved'] as const;

const placeOf = ({ tenant, id }: Pick<Approval, 'tenant' | 'id'>): string => `approval ${id} ${tenant}`;

export const sealPayload = (keyring: Keyring, approval: Approval, payload: HeldPayload): Buffer =>
  keyring.seal(placeOf(approval), JSON.stringify(payload));

export function approvalRow(keyring: Keyring, approval: Approval): ApprovalRow {
  const { id, tenant, key_id, conversation, bundle, status, created_at, expires_at, ...others } = approval;
  const { decided_by, decided_at, released_at, edited, payload, ...body } = others;
  return {
    id,
    tenant,
    key_id,
    conversation,
    bundle: bundle ?? null,
    status,
    created_at: Date.parse(created_at),
    expires_at: Date.parse(expires_at),
    body: JSON.stringify(body),
    escalated_to: null,
    decided_by: decided_by ?? null,
    decided_at: decided_at ? Date.parse(decided_at) : null,
    released_at: released_at ? Date.parse(released_at) : null,
    edited: edited ? 1 : 0,
    payload: payload ? sealPayload(keyring, approval, payload) : null,
  };
}

export function approvalOf(keyring: Keyring, row: Omit<ApprovalRow, 'payload'> & Partial<ApprovalRow>): StoredApproval {
  const expired = OPEN.some((status) => status === row.status) && row.expires_at <= Date.now();
  return {
    id: row.id,
    tenant: row.tenant,
    key_id: row.key_id,
    conversation: row.conversation,
    ...JSON.parse(row.body),
    status: expired ? 'expired' : row.status,
    created_at: iso(row.created_at),
    expires_at: iso(row.expires_at),
    ...(row.bundle !== null && { bundle: row.bundle }),
    ...(row.escalated_to !== null && { escalated_to: row.escalated_to }),
    ...(row.decided_by !== null && { decided_by: row.decided_by }),
    ...(row.decided_at !== null && { decided_at: iso(row.decided_at) }),
    ...(row.released_at !== null && { released_at: iso(row.released_at) }),
    ...(row.edited === 1 && { edited: true }),
    ...(row.payload && !expired && { payload: JSON.parse(keyring.open(placeOf(row), row.payload)) }),
  };
}

export const WITHOUT_PAYLOAD = [
  'id',
  'tenant',
  'key_id',
  'conversation',
  'bundle',
  'status',
  'created_at',
  'expires_at',
  'body',
  'escalated_to',
  'decided_by',
  'decided_at',
  'released_at',
  'edited',
] as const;
