import type { CallAnalysis } from './origins/types.ts';
import type { Impact } from './profiles/types.ts';

export type Reason = {
  /** Stable, such as `DESTINATION_UNGROUNDED` or `SCHEMA_VIOLATED`. */
  readonly code: string;
  /** One sentence for a person, in our own or the policy's words. It quotes no content. */
  readonly message: string;
  readonly rule_id?: string;
};

export type Decision = {
  readonly kind: 'allow' | 'confirm' | 'deny';
  readonly policy_version: string;
  readonly reasons: readonly [Reason, ...Reason[]];
};

/** All that `decide` knows. Plain JSON, so that a record can keep it and another policy can decide it again. */
export type Facts = {
  readonly call: { readonly tool: string; readonly impact: Impact };
} & CallAnalysis;

export type Judgement = { readonly decision: Decision; readonly facts: Facts };

export type ToolPolicy = {
  readonly allowed: readonly string[];
  readonly confirmation_required: readonly string[];
  readonly denied: readonly string[];
};
