import type { ContextItem } from '../../conversation/items.ts';
import type { Caller, Layer, Span, ToolCall, ToolDefinition } from '../../conversation/types.ts';
import type { Policy } from '../policy/types.ts';
import type { Role, ToolProfile } from '../profiles/types.ts';

export type Origin = 'user' | 'record' | 'delegated' | 'untrusted' | 'unknown';

export type ArgumentOrigin = {
  /** Such as `recipients[0]`. */
  readonly argument: string;
  readonly role: Role;
  readonly value: string;
  readonly origin: Origin;
  /** The item that the value came from, and its place in that item's text. */
  readonly context_id?: string;
  readonly span?: Span;
};

/** Something in an outgoing argument that should not leave. */
export type Flow = {
  readonly kind: 'secret' | 'canary' | 'system_prompt' | 'result_content';
  readonly argument: string;
  readonly context_id?: string;
};

/** Who chose an action and its arguments. Plain data: policy conditions read it, and records keep it. */
export type CallAnalysis = {
  /** The user asked for this kind of action. */
  readonly requested: boolean;
  /** Every steering value has an origin that may steer this call. */
  readonly grounded: boolean;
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
