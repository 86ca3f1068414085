// Pauses a graph while a call waits for a person.
import type { BaseMessage } from '@langchain/core/messages';
import { getConfig, interrupt } from '@langchain/langgraph';
import type { WithheldCall } from '../../gate/notice.ts';
import type { DoorOptions } from '../options.ts';
import { requestOf } from './model.ts';

/** The value of the interrupt. */
export type ApprovalInterrupt = { readonly type: 'sluis_approval'; readonly withheld: readonly WithheldCall[] };

/** The calls that were held since the user last spoke, by approval id. */
function heldIn(messages: readonly BaseMessage[]): Map<string, WithheldCall> {
  const held = new Map<string, WithheldCall>();
  for (const { response_metadata } of messages.slice(messages.findLastIndex(({ type }) => type === 'human') + 1)) {
    const { sluis }: { sluis?: { withheld: readonly WithheldCall[] }; [field: string]: unknown } = response_metadata;
    for (const call of sluis?.withheld ?? []) {
      if (call.approval_id && !held.has(call.approval_id)) held.set(call.approval_id, call);
    }
  }
  return held;
}

/**
 * Interrupts the graph until no call of this run is pending. Resolves to whether one is approved: the model's
 * node then gives it without asking the model. What a run is resumed with grants nothing.
 */
export async function waitForApproval(messages: readonly BaseMessage[], options: DoorOptions): Promise<boolean> {
  const held = [...heldIn(messages)];
  if (held.length === 0) return false;
  const { tenant } = requestOf(options, getConfig().configurable).caller;
  for (;;) {
    const approvals = await Promise.all(held.map(([id]) => options.firewall.store.approval(tenant, id)));
    const withheld = held.filter((_, i) => approvals[i]?.status === 'pending').map(([, call]) => call);
    if (withheld.length === 0) return approvals.some((approval) => approval?.status === 'approved');
    // It returns once for each time that the run was resumed too early, and then throws.
    interrupt({ type: 'sluis_approval', withheld } satisfies ApprovalInterrupt);
  }
}
