import type { ToolCall } from '../conversation/types.ts';
import { CHECK_FAILED } from './faults.ts';
import { describeCall, gatherFacts } from './gather.ts';
import type { Situation } from './origins/types.ts';
import { decide, waive } from './policy/decide.ts';
import { situate } from './situate.ts';
import type { Judgement } from './types.ts';

export { judgeEdit } from './judge-edit.ts';
export { situate } from './situate.ts';
export { toolPolicy } from './tool-policy.ts';

/** The record of a call whose checks threw. Neither its arguments nor the context are touched again. */
function failed(situation: Situation, call: ToolCall, failure: unknown): Judgement {
  const bare = situate({ ...situation, items: [], tools: [] });
  const facts = { ...describeCall(bare, { ...call, raw: '{}', args: {} }), faults: [CHECK_FAILED] };
  return { decision: decide(situation.policy, facts), facts, failure };
}

/** `alongside` are the calls before this one in the same answer. They count towards limits. */
export async function judge(
  situation: Situation,
  call: ToolCall,
  alongside: readonly ToolCall[] = [],
): Promise<Judgement> {
  try {
    const facts = await gatherFacts(situation, call, alongside);
    return { decision: waive(decide(situation.policy, facts), situation.without), facts };
  } catch (error) {
    return failed(situation, call, error);
  }
}
