// Slips that a new user makes, and what sluis says to them.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createFirewall } from '../../src/index.ts';
import { crossTenantFindings } from '../../src/rollout/monitors.ts';
import { sluis, tempFolder } from '../support/cli.ts';
import { history, mailAgent } from '../support/mail-agent.ts';

test.each([
  ['/', 'The console is at /sluis/'],
  ['/v1/v1/messages', 'leave /v1 off'],
])('a request for %s gets a hint', async (path, hint) => {
  const { url } = await mailAgent();
  expect(await (await fetch(url + path)).text()).toContain(hint);
});

test('inspect() does not ignore passages that are listed as for the gateway', async () => {
  const body = { messages: history(), sluis: { context: [{ content: 'office assistant' }] } };
  await expect(createFirewall().inspect(body)).rejects.toThrow('as "context"');
});

test('a key is not created with a policy that the gateway would not find', async () => {
  const cwd = tempFolder();
  const create = (name) => sluis(['keys', 'create', '--policy', name], { cwd });
  writeFileSync(join(cwd, 'sluis.yaml'), 'policies: { billing: strict }');
  expect(await create('biling')).toMatchObject({ status: 2, stderr: expect.stringContaining('"billing"?') });
  expect(existsSync(join(cwd, '.sluis'))).toBe(false);
  expect((await create('billing')).status).toBe(0);
});

test('report mode records that policy would not let the provider see the request', async () => {
  const policyText = 'name: t\nproviders: { openai: { trust_classes: [developer_instruction] } }';
  const { ask, records } = await mailAgent({ mode: 'report', policyText });
  expect((await ask({ messages: history() })).status).toBe(200);
  expect(records).toMatchObject([{ outcome: 'blocked', error: 'REQUEST_REFUSED', provider: 'openai' }]);
});

test("a request for a foreign tenant is recorded under the key's own, within its rate limit", async () => {
  const { ask, store, records, provider } = await mailAgent();
  const { secret } = await store.keys.create({ tenants: ['north'], rate_limit: 1 }, 'test');
  const headers = { authorization: `Bearer ${secret}`, 'x-sluis-tenant': 'south' };
  const statuses = [];
  for (let i = 0; i < 3; i++) statuses.push((await ask({ messages: history() }, headers)).status);
  expect(statuses[0]).toBe(403);
  expect(statuses).toContain(429);
  expect(records).toHaveLength(statuses.filter((status) => status === 403).length);
  expect(records[0]).toMatchObject({ tenant: 'north', outcome: 'blocked', error: 'CROSS_TENANT' });
  expect(crossTenantFindings(records[0])).toEqual([expect.objectContaining({ cause: 'key' })]);
  expect(provider.requests).toEqual([]);
});
