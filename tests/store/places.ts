import { readFileSync } from 'node:fs';
import { onTestFinished } from 'vitest';
import { openDatabase } from '../../src/store/connect.ts';
import { openStore } from '../../src/store/open.ts';
import { tempFolder } from '../support/cli.ts';
import { approval, commitOf } from './samples.ts';

/** A new store. `open()` gives another replica of it, and `sql()` reaches its tables directly. */
export async function newPlace(given = {}) {
  const options = { data: tempFolder(), ...given };
  async function open(more = {}) {
    const store = await openStore({ ...options, ...more });
    onTestFinished(() => store.close());
    return store;
  }
  async function sql(text) {
    const db = await openDatabase(options);
    return db.rows({ sql: text, parameters: [] }).finally(() => db.close());
  }
  return { options, open, sql, store: await open() };
}

export async function hold(store, fields = {}) {
  const held = approval(fields);
  await store.commit(commitOf({ tenant: held.tenant }, { approvals: [held] }));
  return held;
}

export const commitAll = (store, records) => Promise.all(records.map((fields) => store.commit(commitOf(fields))));

/** How often SQLite's log has started over, as its header counts. */
export const logRestarts = (store) => readFileSync(`${store.place}-wal`).readUInt32BE(12);

export const times = (count, make = () => ({})) => Array.from({ length: count }, (_, i) => make(i));

export const APPROVE = { status: 'approved', by: 'reviewer' };
