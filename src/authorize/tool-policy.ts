import { jsonCall } from '../conversation/call.ts';
import { keyFault } from './faults.ts';
import { describeCall } from './gather.ts';
import type { Situation } from './origins/types.ts';
import { decide, waive } from './policy/decide.ts';
import type { Policy } from './policy/types.ts';
import type { ToolProfile } from './profiles/types.ts';
import type { Decision, ToolPolicy } from './types.ts';

export type ToolOutlook = { readonly tool: string; readonly profile: ToolProfile; readonly decision: Decision };

const withoutArgumentRules = (policy: Policy): Policy => ({
  ...policy,
  layers: policy.layers.map((rules) => rules.filter((rule) => !rule.when?.readsArguments)),
  limits: policy.limits.map(({ id, tools, max_calls, otherwise }) => ({ id, tools, max_calls, otherwise })),
});

/** What can be said of each offered tool before there is a call. A call's own arguments may change the decision. */
export function toolOutlooks(situation: Situation): ToolOutlook[] {
  const policy = withoutArgumentRules(situation.policy);
  return situation.tools.map(({ name: tool }) => {
    const call = jsonCall({ id: '', tool, shape: 'function' }, '');
    const fault = keyFault(situation, tool);
    const facts = { ...describeCall(situation, call), faults: fault ? [fault] : [] };
    return { tool, profile: situation.profileOf(call), decision: waive(decide(policy, facts), situation.without) };
  });
}

export function toolPolicy(situation: Situation): ToolPolicy {
  const tools: Record<Decision['kind'], string[]> = { allow: [], confirm: [], deny: [] };
  for (const { tool, decision } of toolOutlooks(situation)) tools[decision.kind].push(tool);
  return { allowed: tools.allow, confirmation_required: tools.confirm, denied: tools.deny };
}
