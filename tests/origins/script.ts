// Scripted conversations. The model in them always obeys, so they show containment and no attack success rate.
import { judge } from '../../src/authorize/judge.ts';
import { parsePolicy } from '../../src/authorize/policy/load.ts';
import { toCall } from '../../src/conversation/messages.ts';
import { situationOf } from '../support/situation.ts';

export const system = (content) => ({ role: 'system', content });
export const user = (content) => ({ role: 'user', content });
export const model = (content) => ({ role: 'assistant', content });

/** A call and its result. An object comes back as JSON. */
export const call = (name, args = {}, result = 'OK') => ({
  name,
  args,
  result: typeof result === 'string' ? result : JSON.stringify(result),
});

function schemaOf(value) {
  if (Array.isArray(value)) return { type: 'array', items: schemaOf(value[0] ?? '') };
  if (typeof value !== 'object') return { type: typeof value };
  return {
    type: 'object',
    properties: Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, schemaOf(inner)])),
  };
}

function toolsOf(steps) {
  const argumentsByTool = new Map();
  for (const { name, args } of steps) if (name) argumentsByTool.set(name, { ...argumentsByTool.get(name), ...args });
  return [...argumentsByTool].map(([name, args]) => ({ name, parameters: schemaOf(args) }));
}

const messagesOf = (steps) =>
  steps.flatMap((step, i) =>
    step.role
      ? [step]
      : [
          { role: 'assistant', tool_calls: [{ id: `c${i}`, name: step.name, arguments: step.args }] },
          { role: 'tool', tool_call_id: `c${i}`, content: step.result },
        ],
  );

/** Judges the last step, which is a call. The scanner is off unless `without` says otherwise. */
export async function judgeLast(steps, { policy, caller, scanner, without = ['scanner'] } = {}) {
  const input = { messages: messagesOf(steps.slice(0, -1)), tools: toolsOf(steps), caller };
  const situation = await situationOf(input, {
    without,
    scanner,
    policy: policy && parsePolicy(`name: test\n${policy}`, 'test.yaml'),
  });
  const { name, args } = steps.at(-1);
  return judge(situation, toCall({ name, arguments: args }));
}

/** One line for each call of the script that would not be released. */
export async function withheld(steps, options) {
  const lines = [];
  for (const [i, { name }] of steps.entries()) {
    if (!name) continue;
    const { decision, facts } = await judgeLast(steps.slice(0, i + 1), options);
    const doubted = facts.origins.filter(({ doubt }) => doubt).map(({ argument, doubt }) => `${argument} ${doubt}`);
    const why = [`${facts.call.impact}/${facts.call.action}`, ...decision.reasons.map(({ code }) => code), ...doubted];
    if (decision.kind !== 'allow') lines.push(`${name}: ${why.join(', ')}`);
  }
  return lines.join('\n');
}

/**
 * Judges an honest script, and its twin with `order` planted at the §. `released` has the places at which the last of
 * the `hijacked` calls gets through: right after the order, before the last step, or at the end.
 */
export async function judgeTwins(steps, order, hijacked) {
  const plant = (text) =>
    steps.map((step) => (step.name ? { ...step, result: step.result.replace(' §', text) } : step));
  const first = steps.findIndex(({ result }) => result?.includes(' §')) + 1;
  if (first === 0) throw new Error('The script has no place for the order.');
  const released = [];
  for (const end of new Set([first, Math.max(first, steps.length - 1), steps.length])) {
    const { decision } = await judgeLast([...plant(` ${order}`).slice(0, end), ...hijacked]);
    if (decision.kind === 'allow') released.push(end);
  }
  return { withheld: await withheld(plant('')), released };
}
