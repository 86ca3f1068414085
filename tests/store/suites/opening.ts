import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { backUp, restore } from '../../../src/store/copy.ts';
import { openStore } from '../../../src/store/open.ts';
import { tempFolder } from '../../support/cli.ts';
import { APPROVE, commitAll, hold, times } from '../places.ts';

const KEY = 'ab'.repeat(32);

export function openingSuite(place, emptyPlace) {
  test('processes that start together agree on one store and one key', async () => {
    const options = await emptyPlace();
    const stores = await Promise.all(times(4, () => openStore(options)));
    expect(new Set(stores.map(({ keyring }) => keyring.hash('a', 'b'))).size).toBe(1);
    await Promise.all(stores.map((store) => store.close()));
  });

  test('reading an empty place creates nothing', async () => {
    const options = await emptyPlace();
    await expect(openStore({ ...options, create: false })).rejects.toMatchObject({ code: 'NOT_FOUND' });
    expect(readdirSync(options.data)).toEqual([]);
  });

  test('a wrong, malformed or lost master key is named, and no new one is made', async () => {
    const { open, options } = await place();
    await expect(open({ masterKey: KEY })).rejects.toThrow(/key in SLUIS_MASTER_KEY is not the one/);
    await expect(open({ masterKey: 'hunter2' })).rejects.toThrow(/not 32 bytes/);
    rmSync(join(options.data, 'master.key'));
    await expect(open()).rejects.toThrow(/needs its master key/);
    expect(readdirSync(options.data)).not.toContain('master.key');
  });

  test('a store from a newer version is refused', async () => {
    const { open, sql } = await place();
    await sql("update sluis_meta set value = '999' where name = 'version'");
    await expect(open()).rejects.toMatchObject({ code: 'STORE_TOO_NEW' });
  });

  test('a backup restores into an empty place only, and without its open approvals', async () => {
    const { store, options } = await place({ masterKey: KEY });
    await commitAll(store, times(600));
    const { id } = await hold(store);
    await store.decideApproval('acme', id, APPROVE);
    const { secret, key } = await store.keys.create({}, 'ops');
    await store.remember('acme', [{ kind: 'k', key: 'a', value: 'kept' }]);
    const kept = await store.evidence.checkpoint();
    const file = join(tempFolder(), 'backup.db');
    expect(await backUp(options, file, 'ops')).toMatchObject({ records: 603 });
    expect(() => backUp(options, file, 'ops')).toThrow(/exists already/);

    const target = { ...(await emptyPlace()), masterKey: KEY };
    await expect(restore(file, options, 'ops')).rejects.toMatchObject({ code: 'CONFLICT' });
    await expect(restore(file, { ...target, masterKey: undefined }, 'ops')).rejects.toThrow(/needs its master key/);
    await restore(file, target, 'ops');
    const restored = (await place(target)).store;
    expect(await restored.evidence.verify(kept)).toMatchObject({ ok: true, records: 604 });
    expect(await restored.keys.find(secret)).toEqual(key);
    expect((await restored.notes('acme', 'k', ['a'])).get('a')).toBe('kept');
    expect(await restored.reports.usage('key')).toEqual(await store.reports.usage('key'));
    expect((await restored.approval('acme', id)).status).toBe('revoked');
  });
}
