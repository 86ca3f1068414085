import { expect, test } from 'vitest';
import { commitAll, times } from '../places.ts';
import { commitOf } from '../samples.ts';

const OLD = '2020-01-01T00:00:00.000Z';

export function evidenceSuite(place) {
  async function twoChains() {
    const made = await place();
    await commitAll(made.store, times(6));
    await commitAll(await made.open(), times(3));
    return made;
  }

  test.each([
    [
      ["update records set body = replace(body, 'allowed', 'blocked') where chain = 1 and seq = 3"],
      { kind: 'edited', chain: 1, seq: 3 },
    ],
    [['update records set at = at + 1 where chain = 1 and seq = 3'], { kind: 'edited', chain: 1, seq: 3 }],
    [["update records set tenant = 'other' where chain = 1 and seq = 3"], { kind: 'hidden', chain: 1, seq: 3 }],
    [['delete from records where chain = 1 and seq in (2, 3)'], { kind: 'removed', chain: 1, seq: 2, through: 3 }],
    [['delete from records where chain = 1 and seq > 4'], { kind: 'cut', chain: 1, seq: 5, through: 6 }],
    [
      [
        'delete from records where chain = 1 and seq > 4',
        'update chains set seq = 4, hash = (select hash from records where chain = 1 and seq = 4) where chain = 1',
      ],
      { kind: 'head_changed', chain: 1, seq: 4 },
    ],
    [
      ['delete from records where chain = 2', 'delete from chains where chain = 2'],
      { kind: 'chain_missing', chain: 2 },
    ],
    [
      [
        'delete from records where chain = 2',
        'delete from chains where chain = 2',
        "update sluis_meta set value = '1 0' where name = 'chains'",
      ],
      { kind: 'count_changed' },
    ],
    [
      [
        "insert into records (chain, seq, id, at, tenant, retention_class, hash, body) values (2, 4, 'x', 0, 'acme', 'standard', 'x', '{}')",
      ],
      { kind: 'inserted', chain: 2, seq: 4 },
    ],
  ])('%j is reported, also after more was written', async (statements, fault) => {
    const { store, open, sql } = await twoChains();
    for (const statement of statements) await sql(statement);
    expect((await store.evidence.verify()).faults).toMatchObject([fault]);
    await store.commit(commitOf());
    await (await open()).commit(commitOf());
    expect((await store.evidence.verify()).ok).toBe(false);
  });

  test('a row planted where the next record goes does not stop the recording', async () => {
    const { store, sql } = await twoChains();
    await sql(
      "insert into records (chain, seq, id, at, tenant, retention_class, hash) values (1, 7, 'x', 0, 'acme', 'standard', 'x')",
    );
    expect(await store.commit(commitOf())).toBe(true);
    expect((await store.evidence.verify()).faults).toMatchObject([{ kind: 'inserted', chain: 1, seq: 7 }]);
  });

  test('only a kept checkpoint shows a store that was set back to an older copy', async () => {
    const { store, sql } = await twoChains();
    const [{ hash, mac }] = await sql('select hash, mac from chains where chain = 1');
    await commitAll(store, times(2));
    const kept = await store.evidence.checkpoint();
    expect(await store.evidence.verify(kept)).toMatchObject({ ok: true, kept_checkpoint_at: kept.at });
    await sql('delete from records where seq > 6');
    await sql(`update chains set seq = 6, hash = '${hash}', mac = '${mac}' where chain = 1`);
    expect(await store.evidence.verify()).toMatchObject({ ok: true, kept_checkpoint_at: null });
    expect((await store.evidence.verify(kept)).faults).toMatchObject([{ kind: 'cut', chain: 1, seq: 7, through: 8 }]);
  });

  test('pruning erases one class before one time, with its transcripts, and the chain still verifies', async () => {
    const { store } = await place();
    const old = commitOf({ at: OLD });
    await store.commit({ ...old, notes: [{ kind: 'transcript', key: old.record.id, value: 'words' }] });
    await commitAll(store, [...times(600, () => ({ at: OLD })), { at: OLD, retention_class: 'legal' }, {}]);
    const before = Date.parse('2021-01-01');
    expect(await store.pruner.count('standard', before)).toBe(601);
    expect(await store.pruner.prune('standard', before, 'ops')).toBe(601);
    expect(await store.pruner.prune('standard', before, 'ops')).toBe(0);
    expect(await store.pruner.prune('administrative', Date.now(), 'ops')).toBe(0);
    await expect(store.pruner.prune('legal', Date.now() + 60_000, 'ops')).rejects.toThrow(/future/);
    await expect(store.pruner.prune('permanent', Date.now(), 'ops')).rejects.toMatchObject({ code: 'USAGE' });
    expect(await store.records.get(old.record.id)).toBe('pruned');
    expect((await store.notes('acme', 'transcript', [old.record.id])).size).toBe(0);
    expect((await store.records.search()).items).toHaveLength(3);
    expect(await store.evidence.verify()).toMatchObject({ ok: true, records: 604, pruned: 601 });
  });
}
