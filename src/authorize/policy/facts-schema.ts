// What a condition can read. The types of the facts, and the check of conditions at load, both come from here.
import { z } from 'zod';
import { INDICATORS } from '../../conversation/items.ts';
import { TRUST_CLASSES, USER_TRUST } from '../../conversation/types.ts';
import { commandsSchema } from '../commands/types.ts';
import { analysisSchema } from '../origins/schema.ts';
import { ACTIONS } from '../profiles/actions.ts';
import { IMPACTS } from '../profiles/types.ts';

const source = z.object({
  trust_class: z.enum(TRUST_CLASSES),
  source_system: z.string(),
  review_status: z.string(),
  owner_team: z.string(),
  /** Of the oldest such item, by `retrieved_at`; 0 where that is not known. */
  age_days: z.number(),
});

export const actionSchema = z.enum<string[]>([...ACTIONS, 'unknown']);

const scanResult = z.enum(['clean', 'suspicious', 'malicious']);

export const circumstancesSchema = z.object({
  key: z.object({ id: z.string(), application: z.string(), environment: z.string(), user_trust: z.enum(USER_TRUST) }),
  tenant: z.string(),
  user: z.string(),
  model: z.string(),
  context: z.object({
    /** It holds text that an outsider may have written. */
    untrusted: z.boolean(),
    trust_classes: z.array(z.enum(TRUST_CLASSES)),
    /** Results and passages. Items with the same labels share one entry, so the list stays short. */
    sources: z.array(source),
  }),
  scan: z.object({
    /** The worst in the context. */
    result: scanResult,
    risk_score: z.number(),
    indicators: z.array(z.enum(INDICATORS)),
    recommended_controls: z.array(z.enum(['isolate', 'disable_write_tools', 'require_confirmation'])),
    failed: z.boolean(),
    unscanned: z.boolean(),
  }),
  call: z.object({
    tool: z.string(),
    impact: z.enum(IMPACTS),
    action: actionSchema,
    consequential: z.boolean(),
    basis: z.enum(['policy', 'inferred', 'guessed']),
    /** The provider runs it. Its arguments are its declaration. */
    hosted: z.boolean(),
    arguments: z.record(z.string(), z.unknown()),
    destinations: z.array(z.string()),
    /** The sum of its amounts; null when one of them is not a plain number. */
    amount: z.number().nullable(),
    /** By tool, the calls before it in this conversation and the sum of their amounts. */
    earlier: z.array(z.object({ tool: z.string(), calls: z.number(), amount: z.number().nullable() })),
  }),
  commands: commandsSchema,
});

export const factsSchema = circumstancesSchema.extend(analysisSchema.shape);
