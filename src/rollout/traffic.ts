// The recorded traffic of one rollout.
import type { DecisionRecord, RecordedCall } from '../audit/types.ts';
import type { Store } from '../store/open.ts';
import { covers, type Target } from './state.ts';

const IMPOSED = ['READ_ONLY', 'TOOL_DISABLED', 'TOOL_NOT_PERMITTED'];

/** Oldest first. `since` is in milliseconds since the epoch. */
export async function* decisionsOf(store: Store, target: Target, since: number): AsyncGenerator<DecisionRecord> {
  for await (const batch of store.records.all({ application: target.application, since })) {
    for (const record of batch) if (record.type === 'decision' && covers(target, record)) yield record;
  }
}

/** The calls that say how a policy behaves: not those that a stage stopped, nor an approved call's second entry. */
export const judgedIn = ({ calls }: DecisionRecord): RecordedCall[] =>
  calls.filter(({ decision, approval }) => !IMPOSED.includes(decision.reasons[0].code) && !approval?.decided_by);
