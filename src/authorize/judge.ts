import type { ToolCall } from '../conversation/types.ts';
import { CHECK_FAILED } from './faults.ts';
import { describeCall, gatherFacts } from './gather.ts';
import type { Situation } from './origins/types.ts';
import { decide } from './policy/decide.ts';
import { situate } from './situate.ts';
import type { Facts, Judgement } from './types.ts';

export { judgeEdit } from './judge-edit.ts';
export { situate } from './situate.ts';
export { toolPolicy } from './tool-policy.ts';

/** Facts for the record of a call whose checks threw. Neither its arguments nor the context are touched again. */
function failedFacts(situation: Situation, call: ToolCall): Facts {
  const bare = situate({ ...situation, items: [], tools: [] });
  return { ...describeCall(bare, { ...call, raw: '{}', args: {} }), faults: [CHECK_FAILED] };
}

/** `alongside` are the calls before this one in the same answer. They count towards limits. */
export async function judge(
  situation: Situation,
  call: ToolCall,
  alongside: readonly ToolCall[] = [],
): Promise<Judgement> {
  const facts = await gatherFacts(situation, call, alongside).catch(() => failedFacts(situation, call));
  const decision = decide(situation.policy, facts);
  const waived = decision.kind === 'confirm' && situation.without.has('confirmation');
  return { decision: waived ? { ...decision, kind: 'allow' } : decision, facts };
}
