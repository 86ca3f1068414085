import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { history } from '../support/mail-agent.ts';
import { office, send } from './office.ts';

const EXAMPLE = readFileSync(new URL('../../console/src/pages/policy/example.yaml', import.meta.url), 'utf8');

test('a review link serves the console, whose files load from the gateway under a strict policy', async () => {
  const { url } = await office();
  const link = `${url}/sluis/approvals/apr_0`;
  const { raw, headers } = await send(link);
  expect(headers['content-security-policy']).toMatch(/^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/);
  expect(headers['content-security-policy']).not.toMatch(/unsafe|\*/);
  const files = [...raw.matchAll(/(?:src|href)="([^"]+)"/g)].map(([, path]) => new URL(path, link));
  expect(files.map(({ origin }) => origin)).toEqual([url, url, url]);
  for (const file of files) expect((await send(file)).headers['content-type']).toMatch(/javascript|css|svg/);
  expect((await send(`${url}/sluis/assets/..%2F..%2F..%2Fpackage.json`)).status).toBe(404);
});

test('records, a trace, totals and tools come from real traffic', async () => {
  const sluis = await office({ mode: 'report' });
  await sluis.hold();
  await sluis.ask({ messages: history() });
  const { get } = await sluis.as('viewer');
  const { items, next } = (await get('records?outcome=decision&limit=1')).body;
  expect(items).toMatchObject([{ outcome: 'allowed' }]);
  expect((await get(`records?outcome=decision&cursor=${next}`)).body.items).toMatchObject([{ outcome: 'escalated' }]);
  expect((await get(`conversations/${items[0].conversation}`)).body.items).toHaveLength(2);
  expect((await get('overview?by=tenant')).body).toMatchObject({
    usage: [{ tenant: 'default', requests: 2 }],
    would_have_stopped: [{ tool: 'send_email', decision: 'confirm', calls: 1 }],
  });
  expect((await get('policy')).body.tools).toMatchObject([
    { tool: 'search_docs', impact: 'read' },
    { tool: 'send_email', impact: 'external', arguments: { to: 'destination' } },
  ]);
});

test.each([
  [{}, 'confirm'],
  [{ policy: 'read-only' }, 'deny'],
  [{ policy_text: 'rules: [{ allow: [send_email] }]' }, 'allow'],
])('the playground decides its example with %j, and stores nothing', async (policy, kind) => {
  const sluis = await office();
  const { body } = await (await sluis.as('admin')).post('policy/explain', { conversation: EXAMPLE, ...policy });
  expect(body.calls.map(({ decision }) => decision.kind)).toEqual(['allow', kind]);
  expect((await sluis.store.records.search({ outcome: 'decision' })).items).toEqual([]);
});

test('a key made in the API calls models until it is revoked there', async () => {
  const sluis = await office();
  const admin = await sluis.as('admin');
  const { id, secret } = (await admin.post('keys', { name: 'shop', tenants: ['acme'] })).body;
  const status = async () => (await sluis.ask({ messages: history() }, { authorization: `Bearer ${secret}` })).status;
  expect(await status()).toBe(200);
  expect((await admin.get('keys')).raw).not.toContain(secret);
  expect((await admin.post(`keys/${id}/revoke`)).body.status).toBe('revoked');
  expect(await status()).toBe(401);
  const done = (await sluis.actions()).filter(({ actor }) => actor === admin.key.id);
  expect(done.map(({ action }) => action)).toEqual(['key.create', 'key.revoke']);
});

test('bad input gets an error that names its cause', async () => {
  const sluis = await office();
  const { get, post } = await sluis.as('admin');
  const cases = [
    [get('records?limit=0'), 400, /^limit: /],
    [get('records?since=yesterday'), 400, /^since: /],
    [get('records?outcom=blocked'), 400, /outcom/],
    [get('records?cursor=x'), 400, /cursor/],
    [get('nothing'), 404, /openapi\.json/],
    [get('approvals/%zz'), 400, /malformed/],
    [get('policy?policy=./package.json'), 404, /no policy/],
    [post('keys', '{"name":'), 400, /The body/],
    [post('keys', { role: 'viewer', tools: [] }), 400, /no effect/],
    [post('keys', { policy: 'absent' }), 403, /neither a preset/],
    [post('policy/explain', { conversation: 'hello' }), 400, /list of messages/],
    [post('policy/explain', { conversation: '[]', policy_text: 'rulez: []' }), 400, /policy:1:1.*rules/],
    [post('policy/explain', { conversation: 'x'.repeat(300_000) }), 400, /^conversation: /],
    [post('session/oidc'), 404, /console\.oidc/],
  ];
  await Promise.all(cases.map(([answer]) => answer));
  for (const [answer, status, message] of cases) {
    expect(await answer).toMatchObject({ status, body: { error: { message: expect.stringMatching(message) } } });
  }
  expect(sluis.errors).toEqual([]);
});
