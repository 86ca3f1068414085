import { expect, onTestFinished, test, vi } from 'vitest';
import { adminToken } from '../../src/admin/token.ts';
import { parseConfig } from '../../src/gateway/config.ts';
import { startGateway } from '../../src/gateway/gateway.ts';
import { openStore } from '../../src/store/open.ts';
import { sluis as run } from '../support/cli.ts';
import { clientOf, codeOf, office, send, sessionAt } from './office.ts';

function skip(minutes) {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + minutes * 60_000 });
  onTestFinished(() => vi.useRealTimers());
}

test('a link signs in once, however it is spelled and whoever races for it', async () => {
  const sluis = await office();
  const link = codeOf(sluis.link());
  const tries = await Promise.all([link, link, `${link}=`, ` ${link}`].map((link) => sessionAt(sluis.url, { link })));
  expect(tries.map(({ answer }) => answer.status).sort()).toEqual([200, 401, 401, 401]);
  const session = tries.find(({ answer }) => answer.status === 200);
  expect(session.answer.headers['set-cookie'][0]).toMatch(/; HttpOnly; SameSite=Strict$/);
  expect((await session.get('session')).body.grants).toMatchObject([{ role: 'admin', tenants: ['*'] }]);
  expect(await sluis.actions()).toMatchObject([{ action: 'session.start', details: { via: 'link' } }]);
});

test('links and sessions run out, and those of another installation never hold', async () => {
  const [sluis, other] = [await office(), await office()];
  const session = await sessionAt(sluis.url, { link: codeOf(sluis.link()) });
  const links = [other.link(), sluis.link()].map(codeOf);
  expect((await sessionAt(sluis.url, { link: links[0] })).answer.status).toBe(401);
  skip(16);
  expect((await sessionAt(sluis.url, { link: links[1] })).answer.status).toBe(401);
  expect((await session.get('session')).status).toBe(200);
  skip(12 * 60);
  expect((await session.get('session')).status).toBe(401);
});

test('a session holds on another replica, until it is ended on either', async () => {
  const sluis = await office();
  const store = await openStore({ data: sluis.data });
  const replica = await startGateway({ config: parseConfig({ port: 0, upstream: sluis.provider.url }), store });
  onTestFinished(() => replica.close().then(() => store.close()));
  const link = codeOf(sluis.link());
  const { headers, get } = await sessionAt(sluis.url, { link });
  expect((await sessionAt(replica.url, { link })).answer.status).toBe(401);
  expect((await send(`${replica.url}/sluis/api/session`, { method: 'DELETE', headers })).status).toBe(200);
  expect((await get('session')).status).toBe(401);
});

test("revoking a key ends its sessions, and an application's key starts none", async () => {
  const sluis = await office();
  const { key, secret } = await sluis.as('approver');
  const session = await sessionAt(sluis.url, { secret });
  expect((await session.get('approvals')).status).toBe(200);
  await sluis.store.keys.revoke(key.id, 'test');
  expect((await session.get('approvals')).status).toBe(401);
  expect((await sessionAt(sluis.url, { secret: (await sluis.as('application')).secret })).answer.status).toBe(403);
});

test('`sluis console` prints a link and the token, and rotating ends all that came before', async () => {
  const sluis = await office();
  const print = async (...flags) =>
    (await run(['console', '--data', sluis.data, '--url', sluis.url, ...flags])).stdout.trim();
  const [link, token] = await Promise.all([print(), print('--token')]);
  const withToken = (secret) => clientOf(sluis.url, { authorization: `Bearer ${secret}` }).get('keys');
  const [session, unused] = [await sessionAt(sluis.url, { link: codeOf(link) }), sluis.link()];
  expect([(await session.get('keys')).status, (await withToken(token)).status]).toEqual([200, 200]);
  expect((await sluis.ask({ messages: [] }, { authorization: `Bearer ${token}` })).status).toBe(401);

  const fresh = await print('--token', '--rotate');
  const after = [
    await session.get('keys'),
    await withToken(token),
    (await sessionAt(sluis.url, { link: codeOf(unused) })).answer,
  ];
  expect(after.map(({ status }) => status)).toEqual([401, 401, 401]);
  expect((await withToken(fresh)).status).toBe(200);
});

test('with console.token off, neither the token nor a link signs in', async () => {
  const sluis = await office({ console: { token: false } });
  expect((await sessionAt(sluis.url, { secret: await adminToken(sluis.store) })).answer.status).toBe(401);
  expect((await sessionAt(sluis.url, { link: codeOf(sluis.link()) })).answer.status).toBe(403);
});

test('a request from another page or under another name decides nothing', async () => {
  const sluis = await office({ public_url: 'https://sluis.example.com', console: { hosts: ['inner.example'] } });
  const id = await sluis.hold();
  const { headers } = await sessionAt(sluis.url, { link: codeOf(sluis.link()) });
  const statusWith = async (changed) =>
    (await clientOf(sluis.url, { ...headers, ...changed }).post(`approvals/${id}/approve`)).status;
  const refused = [
    [{ 'x-sluis-csrf': '' }, 401],
    [{ 'x-sluis-csrf': '0'.repeat(32) }, 401],
    [{ cookie: '' }, 401],
    [{ origin: 'https://other.example' }, 403],
    [{ origin: 'http://127.0.0.1:1' }, 403],
    [{ origin: 'null' }, 403],
    [{ 'sec-fetch-site': 'same-site' }, 403],
    [{ host: 'rebound.example', origin: 'http://rebound.example' }, 403],
    [{ host: 'localhost.rebound.example' }, 403],
    [{ 'content-type': 'text/plain' }, 415],
  ];
  for (const [changed, status] of refused) expect(await statusWith(changed), JSON.stringify(changed)).toBe(status);
  expect((await clientOf(sluis.url, { cookie: headers.cookie }).get(`approvals/${id}`)).status).toBe(401);
  expect((await send(`${sluis.url}/sluis/`, { headers: { host: 'rebound.example' } })).status).toBe(403);
  expect(await statusWith({ host: 'inner.example:8787', origin: 'https://sluis.example.com' })).toBe(200);
});
