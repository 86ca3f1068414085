// The tables as queries see them. Times are milliseconds since the epoch.
import type { ApprovalStatus } from '../gate/store.ts';

export type RecordRow = {
  chain: number;
  seq: number;
  id: string;
  at: number;
  tenant: string;
  /** `action` for an administrative record; null once pruned. */
  outcome: string | null;
  application: string | null;
  key_id: string | null;
  conversation: string | null;
  /** Each name between line breaks. */
  tools: string | null;
  retention_class: string;
  hash: string;
  signature: string | null;
  /** Takes the place of `body` once pruned. */
  digest: string | null;
  body: string | null;
};

export type ApprovalRow = {
  id: string;
  tenant: string;
  key_id: string;
  conversation: string;
  bundle: string | null;
  status: ApprovalStatus;
  created_at: number;
  expires_at: number;
  /** JSON of all fields that are never searched. */
  body: string;
  escalated_to: string | null;
  decided_by: string | null;
  decided_at: number | null;
  released_at: number | null;
  edited: number;
  payload: Uint8Array | null;
};

/** Totals for one period. `kind` says what the three labels mean. */
export type RollupRow = {
  kind: 'outcome' | 'usage' | 'source' | 'stop';
  period: number;
  tenant: string;
  label1: string;
  label2: string;
  label3: string;
  count: number;
  risky: number;
  risk_sum: number;
  risk_max: number;
  input_tokens: number;
  output_tokens: number;
  cost_usd: number;
};

export type KeyRow = {
  id: string;
  tenant: string;
  secret_hash: string;
  bundle: string | null;
  settings: string;
  created_at: number;
  expires_at: number | null;
  revoked_at: number | null;
};

export type DocumentRow = {
  tenant: string;
  kind: string;
  id: string;
  version: number;
  value: Uint8Array;
  updated_at: number;
  expires_at: number | null;
};

export type ChainRow = { chain: number; seq: number; hash: string; mac: string; active_at: number };

export type Tables = {
  sluis_meta: { name: string; value: string };
  chains: ChainRow;
  records: RecordRow;
  rollups: RollupRow;
  approvals: ApprovalRow;
  notes: { id: string; tenant: string; kind: string; value: Uint8Array; expires_at: number | null };
  keys: KeyRow;
  key_spend: { key_id: string; day: number; tenant: string; usd: number };
  key_rates: { key_id: string; minute: number; tenant: string; requests: number };
  documents: DocumentRow;
};

export const PRIMARY_KEYS = {
  sluis_meta: ['name'],
  chains: ['chain'],
  records: ['chain', 'seq'],
  rollups: ['kind', 'period', 'tenant', 'label1', 'label2', 'label3'],
  approvals: ['id'],
  notes: ['id'],
  keys: ['id'],
  key_spend: ['key_id', 'day', 'tenant'],
  key_rates: ['key_id', 'minute'],
  documents: ['tenant', 'kind', 'id'],
} as const satisfies { [Table in keyof Tables]: readonly (keyof Tables[Table])[] };
