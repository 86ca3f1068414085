import type { z } from 'zod';
import type { CallAnalysis } from './origins/types.ts';
import type { circumstancesSchema } from './policy/facts-schema.ts';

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

/** What one rule or check says of a call. */
export type Verdict = Reason & { readonly kind: Decision['kind'] };

export type ResultField = { readonly tool: string; readonly name: string };

/** All that `decide` knows. Plain JSON, so that a record can keep it and another policy can decide it again. */
export type Facts = z.infer<typeof circumstancesSchema> &
  CallAnalysis & {
    /** What the checks found that hold under every policy. */
    readonly faults?: readonly Verdict[];
    /** The calls inside a call that runs a script. */
    readonly inner?: readonly Facts[];
    /** Where values that may not steer the call came from, if from a field of a structured result. */
    readonly doubted_fields?: readonly ResultField[];
    /** In a record, the arguments whose values were replaced by keyed hashes. */
    readonly masked?: readonly string[];
  };

/** The facts of a call and, for a script, those of the calls inside it. */
export const withInner = (facts: Facts): Facts[] => [facts, ...(facts.inner ?? [])];

export type Judgement = {
  readonly decision: Decision;
  readonly facts: Facts;
  /** What a check threw, for the log. It may quote content. */
  readonly failure?: unknown;
};

export type ToolPolicy = {
  readonly allowed: readonly string[];
  readonly confirmation_required: readonly string[];
  readonly denied: readonly string[];
};
