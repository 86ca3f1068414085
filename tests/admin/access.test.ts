import { expect, test } from 'vitest';
import { grantsFor } from '../../src/admin/oidc.ts';
import { reviewerFor, scopeFor } from '../../src/admin/principal.ts';
import { parseConfig } from '../../src/gateway/config.ts';
import { clientOf, office, send } from './office.ts';

const RANKS = ['viewer', 'approver', 'admin'];

test('every operation in the OpenAPI document refuses a stranger, an application and a lower role', async () => {
  const sluis = await office();
  const { paths } = (await clientOf(sluis.url, {}).get('openapi.json')).body;
  const callers = { stranger: { headers: {} } };
  for (const role of ['application', ...RANKS]) callers[role] = await sluis.as(role);
  const limited = await sluis.as('admin', ['acme']);
  const open = [];
  for (const [path, operations] of Object.entries(paths)) {
    for (const [method, { description, operationId }] of Object.entries(operations)) {
      const statusFor = async ({ headers }) =>
        (await send(`${sluis.url}/sluis/api${path.replace('{id}', 'x')}`, { method, headers })).status;
      const needed = RANKS.findIndex((role) => description?.includes(role));
      if (needed < 0) open.push(operationId);
      for (const [name, caller] of needed < 0 ? [] : Object.entries(callers)) {
        const refusal = name === 'stranger' ? [401] : [403];
        const wanted = RANKS.indexOf(name) >= needed ? [200, 400, 404] : refusal;
        expect(wanted, `${name}: ${operationId}`).toContain(await statusFor(caller));
      }
      if (description?.includes('all tenants')) expect(await statusFor(limited)).toBe(403);
    }
  }
  expect(open).toEqual(['getSignInMethods', 'startOidc', 'signIn']);
  expect(paths['/keys'].post.description).toBe('Takes the role admin.');
  expect(paths['/approvals/{id}/edit'].post.requestBody.content['application/json'].schema.required).toEqual([
    'arguments',
  ]);
  expect(sluis.errors).toEqual([]);
});

test('a viewer sees that a call waits, but neither reads nor decides it', async () => {
  const sluis = await office();
  const id = await sluis.hold();
  const viewer = await sluis.as('viewer');
  const { body, raw } = await viewer.get(`approvals/${id}`);
  expect(body).toMatchObject({ status: 'pending', can_decide: false });
  expect(raw).not.toContain('the report');
  expect((await viewer.post(`approvals/${id}/approve`)).status).toBe(403);
});

test("a tenant's admin finds nothing of another tenant", async () => {
  const sluis = await office();
  const theirs = await sluis.hold({ tenant: 'globex' });
  const [record] = sluis.records;
  const { key } = await sluis.as('viewer', ['globex']);
  const admin = await sluis.as('admin', ['acme']);
  expect((await admin.get('policy')).body).toMatchObject({ tools: [] });
  await sluis.hold({ tenant: 'acme' });

  for (const path of ['approvals', 'records', 'overview', 'keys']) {
    const { raw } = await admin.get(path);
    expect([raw.includes('acme'), raw.includes('globex')], path).toEqual([true, false]);
  }
  for (const path of [`approvals/${theirs}`, `records/${record.id}`, `conversations/${record.conversation}`])
    expect((await admin.get(path)).status, path).toBe(404);
  for (const path of [`approvals/${theirs}/approve`, `approvals/${theirs}/reject`, `keys/${key.id}/revoke`])
    expect((await admin.post(path)).status, path).toBe(404);
  for (const path of ['approvals', 'records', 'overview'])
    expect((await admin.get(`${path}?tenant=globex`)).status, path).toBe(403);
  for (const tenants of [['globex'], ['*'], ['acme', 'globex']])
    expect((await admin.post('keys', { role: 'admin', tenants })).status).toBe(403);
  expect((await admin.post('keys', {})).body.tenants).toEqual(['acme']);
  expect((await admin.post('policy/explain', { conversation: '[]', policy_text: 'rules: []' })).status).toBe(403);
  expect((await admin.get('policy')).body).not.toHaveProperty('rules');
  expect((await sluis.store.approval('globex', theirs)).status).toBe('pending');
  expect((await sluis.store.keys.get(key.id)).status).toBe('active');
});

const withGrants = (grants) =>
  parseConfig({ console: { oidc: { issuer: 'https://id.example', client_id: 'c', grants } } });

const GRANTS = [
  { value: 'staff', role: 'viewer', tenants: ['*'] },
  { value: 'reviewers', role: 'approver', tenants_claim: 'org.tenants', escalation_roles: ['security'] },
  { claim: 'email', value: 'root@example.com', role: 'admin', tenants: ['*'] },
];

test.each([
  { claims: { groups: ['staff'] }, views: undefined, approves: [] },
  { claims: { groups: ['staff', 'reviewers'], org: { tenants: ['acme'] } }, views: undefined, approves: ['acme'] },
  { claims: { groups: 'reviewers', 'org.tenants': 'acme' }, views: ['acme'], approves: ['acme'] },
  { claims: { groups: ['reviewers'], org: { tenants: ['*'] } }, views: [], approves: [] },
  { claims: { groups: ['staffers'] }, views: [], approves: [] },
  { claims: { email: 'root@example.com' }, views: [], approves: [] },
  { claims: { email: 'root@example.com', email_verified: true }, views: undefined, approves: undefined },
])('the claims $claims', ({ claims, views, approves }) => {
  const principal = { name: 'x', grants: grantsFor(withGrants(GRANTS).console.oidc, claims) };
  expect([scopeFor(principal, 'viewer').tenants, scopeFor(principal, 'approver').tenants]).toEqual([views, approves]);
  expect(reviewerFor(principal, 'globex').roles).not.toContain('security');
});

test.each([
  [{ value: 'a', role: 'admin' }, /either tenants/],
  [{ value: 'a', role: 'owner', tenants: ['*'] }, /"owner" is not allowed/],
  [{ value: 'a', role: 'viewer', tenants: ['*'], escalation_roles: ['security'] }, /needs the role approver/],
  [{ value: 'a', role: 'approver', tenants: ['*'], escalation_roles: ['admin'] }, /names of your own/],
])('the grant %j is refused', (grant, message) => {
  expect(() => withGrants([grant])).toThrow(message);
});
