// Takes a conversation through the real gate, with a store that is thrown away.
import type { ArgumentOrigin, Situation } from '../authorize/origins/types.ts';
import type { Policy } from '../authorize/policy/types.ts';
import { type ToolOutlook, toolOutlooks } from '../authorize/tool-policy.ts';
import type { Decision, Facts } from '../authorize/types.ts';
import type { ContextItem } from '../conversation/items.ts';
import { type Caller, type Conversation, DEFAULT_CALLER, type Part } from '../conversation/types.ts';
import type { Gate } from '../gate/gate.ts';
import { rule } from '../gate/rule.ts';
import { createFirewall, type PromptItem } from '../library/firewall.ts';

/** Each answer is judged on all that came before it, so a long conversation is explained only at its end. */
const MAX_ANSWERS = 50;

export type ExplainedCall = {
  readonly tool: string;
  readonly decision: Decision;
  readonly origins: readonly ArgumentOrigin[];
  readonly facts: Facts;
};

export type Explanation = {
  readonly policy_version: string;
  readonly items: readonly PromptItem[];
  readonly tools: readonly ToolOutlook[];
  readonly calls: readonly ExplainedCall[];
};

const explainItem = ({ provenance, part, text, scan }: ContextItem): PromptItem => ({
  ...provenance,
  role: part.role,
  content: text,
  scan,
});

/** Where each run of the model's own parts starts and ends, if it holds a call. */
function answersIn(parts: readonly Part[]): { start: number; end: number }[] {
  const answers: { start: number; end: number }[] = [];
  parts.forEach(({ role }, i) => {
    if (role !== 'assistant') return;
    const last = answers.at(-1);
    if (last?.end === i) last.end++;
    else answers.push({ start: i, end: i + 1 });
  });
  return answers.filter(({ start, end }) => parts.slice(start, end).some(({ kind }) => kind === 'call'));
}

const callsIn = (parts: readonly Part[]) => parts.flatMap(({ kind, call }) => (kind === 'call' && call ? [call] : []));

/** People often paste the messages alone. Without this, every call would be one of a tool that was not offered. */
function withTools(conversation: Conversation): Conversation {
  if (conversation.tools.length > 0) return conversation;
  const names = new Set(callsIn(conversation.parts).map(({ tool }) => tool));
  return { ...conversation, tools: [...names].map((name) => ({ name })) };
}

async function situationAt(gate: Gate, policy: Policy, conversation: Conversation, caller: Caller): Promise<Situation> {
  return (await gate.open({ conversation, policy, caller, route: 'explain' })).situation;
}

/** Throws the gateway's own error where the gateway would refuse the request. */
export async function explain(policy: Policy, given: Conversation, who: Partial<Caller> = {}): Promise<Explanation> {
  const { gate } = createFirewall({ policy });
  const conversation = withTools(given);
  const caller = { ...DEFAULT_CALLER, ...who };
  const { parts, passages = [] } = conversation;
  const calls: ExplainedCall[] = [];
  for (const { start, end } of answersIn(parts).slice(-MAX_ANSWERS)) {
    const before = parts.slice(0, start);
    const pasted = passages.filter(({ content }) => before.some(({ text }) => text.includes(content)));
    const situation = await situationAt(gate, policy, { ...conversation, parts: before, passages: pasted }, caller);
    const { rulings } = await rule(situation, callsIn(parts.slice(start, end)), {});
    calls.push(
      ...rulings.map(({ call, decision, facts }) => ({ tool: call.tool, decision, origins: facts.origins, facts })),
    );
  }
  const whole = await situationAt(gate, policy, conversation, caller);
  return { policy_version: policy.version, items: whole.items.map(explainItem), tools: toolOutlooks(whole), calls };
}
