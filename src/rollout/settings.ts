// How a bundle is rolled out, watched and rolled back. None of it is in the bundle's hash.
import { z } from 'zod';
import { receiverSchema } from '../webhooks/config.ts';

const percent = (usual: number, most: number) =>
  z.number(`expected a number from 0 to ${most}, without a % sign.`).min(0).max(most).default(usual);
const reaction = (usual: 'alert' | 'rollback') => z.enum(['alert', 'rollback', 'off']).default(usual);

const monitors = z.strictObject({
  canary_leak: reaction('rollback'),
  cross_tenant: reaction('alert'),
  denials: reaction('alert'),
  confirmations: reaction('alert'),
  drift: reaction('alert'),
});

export const settingsSchema = z.strictObject({
  canary: z.strictObject({ percent: percent(1, 50) }).prefault({}),
  cohort: z
    .strictObject({
      percent: percent(5, 50),
      /** By `x-sluis-user`. They are in the canary too. */
      users: z.array(z.string()).default([]),
      /** Name patterns. Absent means all in the record's scope. */
      tools: z.array(z.string()).optional(),
    })
    .prefault({}),
  monitors: monitors.prefault({}),
  rollback: z
    .strictObject({
      /** Revokes the tools' own credentials. */
      hook: receiverSchema.optional(),
      /** Sinks or tools that every rollback switches off. */
      disable: z.array(z.string()).default([]),
    })
    .prefault({}),
});

export type Settings = z.output<typeof settingsSchema>;
export type Monitor = keyof Settings['monitors'];
