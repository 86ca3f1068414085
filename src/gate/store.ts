// What the gate needs from a store. Every method rejects when the store cannot do it.
import type { DecisionRecord } from '../audit/types.ts';
import type { ArgumentOrigin } from '../authorize/origins/types.ts';
import type { Decision, Facts } from '../authorize/types.ts';
import type { Provenance, ToolCall, ToolDefinition } from '../conversation/types.ts';
import type { Keyring } from '../text/keyring.ts';

/** Encrypted at rest, and erased once the approval is rejected, expired, revoked or released. */
export type HeldPayload = {
  readonly call: ToolCall;
  /** What a reviewer's edit replaced. */
  readonly proposed?: ToolCall;
  readonly definition?: ToolDefinition;
  readonly origins: readonly ArgumentOrigin[];
  /** Unredacted, to decide an edit against the deny rules of `policy_source`. */
  readonly facts: Facts;
  readonly policy_source: string;
  /** What the user last asked. */
  readonly request: string;
  /** The passages that influenced the call. `offset` is where `text` starts in its item. */
  readonly sources: readonly { readonly provenance: Provenance; readonly text: string; readonly offset: number }[];
};

export type ApprovalStatus = 'pending' | 'approved' | 'rejected' | 'released' | 'expired' | 'revoked';

export type Approval = {
  /** Random. It locates the approval and grants nothing. */
  readonly id: string;
  readonly tenant: string;
  readonly application: string;
  readonly key_id: string;
  readonly user: string | null;
  readonly conversation: string;
  /** The held history: how many parts it had, and their keyed hash. */
  readonly history: { readonly length: number; readonly hash: string };
  readonly tool: string;
  /** Of the call as proposed. */
  readonly payload_hash: string;
  readonly decision: Decision;
  readonly bundle?: string;
  readonly record_id: string;
  readonly created_at: string;
  readonly expires_at: string;
  /** Reads as `expired` from `expires_at` on, unless it was settled before. */
  readonly status: ApprovalStatus;
  readonly decided_by?: string;
  readonly decided_at?: string;
  readonly released_at?: string;
  readonly edited?: boolean;
  readonly payload?: HeldPayload;
};

/** Something to know again later. At rest its key is hashed and its value encrypted. A second write replaces the first. */
export type Note = {
  readonly kind: string;
  readonly key: string;
  readonly value: string;
  /** Seconds; absent means for good. */
  readonly ttl?: number;
};

export type Commit = {
  readonly record: DecisionRecord;
  /** Synced to disk before the promise resolves. */
  readonly durable: boolean;
  readonly approvals: readonly Approval[];
  readonly notes: readonly Note[];
  /** Approvals that this record releases: each must change from `approved` to `released`. */
  readonly redeems: readonly string[];
};

export interface GateStore {
  readonly keyring: Keyring;
  /** All or nothing. Resolves to false, having stored nothing, when one of `redeems` was no longer approved. */
  commit(commit: Commit): Promise<boolean>;
  /** Notes that belong to no record. */
  remember(tenant: string, notes: readonly Note[]): Promise<void>;
  /** The values of the keys that exist. */
  notes(tenant: string, kind: string, keys: readonly string[]): Promise<Map<string, string>>;
  approval(tenant: string, id: string): Promise<Approval | undefined>;
  /** A key's pending and approved requests, without payloads: at most `limit`, those of `conversation` first. */
  openApprovals(tenant: string, keyId: string, conversation: string, limit: number): Promise<Approval[]>;
  /** Settles a pending approval and records who did. Resolves to false when it was not pending. */
  decideApproval(tenant: string, id: string, choice: ApprovalChoice): Promise<boolean>;
}

export type ApprovalChoice = {
  readonly status: 'approved' | 'rejected';
  readonly by: string;
  readonly comment?: string;
  /** The call that replaces the proposed one. */
  readonly edit?: ToolCall;
};
