import { expect, test, vi } from 'vitest';
import { chat, history, mailAgent, providerFor, READ } from '../support/mail-agent.ts';

const messages = history();

async function withKey(key, settings = {}) {
  vi.stubEnv('OPENAI_API_KEY', 'stored-credential');
  const agent = await mailAgent(settings);
  const { secret, key: made } = await agent.store.keys.create(key, 'test');
  const ask = (body = {}, headers = {}) =>
    chat(agent.url, { messages, ...body }, { authorization: `Bearer ${secret}`, ...headers });
  return { ...agent, ask, secret, id: made.id };
}

test('a sluis key is swapped for the stored credential, and names the caller in the record', async () => {
  const { ask, provider, records, secret, id } = await withKey({ tenants: ['acme'], application: 'desk' });
  await ask({}, { 'x-sluis-user': 'ada', 'x-api-key': secret });
  expect(provider.requests[0].headers.authorization).toBe('Bearer stored-credential');
  expect(JSON.stringify(provider.requests[0].headers)).not.toContain(secret);
  expect(records[0]).toMatchObject({ tenant: 'acme', application: 'desk', key_id: id, user: 'ada' });
});

test('without a sluis key the stored credential is never spent', async () => {
  const { url, provider, ask } = await withKey({});
  await fetch(`${url}/v1/chat/completions`, { method: 'POST', body: JSON.stringify({ model: 'm', messages }) });
  expect(provider.requests[0].headers.authorization).toBeUndefined();
  expect((await ask({}, { origin: 'https://page.example' })).status).toBe(403);
});

test.each([
  ['a wrong key', {}, { authorization: 'Bearer sluis_wrong' }, 401],
  ['an expired key', { expires_at: '2020-01-01T00:00:00Z' }, {}, 401],
  ["a reviewer's key", { role: 'approver' }, {}, 403],
  ['a model that is not the key’s', { models: ['small-*'] }, {}, 403],
  ['a key for many tenants, with none named', { tenants: ['*'] }, {}, 400],
  ['a tenant that is not the key’s', { tenants: ['a', 'b'] }, { 'x-sluis-tenant': 'c' }, 403],
  ['a policy that does not exist', { policy: 'gone' }, {}, 403],
  ['the client’s own key, with pass-through off', {}, { authorization: 'Bearer own' }, 401],
])('%s is refused', async (_, key, headers, status) => {
  const { ask, provider } = await withKey(key, { pass_through: false });
  expect(await ask({}, headers)).toMatchObject({ status, body: { error: { message: expect.any(String) } } });
  expect(provider.requests).toEqual([]);
});

test('revoking, the rate limit and the budget each stop a key', async () => {
  const limited = await withKey({ rate_limit: 1 });
  const answers = [await limited.ask(), await limited.ask(), await limited.ask()];
  expect(Number(answers.find(({ status }) => status === 429)?.headers.get('retry-after'))).toBeGreaterThan(0);

  const { ask, store, id } = await withKey(
    { budget: { usd: 1, per: 'total' } },
    { prices: { 'gpt-*': { input: 100_000, output: 0 } } },
  );
  expect((await ask()).status).toBe(200);
  expect((await ask()).body.error.code).toBe('budget_spent');
  await store.keys.revoke(id, 'test');
  expect((await ask()).status).toBe(401);
});

test('tools that a key may never use leave the list, and are stopped if called anyway', async () => {
  const { ask, provider } = await withKey({ tools: ['send_*'] });
  provider.reply({ calls: [READ] });
  expect(await ask()).toMatchObject({ calls: [], text: expect.stringContaining('was denied') });
  expect(provider.requests[0].body.tools.map((tool) => tool.function.name)).toEqual(['send_email']);
});

async function routed(extra = {}) {
  const [first, second] = [await providerFor(), await providerFor()];
  const agent = await withKey(
    {},
    {
      providers: { near: { url: first.url }, far: { url: `${second.url}/v1` } },
      models: {
        fast: [
          { provider: 'near', model: 'small' },
          { provider: 'far', model: 'large' },
        ],
      },
      ...extra,
    },
  );
  return { ...agent, first, second };
}

test('an alias falls back in order, and the record holds both names', async () => {
  const { ask, first, second, records, url } = await routed();
  first.reply({ status: 503, raw: '{}' }, { status: 400, raw: '{}' }, { status: 503, raw: '{}' });
  expect((await ask({ model: 'fast' })).text).toBe('Done.');
  expect([first.requests[0].model, second.requests[0].model]).toEqual(['small', 'large']);
  expect(records[0]).toMatchObject({ model_requested: 'fast', model_used: 'large', provider: 'far' });
  expect((await ask({ model: 'fast' })).status).toBe(400);
  // The client's own key must not reach a second provider.
  expect((await chat(url, { model: 'fast', messages })).status).toBe(503);
  expect(second.requests).toHaveLength(1);
});

test('policy limits which providers see which trust classes', async () => {
  const only = '{ trust_classes: [developer_instruction, authenticated_user_input] }';
  const { ask, first, second } = await routed({ policyText: `name: t\nproviders: { near: ${only}, openai: ${only} }` });
  await ask({ model: 'fast', messages: messages.slice(0, 2) });
  await ask({ model: 'fast' });
  expect([first.requests.length, second.requests.length]).toEqual([1, 1]);
  expect(await ask()).toMatchObject({ status: 403, raw: expect.stringContaining('see tool_output content') });
});
