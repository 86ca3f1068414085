import { z } from 'zod';
import { INDICATORS } from '../../conversation/items.ts';
import { SAFEGUARD_FORMATS } from '../../scan/types.ts';
import { text } from './rule-schema.ts';

const everyTier = {
  timeout_ms: z.int().min(1).default(5000).describe('After this time the scan has failed.'),
  min_risk: z.number().min(0).max(1).default(0).describe('Run only on text with at least this built-in score.'),
};

const remote = {
  url: z.url({ protocol: /^https?$/ }).describe('Where the text is sent.'),
  api_key_env: text.optional().describe('The environment variable that holds its key.'),
};

const tier = z.discriminatedUnion('type', [
  z.strictObject({
    type: z.literal('onnx'),
    model: text.describe('A hub name or a folder.'),
    label: text.optional().describe('The label that means an injection.'),
    ...everyTier,
  }),
  z.strictObject({ type: z.literal('judge'), model: text.describe('The model that judges.'), ...remote, ...everyTier }),
  z.strictObject({
    type: z.literal('safeguard'),
    format: z.enum(SAFEGUARD_FORMATS).describe('The API it speaks.'),
    ...remote,
    ...everyTier,
  }),
]);

const exception = z
  .strictObject({
    indicator: z.enum(INDICATORS).describe('The one indicator to leave out.'),
    source: text.optional().describe('A pattern of the source that it is left out for.'),
    content_hash: text.optional().describe('The one text that it is left out for.'),
  })
  .refine(({ source, content_hash }) => source ?? content_hash, 'an exception needs a source or a content_hash.');

export const scannerSchema = z.strictObject({
  tiers: z.array(tier).default([]).describe('Scanners that run after the built-in one.'),
  on_malicious: z
    .enum(['keep', 'cut', 'refuse'])
    .default('keep')
    .describe('Keep a malicious item, cut out its flagged spans, or refuse the request.'),
  safer_model: text.optional().describe('The model for requests that hold a flagged item.'),
  exceptions: z.array(exception).default([]).describe('Findings that are known to be harmless.'),
});
