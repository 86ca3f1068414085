import { z } from 'zod';
import { messageOf } from '../../errors.ts';
import { compileCondition } from './condition.ts';

export const text = z.string().min(1);
export const texts = z.array(text);

// `[a b]`, or a pasted no-break space, would make a deny rule that never matches.
export const toolNames = z.array(
  text.refine(
    (name) => !/[\s,;\p{Cf}]/u.test(name),
    'this name holds a space, a separator or an invisible character. Separate names with commas; for a space in a name, write *.',
  ),
);

const condition = text.transform((source, context) => {
  try {
    return compileCondition(source);
  } catch (error) {
    context.addIssue({ code: 'custom', message: messageOf(error) });
    return z.NEVER;
  }
});

const id = text.optional().describe('A name for it in decisions and records.');
const tools = (what: string) => toolNames.default([]).describe(`${what} \`*\` stands for any text.`);

export const ruleSchema = z
  .strictObject({
    id,
    when: condition
      .optional()
      .describe('A CEL condition over the facts of a call. Without one, the rule always applies.'),
    allow: tools('Tools whose calls go out.'),
    require_confirmation: tools('Tools whose calls wait for a person.'),
    deny: tools('Tools whose calls never go out.'),
    reason: text.optional().describe('One sentence for the person who meets the decision.'),
    code: z
      .string()
      .regex(/^[A-Z][A-Z0-9_]*$/, 'write it in capitals, such as REFUND_TOO_LATE.')
      .default('RULE_MATCHED')
      .describe('The reason code, for programs.'),
    log: z
      .enum(['policy_outcome'])
      .optional()
      .describe('Name this rule in the decision whenever it matches, even if a stricter one wins.'),
  })
  .refine(
    (rule) => rule.allow.length + rule.require_confirmation.length + rule.deny.length > 0,
    'a rule needs a tool under allow, require_confirmation or deny.',
  );

export const limitSchema = z
  .strictObject({
    id,
    tools: toolNames.min(1).describe('The tools that share this limit. `*` stands for any text.'),
    max_amount: z.number().min(0).optional().describe('The largest amount in one call.'),
    max_total: z.number().min(0).optional().describe('The largest sum of amounts in one conversation.'),
    max_calls: z.int().min(0).optional().describe('The most calls in one conversation.'),
    only_to: texts.optional().describe('The only hosts and addresses that these calls may reach.'),
    otherwise: z
      .enum(['require_confirmation', 'deny'])
      .default('require_confirmation')
      .describe('What happens to a call past the limit.'),
  })
  .refine(
    (limit) => (limit.max_amount ?? limit.max_total ?? limit.max_calls ?? limit.only_to) !== undefined,
    'a limit needs max_amount, max_total, max_calls or only_to.',
  );
