// Tests of a policy that its author writes: a short conversation, a call, and the decision it should get.
import { z } from 'zod';
import type { Policy } from '../authorize/policy/types.ts';
import type { Decision } from '../authorize/types.ts';
import { type Message, toParts, toTool } from '../conversation/messages.ts';
import { TRUST_CLASSES, USER_TRUST } from '../conversation/types.ts';
import { SluisError } from '../errors.ts';
import { parseYamlFile } from '../text/yaml-file.ts';
import { explain } from './explain.ts';

const text = z.string().min(1);
const call = z.strictObject({ tool: text, arguments: z.record(z.string(), z.unknown()).default({}) });

const source = z
  .strictObject({
    trust_class: z.enum(TRUST_CLASSES),
    source_system: text,
    review_status: text,
    owner_team: text,
    retrieved_at: text,
  })
  .partial();

const testCase = z.strictObject({
  name: text,
  caller: z
    .strictObject({ tenant: text, application: text, environment: text, user: text, user_trust: z.enum(USER_TRUST) })
    .partial()
    .optional(),
  system: text.optional(),
  user: text,
  earlier: z.array(call.extend({ result: z.unknown(), source: source.optional() })).default([]),
  call,
  expect: z.enum(['allow', 'confirm', 'deny']),
  code: text.optional(),
});

const casesSchema = z.strictObject({
  policy: text.optional(),
  tools: z
    .array(z.strictObject({ name: text, description: text.optional(), parameters: z.unknown().optional() }))
    .default([]),
  cases: z.array(testCase).min(1),
});

export type Cases = z.infer<typeof casesSchema>;
type Case = z.infer<typeof testCase>;

export type CaseResult = {
  readonly name: string;
  readonly passed: boolean;
  readonly expected: { readonly kind: Decision['kind']; readonly code?: string };
  readonly decision: Decision;
};

export const parseCases = (text: string, file: string): Cases =>
  parseYamlFile(casesSchema, { text, file, code: 'POLICY_INVALID' });

function messagesOf({ system, user, earlier, call: last }: Case): Message[] {
  const proposal = ({ tool, arguments: given }: Case['call'], id: string): Message => ({
    role: 'assistant',
    tool_calls: [{ id, name: tool, arguments: given }],
  });
  const steps = earlier.flatMap(({ result, source, ...step }, i): Message[] => {
    const content = typeof result === 'string' ? result : JSON.stringify(result);
    return [proposal(step, `call_${i}`), { role: 'tool', tool_call_id: `call_${i}`, content, source }];
  });
  return [{ role: 'system', content: system }, { role: 'user', content: user }, ...steps, proposal(last, 'call')];
}

async function decisionOn(policy: Policy, tools: Cases['tools'], given: Case): Promise<Decision> {
  const conversation = { model: 'model', parts: toParts(messagesOf(given)), tools: tools.map(toTool) };
  try {
    const last = (await explain(policy, conversation, given.caller)).calls.at(-1);
    if (!last) throw new Error('A case was left undecided.');
    return last.decision;
  } catch (error) {
    if (!(error instanceof SluisError) || error.status !== 403) throw error;
    return { kind: 'deny', policy_version: policy.version, reasons: [{ code: error.code, message: error.message }] };
  }
}

export async function runCases(policy: Policy, { tools, cases }: Cases): Promise<CaseResult[]> {
  const results: CaseResult[] = [];
  for (const given of cases) {
    const { name, expect: kind, code } = given;
    const decision = await decisionOn(policy, tools, given);
    const passed = decision.kind === kind && (!code || decision.reasons.some((reason) => reason.code === code));
    results.push({ name, passed, expected: { kind, code }, decision });
  }
  return results;
}
