import { z } from 'zod';
import { USER_TRUST } from '../conversation/types.ts';
import { SluisError } from '../errors.ts';
import { BUDGET_PERIODS, KEY_ROLES } from './key-settings.ts';
import type { NewKey } from './keys.ts';

const name = z
  .string()
  .trim()
  .min(1, 'must not be empty')
  .max(200, 'must be at most 200 characters')
  .regex(/^\P{C}*$/u, 'must hold no control or invisible character');

const forAnyRole = z.strictObject({
  name,
  role: z.enum(KEY_ROLES),
  tenants: z.array(name).min(1),
  expires_at: z.iso
    .datetime({ offset: true })
    .refine((time) => Date.parse(time) > Date.now(), 'must lie in the future')
    .nullable(),
});

const forApplications = z.strictObject({
  application: name,
  environment: name,
  policy: name,
  tools: z.array(name),
  models: z.array(name).min(1),
  user_trust: z.enum(USER_TRUST),
  rate_limit: z.int().positive(),
  budget: z.strictObject({ usd: z.number().positive(), per: z.enum(BUDGET_PERIODS) }),
  chat_approval: z.boolean(),
  bundle: name,
});

export const newKey = forAnyRole.extend(forApplications.shape).partial();

/** Checks settings that a person gave, on the command line or to the admin API. */
export function checkNewKey(given: unknown): NewKey {
  const { data, error } = newKey.safeParse(given);
  if (error) {
    const problems = error.issues.map(({ path, message }) => `${path.join('.') || 'settings'}: ${message}`);
    throw new SluisError('USAGE', `The key was not created. ${problems.join('; ')}.`);
  }
  const unused = forApplications.keyof().options.find((field) => data[field] !== undefined);
  if (unused && data.role !== undefined && data.role !== 'application') {
    throw new SluisError(
      'USAGE',
      `The key was not created. ${unused} would have no effect on a key with the role ${data.role}.`,
    );
  }
  return data;
}
