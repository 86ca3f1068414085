import type { AnswerFinding } from '../authorize/answer/types.ts';
import type { Decision, Facts } from '../authorize/types.ts';
import type { Indicator } from '../conversation/items.ts';
import type { Layer, Provenance, Usage } from '../conversation/types.ts';

export const OUTCOMES = ['allowed', 'restricted', 'confirmed', 'blocked', 'escalated'] as const;
/**
 * `restricted`: answered, with text removed or a call refused back to the model. `escalated`: a call waits for a
 * person. `confirmed`: an approved call went out. `blocked`: a call or the request was denied.
 */
export type Outcome = (typeof OUTCOMES)[number];

/** The route of a request that was refused before its body was read. Its record has no items and no model. */
export const ADMISSION_ROUTE = 'admission';

export type RecordedItem = Provenance & {
  readonly scan: 'clean' | 'suspicious' | 'malicious' | 'unscanned' | 'failed' | 'skipped';
  readonly risk_score: number;
  readonly indicators: readonly Indicator[];
  readonly isolated: boolean;
  /** The application listed it beside its messages, which no text can fake. */
  readonly declared?: true;
  /** Short and redacted; only of what the scanner flagged. */
  readonly excerpt?: string;
};

export type RecordedCall = {
  readonly tool: string;
  /** Keyed hash of the arguments' exact bytes. */
  readonly payload_hash: string;
  readonly decision: Decision;
  readonly facts: Facts;
  /** In report mode every call is released, whatever the decision. */
  readonly released: boolean;
  readonly approval?: { readonly id: string; readonly decided_by?: string; readonly edited?: boolean };
};

type RecordHead = {
  readonly id: string;
  /** ISO 8601. */
  readonly at: string;
  readonly tenant: string;
  readonly retention_class: string;
};

export type DecisionRecord = RecordHead & {
  readonly type: 'decision';
  readonly application: string;
  readonly environment: string;
  readonly user: string | null;
  readonly key_id: string;
  /** Keyed hash that all records of one conversation share. */
  readonly conversation: string;
  /** The record whose items come before `items`; null when `items` is the whole context. */
  readonly previous_id: string | null;
  readonly items: readonly RecordedItem[];
  /** The door or protocol, such as `chat` or `mcp`. */
  readonly route: string;
  readonly provider: string | null;
  readonly model_requested: string;
  readonly model_used: string | null;
  readonly policy_version: string;
  readonly bundle?: string;
  /** Keyed hashes of the tool definitions and of the developer's own text; a note of that kind holds each. */
  readonly tools_hash: string;
  readonly prompt_hash: string;
  readonly mode: 'enforce' | 'report';
  readonly without: readonly Layer[];
  /** The highest score in the whole context. */
  readonly risk_score: number;
  readonly calls: readonly RecordedCall[];
  readonly answer_findings: readonly AnswerFinding[];
  readonly usage: Usage | null;
  readonly cost_usd: number | null;
  /** In report mode, what would have happened. */
  readonly outcome: Outcome;
  /** The code of the error that ended the request. */
  readonly error?: string;
};

/** What a person or a monitor did: an approval decided, a key created, a rollout step. */
export type ActionRecord = RecordHead & {
  readonly type: 'action';
  readonly actor: string;
  readonly action: string;
  readonly subject: string;
  readonly details: Readonly<Record<string, unknown>>;
};

export type AuditRecord = DecisionRecord | ActionRecord;
