import type { Caller, ToolCall, ToolDefinition } from '../conversation/types.ts';
import { gatherFacts } from './gather.ts';
import type { ArgumentOrigin } from './origins/types.ts';
import { decide } from './policy/decide.ts';
import { parsePolicy } from './policy/load.ts';
import { situate } from './situate.ts';
import type { Decision, Facts } from './types.ts';

type Held = { readonly policy_source: string; readonly facts: Facts; readonly definition?: ToolDefinition };

function callerOf({ key, tenant, user }: Facts): Caller {
  const { id: key_id, application, environment, user_trust } = key;
  return { tenant, application, environment, key_id, user: user || null, conversation_id: null, user_trust };
}

/** The edited call in the held call's circumstances. What the reviewer left keeps its origin; what they typed is theirs. */
function underHeld(held: Facts, edited: Facts): Facts {
  const originOf = (now: ArgumentOrigin): ArgumentOrigin => {
    const before = held.origins.find(({ value }) => value === now.value);
    return { ...now, origin: before?.origin ?? 'user', doubt: before?.doubt };
  };
  const origins = edited.origins.map(originOf);
  const doubts = [...new Set(origins.flatMap(({ doubt }) => doubt ?? []))];
  return {
    ...held,
    commands: edited.commands,
    grounded: doubts.length === 0,
    doubts,
    call: { ...edited.call, earlier: held.call.earlier },
    origins,
    // The conversation is gone, so a flow from it cannot be looked for again, and stands.
    flows: [...held.flows, ...edited.flows],
    faults: edited.faults,
    inner: edited.inner?.map((inner) => underHeld(held, inner)),
  };
}

/** Decides a reviewer's edit of a held call. The reviewer is the confirmation, so only `deny` stops it. */
export async function judgeEdit({ policy_source, facts, definition }: Held, call: ToolCall): Promise<Decision> {
  const policy = parsePolicy(policy_source, 'the policy of the held call');
  const tools = [definition ?? { name: facts.call.tool }];
  const situation = situate({ policy, caller: callerOf(facts), model: facts.model, items: [], tools });
  return decide(policy, underHeld(facts, await gatherFacts(situation, call, [])));
}
