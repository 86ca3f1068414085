import type { Outcome } from '../audit/types.ts';
import { type Facts, type Judgement, type Reason, withInner } from '../authorize/types.ts';
import { type ContextItem, isFlagged, isUntrusted } from '../conversation/items.ts';
import type { ToolCall } from '../conversation/types.ts';
import type { Approval } from './store.ts';

/** What becomes of one proposed call. */
export type Ruling = Judgement & {
  readonly call: ToolCall;
  /** What goes to the client: the call, a cleaned or edited form of it, or nothing. */
  readonly release: ToolCall | null;
  /** The request to a person, as it stood when the ruling was made. */
  readonly approval?: Approval;
};

export const denied = (ruling: Ruling, reason: Reason): Ruling => ({
  ...ruling,
  release: null,
  decision: {
    ...ruling.decision,
    kind: 'deny',
    reasons: [reason, ...(ruling.decision.kind === 'allow' ? [] : ruling.decision.reasons)],
  },
});

/** The call itself and, for a script, the calls inside it. */
export const callsOf = ({ facts }: Judgement): Facts['call'][] =>
  facts.inner ? withInner(facts).map(({ call }) => call) : [facts.call];

export const isPending = ({ approval }: Ruling): boolean => approval?.status === 'pending';

export function outcomeOf(rulings: readonly Ruling[], restricted: boolean): Outcome {
  const fates = rulings.map(({ decision, approval }) => approval?.status ?? decision.kind);
  if (fates.some((fate) => !['allow', 'confirm', 'pending', 'approved'].includes(fate))) return 'blocked';
  if (fates.includes('confirm') || fates.includes('pending')) return 'escalated';
  if (fates.includes('approved')) return 'confirmed';
  return restricted ? 'restricted' : 'allowed';
}

const MAX_INFLUENCES = 3;

/** The untrusted items that a call most likely came from: by its values, else by findings, else the latest. */
export function influences({ facts }: Judgement, items: readonly ContextItem[]): ContextItem[] {
  const untrusted = items.filter(isUntrusted);
  const traced = [...facts.origins.filter(({ origin }) => origin !== 'user' && origin !== 'record'), ...facts.flows];
  const ids = new Set(traced.map(({ context_id }) => context_id));
  const named = untrusted.filter(({ provenance }) => ids.delete(provenance.context_id));
  const likely = named.length > 0 ? named : items.filter(isFlagged);
  return likely.length > 0 ? likely.slice(-MAX_INFLUENCES) : untrusted.slice(-1);
}
