import { expect, test, vi } from 'vitest';
import { commitAll, times } from '../places.ts';

const actions = async (store) => (await store.records.search({ outcome: 'action' })).items.map(({ action }) => action);

export function keySuite(place) {
  test('a key is found by its secret until it is revoked, on every replica', async () => {
    const { store, open, sql } = await place();
    const replica = await open();
    const { key, secret } = await store.keys.create({ tenants: ['acme'], tools: ['docs.*'] }, 'ops');
    expect(await replica.keys.find(secret)).toEqual(key);
    expect(await replica.keys.find(`${secret}0`)).toBeUndefined();
    expect(await store.keys.revoke(key.id, 'ops', { tenants: ['other'] })).toBe(false);
    expect([await store.keys.revoke(key.id, 'ops'), await store.keys.revoke(key.id, 'ops')]).toEqual([true, false]);
    expect(await replica.keys.find(secret)).toBeUndefined();
    expect(await actions(store)).toEqual(['key.revoke', 'key.create']);
    expect(JSON.stringify([await sql('select * from keys'), await sql('select * from records')])).not.toContain(
      secret.slice(6),
    );
  });

  test('a key expires after 90 days unless told otherwise', async () => {
    const { store } = await place();
    const made = [await store.keys.create({}, 'ops'), await store.keys.create({ expires_at: null }, 'ops')];
    vi.setSystemTime(Date.now() + 90 * 86_400_000);
    expect(await Promise.all(made.map(({ secret }) => store.keys.find(secret)))).toEqual([undefined, made[1].key]);
  });

  test("a bundle's keys are revoked together, and a tenant sees only its own", async () => {
    const { store } = await place();
    for (const settings of [
      { bundle: 'b1', tenants: ['a'] },
      { bundle: 'b1', tenants: ['a', 'b'] },
      { bundle: 'b2' },
    ]) {
      await store.keys.create(settings, 'ops');
    }
    expect([await store.keys.revokeBundle('b1', 'ops'), await store.keys.revokeBundle('b1', 'ops')]).toEqual([2, 0]);
    expect(await store.keys.list({ tenants: ['a'] })).toMatchObject([{ tenants: ['a'], status: 'revoked' }]);
  });

  test('replicas share one rate limit', async () => {
    const { store, open } = await place();
    const replicas = [store, await open()];
    const { key } = await store.keys.create({ rate_limit: 25 }, 'ops');
    vi.setSystemTime('2030-01-01T00:00:40Z');
    const results = await Promise.allSettled(times(60, (i) => replicas[i % 2].keys.admit(key)));
    expect(results.filter(({ status }) => status === 'fulfilled')).toHaveLength(25);
    await expect(store.keys.admit(key)).rejects.toMatchObject({ code: 'RATE_LIMITED', details: { retry_after: 20 } });
    vi.setSystemTime('2030-01-01T00:01:00Z');
    await expect(store.keys.admit(key)).resolves.toBeUndefined();
  });

  test.each([
    ['day', '2030-01-15T23:59:59Z', '2030-01-16T00:00:00Z'],
    ['month', '2030-01-31T23:59:59Z', '2030-02-01T00:00:00Z'],
  ])('replicas and tenants share one budget, which starts again each %s', async (per, last, next) => {
    const { store, open } = await place();
    const { key } = await store.keys.create({ tenants: ['*'], budget: { usd: 1, per } }, 'ops');
    vi.setSystemTime('2030-01-15T12:00:00Z');
    await commitAll(store, [
      { key_id: key.id },
      { key_id: key.id, application: 'b' },
      { key_id: key.id, tenant: 'b' },
      {},
    ]);
    await store.keys.admit(key);
    await commitAll(await open(), [{ key_id: key.id }]);
    vi.setSystemTime(last);
    await expect(store.keys.admit(key)).rejects.toMatchObject({ code: 'BUDGET_SPENT' });
    vi.setSystemTime(next);
    await expect(store.keys.admit(key)).resolves.toBeUndefined();
  });
}

export function documentSuite(place) {
  const address = { tenant: 'acme', kind: 'rollout', id: 'current' };

  test('of racing writers one wins, and only its action is recorded', async () => {
    const { store, open } = await place();
    const replicas = [store, await open()];
    const action = { tenant: 'acme', actor: 'ops', action: 'rollout.step', subject: 'b1' };
    for (const version of [0, 1]) {
      const results = await Promise.all(
        times(6, (i) => replicas[i % 2].documents.put(address, { i }, { version, action })),
      );
      expect(results.filter(Boolean)).toEqual([version + 1]);
      expect(await store.documents.get(address)).toMatchObject({
        version: version + 1,
        value: { i: results.indexOf(version + 1) },
      });
    }
    expect(await actions(store)).toEqual(['rollout.step', 'rollout.step']);
    expect(await store.documents.delete(address, { version: 1 })).toBe(false);
    expect(await store.documents.delete(address, { version: 2 })).toBe(true);
    expect(await store.documents.get(address)).toBeUndefined();
  });

  test('a document that expired is gone, and can be created again', async () => {
    const { documents } = (await place()).store;
    await documents.put(address, 'old', { version: 0, ttl: 60 });
    vi.setSystemTime(Date.now() + 60_000);
    expect(await documents.get(address)).toBeUndefined();
    expect(await documents.put(address, 'stale', { version: 1 })).toBeUndefined();
    expect(await documents.put(address, 'new', { version: 0 })).toBe(2);
  });

  test('documents are listed by kind and tenant, and do not open in another row', async () => {
    const { store, sql } = await place();
    for (const [i, tenant] of ['a', 'a', 'a', 'b'].entries()) {
      await store.documents.put({ tenant, kind: 'pin', id: `${i}` }, i, { version: 0 });
    }
    await store.documents.put({ tenant: 'a', kind: 'other', id: '9' }, 9, { version: 0 });
    const first = await store.documents.list('pin', { tenants: ['a'], limit: 2 });
    const second = await store.documents.list('pin', { tenants: ['a'], cursor: first.next });
    expect([...first.items, ...second.items].map(({ value }) => value)).toEqual([2, 1, 0]);
    await sql("update documents set tenant = 'c' where tenant = 'b'");
    await expect(store.documents.get({ tenant: 'c', kind: 'pin', id: '3' })).rejects.toThrow();
  });
}
