import { z } from 'zod';
import { USER_TRUST } from '../../conversation/types.ts';
import { SluisError } from '../../errors.ts';
import { checkNewKey, newKey } from '../../store/key-check.ts';
import { BUDGET_PERIODS, KEY_DEFAULTS, KEY_ROLES, type Key, ownerOf } from '../../store/key-settings.ts';
import { covers } from '../principal.ts';
import { type Admin, nothing, type Route, route } from '../route.ts';
import { listOf, time, words } from '../schemas.ts';

export const key = z.object({
  id: z.string(),
  name: z.string().optional(),
  status: z.enum(['active', 'expired', 'revoked']),
  role: z.enum(KEY_ROLES),
  tenants: words,
  application: z.string(),
  environment: z.string(),
  policy: z.string().optional(),
  tools: words.optional(),
  models: words.optional(),
  user_trust: z.enum(USER_TRUST),
  rate_limit: z.number().optional(),
  budget: z.object({ usd: z.number(), per: z.enum(BUDGET_PERIODS) }).optional(),
  spent_usd: z.number(),
  chat_approval: z.boolean(),
  bundle: z.string().optional(),
  created_at: time,
  expires_at: time.nullable(),
  revoked_at: time.nullable(),
});

export const createdKey = key.extend({ secret: z.string().describe('Shown only here.') });

export function keyRoutes({ store: { keys }, policies }: Admin): Route[] {
  const withSpend = async (found: Key) => ({ ...found, spent_usd: await keys.spent(found) });
  return [
    route(
      {
        name: 'listKeys',
        method: 'GET',
        path: '/keys',
        summary: 'Keys, without their secrets',
        role: 'admin',
        input: nothing,
        output: z.object({ items: listOf(key) }),
      },
      async (_input, { scope }) => {
        const items = [];
        for (const found of await keys.list(scope)) items.push(await withSpend(found));
        return { items };
      },
    ),
    route(
      {
        name: 'createKey',
        method: 'POST',
        path: '/keys',
        summary: 'Create a key',
        role: 'admin',
        input: newKey,
        output: createdKey,
      },
      async (given, { principal, scope }) => {
        const settings = checkNewKey(given);
        const tenants = settings.tenants ?? scope.tenants ?? KEY_DEFAULTS.tenants;
        if (!covers(scope, ownerOf({ ...KEY_DEFAULTS, tenants })))
          throw new SluisError('CROSS_TENANT', 'The key was not created. Name exactly one tenant that you administer.');
        // Throws for a name that no request of this key could be served with.
        policies.get(settings.policy);
        const created = await keys.create({ ...settings, tenants }, principal.name);
        return { ...(await withSpend(created.key)), secret: created.secret };
      },
    ),
    route(
      {
        name: 'revokeKey',
        method: 'POST',
        path: '/keys/:id/revoke',
        summary: 'Revoke a key, at once',
        role: 'admin',
        input: nothing,
        output: key,
      },
      async (_input, { id, principal, scope }) => {
        await keys.revoke(id, principal.name, scope);
        const found = await keys.get(id, scope);
        if (!found) throw new SluisError('NOT_FOUND', 'There is no key with this id.');
        return withSpend(found);
      },
    ),
  ];
}
