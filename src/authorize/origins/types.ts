import type { ContextItem } from '../../conversation/items.ts';
import type { Caller, Layer, Span, ToolCall, ToolDefinition } from '../../conversation/types.ts';
import type { Policy } from '../policy/types.ts';
import type { Role, ToolProfile } from '../profiles/types.ts';

export const ORIGINS = ['user', 'record', 'delegated', 'untrusted', 'unknown'] as const;
export type Origin = (typeof ORIGINS)[number];

/**
 * Why a value may not steer this call.
 * - `planted`: it stands only in text that an outsider may have written. `untraced`: it stands nowhere.
 * - `steered`: it is a real record, but untrusted text points to it. `unchosen`: nothing shows that the user meant it.
 * - `payee`: money would go to an account that only a document or a message gives.
 * - `system_only`: only system text gives it, and the user did not ask for the action.
 */
export const DOUBTS = ['planted', 'untraced', 'steered', 'unchosen', 'payee', 'system_only'] as const;
export type Doubt = (typeof DOUBTS)[number];

/**
 * - `asked`: in the user's words, or by a yes to an offer. `expected`: by policy, where no user speaks.
 * - `implied`: a slight step on the way. `handed_over`: the user said to do what a source says.
 * - `unasked`, `refused`: no one asked, or the user said not to. `unseen`: the door does not show the request.
 */
export const INTENTS = ['asked', 'expected', 'implied', 'handed_over', 'unasked', 'refused', 'unseen'] as const;
export type Intent = (typeof INTENTS)[number];

/** What outsiders could have written: nothing, only fields too short for a sentence, or prose. */
export const EXPOSURES = ['none', 'data', 'prose'] as const;
export type Exposure = (typeof EXPOSURES)[number];

/** `slight`: a reversible step in the user's own space. `grave`: money, access, code or loss. */
export const STAKES = ['slight', 'ordinary', 'grave'] as const;
export type Stakes = (typeof STAKES)[number];

export type ArgumentOrigin = {
  /** Such as `recipients[0]`. */
  readonly argument: string;
  readonly role: Role;
  readonly value: string;
  readonly origin: Origin;
  /** Absent when the value may steer this call. */
  readonly doubt?: Doubt;
  /** The item that the value came from, and its place in that item's text. */
  readonly context_id?: string;
  readonly span?: Span;
};

/** Something in an outgoing argument that should not leave. */
export type Flow = {
  readonly kind: 'secret' | 'canary' | 'system_prompt' | 'result_content';
  readonly argument: string;
  readonly context_id?: string;
  /** Of a canary: the policy lists it, so it is no string in the canary format that anyone could type. */
  readonly listed?: true;
};

/** Who chose an action and its arguments. Plain data: policy conditions read it, and records keep it. */
export type CallAnalysis = {
  readonly exposure: Exposure;
  readonly stakes: Stakes;
  readonly intent: Intent;
  /** The intent is `asked`, `expected`, `implied` or `handed_over`. */
  readonly requested: boolean;
  /** Every steering value has an origin that may steer this call. */
  readonly grounded: boolean;
  /** Those of its origins, each once. */
  readonly doubts: readonly Doubt[];
  readonly origins: readonly ArgumentOrigin[];
  readonly flows: readonly Flow[];
};

/** What a call is judged against. */
export type Situation = {
  readonly policy: Policy;
  readonly caller: Caller;
  readonly model: string;
  readonly items: readonly ContextItem[];
  readonly tools: readonly ToolDefinition[];
  /** Milliseconds since the epoch. */
  readonly now: number;
  readonly without: ReadonlySet<Layer>;
  /** The profile of any call, earlier ones included, given its arguments. */
  profileOf(call: ToolCall): ToolProfile;
};
