import { expect, test, vi } from 'vitest';
import { APPROVE, commitAll, hold, times } from '../places.ts';
import { approval, commitOf } from '../samples.ts';

const later = (milliseconds) => vi.setSystemTime(Date.now() + milliseconds);

export function commitSuite(place) {
  test('a commit survives a restart, and the next process goes on in the same chain', async () => {
    const { store, open } = await place();
    const commit = commitOf({}, { durable: true });
    const pending = store.commit(commit);
    await store.close();
    expect(await pending).toBe(true);
    const again = await open();
    await again.commit(commitOf());
    expect(await again.records.get(commit.record.id)).toEqual(commit.record);
    expect(await again.evidence.verify()).toMatchObject({ ok: true, records: 2, chains: 1 });
  });

  test('replicas write a chain each', async () => {
    const { store, open } = await place();
    await Promise.all([store, await open(), await open()].map((replica) => commitAll(replica, times(70))));
    expect(await store.evidence.verify()).toMatchObject({ ok: true, records: 210, chains: 3 });
  });

  test('a commit that cannot be stored leaves nothing, and fails no other', async () => {
    const { store } = await place();
    const held = await hold(store);
    const bad = commitOf({}, { approvals: [held], notes: [{ kind: 'k', key: 'a', value: 'v' }] });
    const results = await Promise.allSettled([commitOf(), bad, commitOf()].map((commit) => store.commit(commit)));
    expect(results).toMatchObject([{ value: true }, { reason: { code: 'AUDIT_UNAVAILABLE' } }, { value: true }]);
    expect(await store.records.get(bad.record.id)).toBeUndefined();
    expect((await store.notes('acme', 'k', ['a'])).size).toBe(0);
    expect(await store.evidence.verify()).toMatchObject({ ok: true, records: 3 });
  });

  test('notes are replaced, expire, and belong to one tenant and kind', async () => {
    const { store } = await place();
    const note = (key, value, ttl) => ({ kind: 'echo', key, value, ttl });
    await Promise.all([
      store.remember('acme', [note('a', 'old'), note('b\0', 'brief', 5)]),
      store.remember('acme', [note('a', 'new')]),
    ]);
    const keys = ['a', 'b\0', ...times(40_000, String)];
    expect(Object.fromEntries(await store.notes('acme', 'echo', keys))).toEqual({ a: 'new', 'b\0': 'brief' });
    expect((await store.notes('other', 'echo', ['a'])).size).toBe(0);
    expect((await store.notes('acme', 'tools', ['a'])).size).toBe(0);
    later(6000);
    expect([...(await store.notes('acme', 'echo', ['a', 'b\0'])).keys()]).toEqual(['a']);
  });

  test('look-ups that are made together each get their own notes only', async () => {
    const { store } = await place();
    await store.remember('acme', [{ kind: 'echo', key: 'a', value: 'of acme' }]);
    await store.remember('other', [{ kind: 'echo', key: 'b', value: 'of other' }]);
    const found = await Promise.all([
      store.notes('acme', 'echo', ['a', 'b']),
      store.notes('other', 'echo', ['a', 'b']),
      store.notes('acme', 'tools', ['a']),
      store.notes('acme', 'echo', ['a']),
    ]);
    expect(found.map(Object.fromEntries)).toEqual([{ a: 'of acme' }, { b: 'of other' }, {}, { a: 'of acme' }]);
  });

  test('an approval reads back as it was stored, for its tenant only', async () => {
    const { store } = await place();
    const held = await hold(store, { bundle: 'b1' });
    expect(await store.approval('acme', held.id)).toEqual(held);
    expect(await store.approval('other', held.id)).toBeUndefined();
    expect(await store.decideApproval('other', held.id, APPROVE)).toBe(false);
  });

  test('racing replicas redeem an approval once, which erases its payload', async () => {
    const { store, open, sql } = await place();
    const replicas = [store, await open()];
    const { id } = await hold(store);
    const decided = await Promise.all(replicas.map((replica) => replica.decideApproval('acme', id, APPROVE)));
    const redeemed = await Promise.all(
      times(10, (i) => replicas[i % 2].commit(commitOf({ outcome: 'confirmed' }, { redeems: [id] }))),
    );
    expect([decided.filter(Boolean).length, redeemed.filter(Boolean).length]).toEqual([1, 1]);
    expect((await store.records.search({ outcome: 'confirmed' })).items).toHaveLength(1);
    expect(await store.approval('acme', id)).toMatchObject({ status: 'released', released_at: expect.any(String) });
    expect(await sql('select payload from approvals')).toEqual([{ payload: null }]);
  });

  test.each([
    ['pending', async () => {}],
    ['rejected', (store, id) => store.decideApproval('acme', id, { status: 'rejected', by: 'reviewer' })],
    ['expired', (store, id) => store.decideApproval('acme', id, APPROVE).then(() => later(2000))],
    [
      'revoked',
      (store, id) => store.decideApproval('acme', id, APPROVE).then(() => store.approvals.revokeBundle('b1', 'ops')),
    ],
  ])('a commit that also redeems a %s approval stores and redeems nothing', async (status, settle) => {
    const { store } = await place();
    const good = await hold(store);
    const other = await hold(store, { bundle: 'b1', expires_at: new Date(Date.now() + 1900).toISOString() });
    vi.setSystemTime(Date.parse(other.created_at));
    await store.decideApproval('acme', good.id, APPROVE);
    await settle(store, other.id);
    const commit = commitOf({}, { redeems: [good.id, other.id] });
    expect(await store.commit(commit)).toBe(false);
    expect(await store.records.get(commit.record.id)).toBeUndefined();
    expect((await store.approval('acme', good.id)).status).toBe('approved');
    expect((await store.approvals.list({ status })).items.map(({ id }) => id)).toEqual([other.id]);
    expect('payload' in (await store.approval('acme', other.id))).toBe(status === 'pending');
  });

  test('an approval is not redeemed by another tenant, or twice in one commit', async () => {
    const { store } = await place();
    const { id } = await hold(store);
    await store.decideApproval('acme', id, APPROVE);
    expect(await store.commit(commitOf({ tenant: 'other' }, { redeems: [id] }))).toBe(false);
    expect(await store.commit(commitOf({}, { redeems: [id, id] }))).toBe(false);
    expect(await store.commit(commitOf({}, { redeems: [id] }))).toBe(true);
  });

  test("open approvals are the key's own, without payloads, with those of the conversation first", async () => {
    const { store } = await place();
    const mine = approval({ conversation: 'mine', created_at: '2020-01-01T00:00:00.000Z' });
    const others = [approval(), approval(), approval({ key_id: 'other' }), approval({ expires_at: mine.created_at })];
    await store.commit(commitOf({}, { approvals: [...others, mine] }));
    expect(await store.openApprovals('acme', mine.key_id, 'mine', 1)).toEqual([{ ...mine, payload: undefined }]);
    expect(await store.openApprovals('acme', mine.key_id, 'mine', 10)).toHaveLength(3);
  });

  test('approvals are listed by tenant, in pages', async () => {
    const { store } = await place();
    await Promise.all(times(7, (i) => hold(store, { tenant: ['a', 'b', 'c'][i % 3] })));
    const first = await store.approvals.list({ tenants: ['a', 'b'], limit: 3 });
    const second = await store.approvals.list({ tenants: ['a', 'b'], limit: 3, cursor: first.next });
    expect(new Set([...first.items, ...second.items].map(({ id }) => id)).size).toBe(5);
    expect(second.next).toBeUndefined();
    expect((await store.approvals.list({ tenants: [] })).items).toEqual([]);
  });

  test('upkeep erases what has expired, and prunes only the classes that it is given', async () => {
    const { store, sql } = await place();
    const at = '2020-01-01T00:00:00.000Z';
    await hold(store, { expires_at: at });
    await store.remember(
      'acme',
      times(450, (i) => ({ kind: 'k', key: `${i}`, value: 'v', ttl: i === 0 ? undefined : 0 })),
    );
    await store.documents.put({ tenant: 'acme', kind: 'k', id: 'd' }, 1, { version: 0, ttl: 0 });
    await commitAll(store, [{ at }, { at, retention_class: 'short' }]);
    const warnings = [];
    store.startUpkeep({ retention: { short: 30 }, warn: (message) => warnings.push(message) });
    await expect.poll(() => sql('select id from documents'), { timeout: 20_000 }).toEqual([]);
    await expect
      .poll(() => sql('select retention_class from records where body is null'), { timeout: 20_000 })
      .toEqual([{ retention_class: 'short' }]);
    expect(await sql('select status, payload from approvals')).toEqual([{ status: 'expired', payload: null }]);
    expect(await sql("select tenant from records where body like '%approval.expire%'")).toEqual([{ tenant: 'acme' }]);
    expect(await sql('select id from notes')).toHaveLength(1);
    expect(warnings.filter((message) => message.includes('failed'))).toEqual([]);
  });
}
