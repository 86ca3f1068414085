// The policy file. The descriptions become the help that editors show.
import { z } from 'zod';
import { TRUST_CLASSES } from '../../conversation/types.ts';
import { IMPACTS, ROLES } from '../profiles/types.ts';
import { actionSchema } from './facts-schema.ts';
import { PRESETS } from './presets.ts';
import { limitSchema, ruleSchema, text, texts, toolNames } from './rule-schema.ts';
import { scannerSchema } from './scanner-schema.ts';

const trustClass = z.enum(TRUST_CLASSES);
const list = (description: string) => texts.default([]).describe(description);
const byName = <T extends z.ZodType>(value: T, description: string) =>
  z.record(text, value).default({}).describe(description);

const tool = z
  .strictObject({
    impact: z.enum(IMPACTS).describe('What a call can do. All but `read` and `output` are consequential.'),
    action: actionSchema.describe('The kind of action, which is held against what the user asked for.'),
    arguments: z.record(text, z.enum(ROLES)).describe('Roles by argument path, such as `to` or `recipients[].email`.'),
    returns: z
      .enum(['records', 'web', 'file', 'messages', 'memory', 'command_output'])
      .describe('What its results are. Only `records` hold typed fields that ground a value.'),
    trusted_fields: texts.describe('Fields of its results that no outsider can write.'),
    trust_class: trustClass.describe('What its results count as.'),
  })
  .partial();

const delimiter = z.strictObject({
  open: text.describe('The text before a passage.'),
  close: text.optional().describe('The text after it. Without one, it runs to the end of the message.'),
});

const template = z.strictObject({
  role: z.enum(['system', 'user']).describe('The role of the message.'),
  text: text.describe('The template, with `{{name}}` slots.'),
});

const passages = z.strictObject({
  delimiters: z.array(delimiter).default([]).describe('Delimiters beside the built-in ones.'),
  templates: z.array(template).default([]).describe('Pinned prompts. All else in a message of that role is a passage.'),
});

const answers = z.strictObject({
  allowed_hosts: list('Hosts that an answer may load images from and link to.'),
  protect_system_prompt: z.boolean().default(true).describe('Remove the system prompt from answers.'),
});

const approvals = z.strictObject({
  wait: z
    .number()
    .min(0)
    .default(0)
    .describe('Seconds for which the connection is held. With 0 the turn ends at once.'),
  expires: z.number().positive().default(3600).describe('Seconds after which a held call lapses.'),
  max_pending: z.int().min(1).default(100).describe('The most calls that one key may have waiting.'),
});

const feedback = z.strictObject({
  on: z
    .array(z.enum(['deny', 'confirm']))
    .default([])
    .describe('Decisions that the model is told about, so that it goes on with the task.'),
  max_rounds: z.int().min(0).max(10).default(2).describe('How often the model is asked again in one request.'),
});

const audit = z.strictObject({
  log_level: z
    .enum(['decisions', 'transcript'])
    .default('decisions')
    .describe('`transcript` also keeps the whole text.'),
  retention_class: text.default('standard').describe('The label by which records are kept and removed.'),
});

const mcp = z.strictObject({
  trusted_servers: list('Servers whose annotations may lower a risk, and whose prompts are not wrapped.'),
  sampling: list("Servers that may ask the client's model."),
  elicitation: texts.default(['*']).describe('Servers that may put questions to the user.'),
});

export const policySchema = z.strictObject({
  name: z
    .string()
    .min(1)
    .max(64)
    .default('policy')
    .describe('With a hash of the content, the version in every record.'),
  extends: z
    .enum(PRESETS)
    .optional()
    .describe('A preset that gives the settings and decides what no rule here matches.'),
  tools: byName(tool, 'Corrections to the inferred tool profiles, by name. `*` stands for any text.'),
  rules: z.array(ruleSchema).default([]).describe('Deny beats confirm, and confirm beats allow, in any order.'),
  limits: z.array(limitSchema).default([]).describe('Bounds that hold whatever the rules allow.'),
  destinations: list('Hosts and addresses that count as grounded. They make no leak safe.'),
  delegation: z.boolean().default(true).describe('Values may come from a source that the user named for the purpose.'),
  expected_actions: toolNames
    .default([])
    .describe('Tools that count as asked for where no user speaks, such as on an unattended key.'),
  canaries: list('Strings that must never leave.'),
  sources: byName(z.strictObject({ trust_class: trustClass }), 'By pattern of source_system, the class of its items.'),
  passages: passages.prefault({}).describe('How to find passages that are pasted into a message.'),
  scanner: scannerSchema.prefault({}).describe('Further scanners, and what a finding leads to.'),
  answers: answers.prefault({}).describe('The checks on answer text.'),
  providers: byName(
    z.strictObject({ trust_classes: z.array(trustClass) }),
    'By provider, the only trust classes that it may see.',
  ),
  mcp: mcp.prefault({}).describe('What MCP servers may do, by name pattern.'),
  approvals: approvals.prefault({}).describe('How held calls wait.'),
  feedback: feedback.prefault({}).describe('When the model hears that a call was refused.'),
  audit: audit.prefault({}).describe('What the records hold.'),
});
