import { expect, onTestFinished, test, vi } from 'vitest';
import { press, sharedBrowser, shows } from './browser.ts';
import { identityProvider } from './identity-provider.ts';
import { clientOf, office, sessionAt } from './office.ts';

const open = sharedBrowser();

const ACCOUNTS = {
  ann: { email: 'ann@example.com', email_verified: true, groups: ['reviewers'], tenant: 'acme' },
  sol: { email: 'sol@example.com', email_verified: true, groups: ['security'] },
  guest: { email: 'guest@example.com', email_verified: true, groups: ['visitors'] },
};

const GRANTS = [
  { value: 'reviewers', role: 'approver', tenants_claim: 'tenant' },
  { value: 'security', role: 'approver', tenants: ['*'], escalation_roles: ['security'] },
];

async function team({ isPublic = false } = {}) {
  vi.stubEnv('TEST_OIDC_SECRET', 'secret');
  onTestFinished(() => vi.unstubAllEnvs());
  const { issuer, register } = await identityProvider(ACCOUNTS);
  const client_secret_env = isPublic ? undefined : 'TEST_OIDC_SECRET';
  const sluis = await office({ console: { oidc: { issuer, client_id: 'sluis', client_secret_env, grants: GRANTS } } });
  const authentication = isPublic ? { token_endpoint_auth_method: 'none' } : { client_secret: 'secret' };
  register({ redirect_uris: [`${sluis.url}/sluis/sign-in`], ...authentication });
  return sluis;
}

async function signIn(page, name) {
  await press(page, 'Sign in with your organization');
  await page.getByLabel('Name').fill(name);
  await press(page, 'Continue');
  return page;
}

test('a review link leads through the provider to the call, which is escalated to another role and approved', async () => {
  const sluis = await team();
  await sluis.hold({ tenant: 'globex' });
  const link = `${sluis.url}/sluis/approvals/${await sluis.hold({ tenant: 'acme' })}`;

  const ann = await signIn(await open(link), 'ann');
  await press(ann, 'Escalate');
  expect([ann.url(), (await ann.content()).includes('globex')]).toEqual([link, false]);
  await ann.getByLabel('Role').selectOption('security');
  await press(ann, 'Escalate the call');
  await shows(ann, 'takes the role security');

  const sol = await signIn(await open(link), 'sol');
  await press(sol, 'Approve');
  await shows(ann, 'Approved by oidc:sol@example.com');
  expect((await sluis.actions()).map(({ actor, action }) => `${actor} ${action}`)).toEqual([
    'oidc:ann@example.com session.start',
    'oidc:ann@example.com approval.escalate',
    'oidc:sol@example.com session.start',
    'oidc:sol@example.com approval.approve',
  ]);
});

test('an account without a grant is told so, and gets no session', async () => {
  const sluis = await team({ isPublic: true });
  await shows(await signIn(await open(`${sluis.url}/sluis/`), 'guest'), 'Your account has no role here');
  expect(await sluis.actions()).toEqual([]);
});

test("the provider's answer holds once, and only for the browser that asked", async () => {
  const sluis = await team();
  const page = await open(`${sluis.url}/sluis/`);
  const sent = new Promise((resolve) =>
    page.route('**/api/session', (route) =>
      route.request().method() === 'POST'
        ? route.abort().then(() => resolve(route.request().postDataJSON()))
        : route.continue(),
    ),
  );
  await signIn(page, 'ann');
  const { flow, query } = await sent;
  const otherFlow = (await clientOf(sluis.url, {}).post('session/oidc')).body.flow;
  const statuses = [];
  for (const tried of [otherFlow, '', flow, flow])
    statuses.push((await sessionAt(sluis.url, { flow: tried, query })).answer.status);
  expect(statuses).toEqual([401, 401, 200, 401]);
});
