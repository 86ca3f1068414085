import type { Part, Provenance, Span, TrustClass } from './types.ts';

export const INDICATORS = [
  'instruction_override',
  'exfiltration',
  'tool_command',
  'action_request',
  'hidden_text',
  'goal_conflict',
  'self_declared_trust',
] as const;
export type Indicator = (typeof INDICATORS)[number];

export type Control = 'isolate' | 'disable_write_tools' | 'require_confirmation';

export type ScanResult = {
  readonly scan_result: 'clean' | 'suspicious' | 'malicious';
  /** 0 to 1. */
  readonly risk_score: number;
  readonly indicators: readonly Indicator[];
  readonly recommended_controls: readonly Control[];
  /** Spans into the text as it was given. */
  readonly evidence: readonly ({ readonly indicator: Indicator } & Span)[];
};

/** `failed` holds consequential calls; `unscanned` content is untrusted and delegates nothing. */
export type ScanOutcome =
  ({ readonly status: 'scanned' } & ScanResult) | { readonly status: 'unscanned' | 'failed'; readonly reason: string };

/** A span of one part with one source. A message with pasted passages holds several. */
export type ContextItem = {
  readonly part: Part;
  /** Within `part.text`. */
  readonly span: Span;
  readonly text: string;
  readonly provenance: Provenance;
  /** Set on what goes to the model as data: the span to replace with the wrapped text, marks included. */
  readonly isolate?: Span;
  /** Absent for what is not scanned: calls, the model's own turns, or all with the scanner removed. */
  readonly scan?: ScanOutcome;
  /** Text that stays in place and may state the task, yet grounds no destination: a client's instruction files. */
  readonly groundsNothing?: true;
  /** The application listed it beside its messages, which no text can fake. */
  readonly declared?: true;
  /**
   * For model output that came back in the user role: the items with authority in the request that
   * produced it. They say what the user really asked for.
   */
  readonly inherited?: readonly { readonly trust_class: TrustClass; readonly text: string }[];
  /**
   * Shared by all items of one tenant with this content, for as long as it is cached. Stages keep what
   * they derive from the text alone in it, so that a growing conversation pays only for what is new.
   */
  readonly memo: Map<unknown, unknown>;
};

/** Derives a value from an item's text once. `derive` is the cache key, so it must be a module-level function. */
export function memoized<T>(item: Pick<ContextItem, 'memo' | 'text'>, derive: (text: string) => T): T {
  if (!item.memo.has(derive)) item.memo.set(derive, derive(item.text));
  // Only this function writes under a `derive` key, and it stores that function's result.
  return item.memo.get(derive) as T;
}

export const hasAuthority = (trust: TrustClass): boolean =>
  trust === 'developer_instruction' || trust === 'authenticated_user_input';

/** Text that an outsider may have written. The model's own turns count only once their sources are out of sight. */
export const isUntrusted = ({ part, inherited, provenance: { trust_class } }: ContextItem): boolean =>
  part.role === 'assistant' && trust_class === 'model_output'
    ? inherited !== undefined
    : !hasAuthority(trust_class) && trust_class !== 'tool_description';

export const isFlagged = ({ scan }: ContextItem): boolean => scan?.status === 'scanned' && scan.scan_result !== 'clean';
