// The `webhooks` section of the configuration. Secrets, a Slack address among them, come from the environment.
import { z } from 'zod';
import { matchesPattern } from '../text/pattern.ts';
import { suggest } from '../text/yaml-file.ts';

export const EVENT_TYPES = [
  'approval.requested',
  'approval.approved',
  'approval.edited',
  'approval.rejected',
  'approval.escalated',
  'approval.expired',
  'approval.revoked',
  'monitor.alert',
  'rollout.advanced',
  'rollout.refused',
  'rollout.withdrawn',
  'rollout.rolled_back',
  'incident.contained',
  'incident.closed',
] as const;
export type EventType = (typeof EVENT_TYPES)[number];

export const receiverUrl = z
  .url({ protocol: /^https?$/, error: 'expected a URL that starts with http:// or https://.' })
  .refine((url) => !/^\w+:\/\/[^/?#]*@/.test(url), 'a user name or password in the URL is never sent. Leave it out.');

const variable = z.string().regex(/^[A-Z_][A-Z0-9_]*$/, 'expected the name of an environment variable, not its value.');

const receiverFields = z.strictObject({
  url: receiverUrl.optional(),
  url_env: variable.optional(),
  secret_env: variable.default('SLUIS_WEBHOOK_SECRET'),
});

export const receiverSchema = receiverFields.refine(
  ({ url, url_env }) => (url === undefined) !== (url_env === undefined),
  'give either url or url_env.',
);
export type ReceiverSettings = z.output<typeof receiverSchema>;

const eventPattern = z.string().refine((pattern) => EVENT_TYPES.some((type) => matchesPattern(pattern, type)), {
  error: ({ input }) => `there is no event "${input}".${suggest(String(input), EVENT_TYPES)}`,
});

const webhook = receiverSchema.safeExtend({
  format: z.enum(['json', 'slack']).default('json'),
  events: z.array(eventPattern).min(1).default(['*']),
  /** Absent means all, and the events of the whole installation too. */
  tenants: z.array(z.string()).min(1).optional(),
});
export type WebhookSettings = z.output<typeof webhook>;

/** By name. Deliveries that wait are kept under that name. */
export const webhooksSchema = z.record(z.string(), webhook).default({});
