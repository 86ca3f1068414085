import { chmodSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import { expect, onTestFinished, test, vi } from 'vitest';
import { diskWarning } from '../../src/store/disk.ts';
import { openStore } from '../../src/store/open.ts';
import { Connection } from '../../src/store/sqlite-connection.ts';
import { tempFolder } from '../support/cli.ts';
import { APPROVE, hold, logRestarts, newPlace, times } from './places.ts';
import { commitOf } from './samples.ts';
import { storeSuites } from './suites/all.ts';

// The real calls, which a test can count, fail or hold.
const disk = vi.hoisted(() => ({ sync: vi.fn() }));
vi.mock('node:fs', async (original) => {
  const fs = await original();
  return { ...fs, fdatasync: disk.sync.mockImplementation(fs.fdatasync) };
});

const UNAVAILABLE = { code: 'AUDIT_UNAVAILABLE' };

storeSuites(() => ({ data: tempFolder() }));

test('the data folder is private and ignored by git, and a key that anyone can read is refused', async () => {
  const data = join(tempFolder(), 'new');
  const { open, store } = await newPlace({ data });
  await store.ping();
  for (const name of ['.', 'master.key', 'sluis.db', 'sluis.db-wal'])
    expect(statSync(join(data, name)).mode & 0o077).toBe(0);
  expect(readFileSync(join(data, '.gitignore'), 'utf8')).toBe('*\n');
  chmodSync(join(data, 'master.key'), 0o644);
  await expect(open()).rejects.toThrow(/chmod 600/);
});

test('no file holds a payload, a note or a document in the clear', async () => {
  const { store, options } = await newPlace();
  const { id, payload } = await hold(store);
  await store.decideApproval('acme', id, { ...APPROVE, edit: payload.call });
  await store.remember('acme', [{ kind: 'k', key: 'MARKER', value: 'MARKER' }]);
  await store.documents.put({ tenant: 'acme', kind: 'k', id: 'd' }, 'MARKER', { version: 0 });
  const bytes = Buffer.concat(readdirSync(options.data).map((name) => readFileSync(join(options.data, name))));
  expect([bytes.includes(id), bytes.includes('MARKER')]).toEqual([true, false]);
});

test('a file that is no database is named', async () => {
  const data = tempFolder({ 'sluis.db': 'Plain text, and long enough for a header. '.repeat(9) });
  await expect(openStore({ data })).rejects.toThrow(/sluis\.db failed: file is not a database/);
});

test('a group is synced once, and only if one of its commits is durable', async () => {
  const { store } = await newPlace();
  disk.sync.mockClear();
  await Promise.all(times(8, () => store.commit(commitOf())));
  expect(disk.sync).toHaveBeenCalledTimes(0);
  await Promise.all(times(8, (i) => store.commit(commitOf({}, { durable: i > 5 }))));
  expect(disk.sync).toHaveBeenCalledTimes(1);
});

test.each([
  ['fails', (_, done) => done(new Error('EIO'))],
  ['hangs', () => {}],
])('a durable commit rejects when the disk %s, and the next one works', async (_, sync) => {
  const store = await (await newPlace()).open({ timeoutMs: 100 });
  disk.sync.mockImplementationOnce(sync);
  await expect(store.commit(commitOf({}, { durable: true }))).rejects.toMatchObject(UNAVAILABLE);
  expect(await store.commit(commitOf())).toBe(true);
  expect((await store.evidence.verify()).ok).toBe(true);
});

test('a worker moves the log into the database, and the log then starts over', async () => {
  const { store } = await newPlace();
  let records = 0;
  for (; records < 340; records++) await store.commit(commitOf());
  expect(logRestarts(store)).toBe(0);
  // Too few to fill the log so far that SQLite would empty it by itself.
  for (; records < 600 && logRestarts(store) === 0; records++) await Promise.all([store.commit(commitOf()), sleep(40)]);
  expect(logRestarts(store)).toBe(1);
  expect(await store.evidence.verify()).toMatchObject({ ok: true, records });
});

test('a locked store rejects writes, answers reads meanwhile, and resumes', async () => {
  const store = await (await newPlace()).open({ timeoutMs: 100 });
  const { id } = await hold(store);
  const other = new Sqlite(store.place);
  onTestFinished(() => other.close());
  other.exec('begin immediate');
  const writes = Promise.allSettled([store.commit(commitOf()), store.ping()]);
  expect((await store.approval('acme', id)).status).toBe('pending');
  expect(await writes).toMatchObject([{ reason: UNAVAILABLE }, { reason: UNAVAILABLE }]);
  other.exec('rollback');
  expect(await store.commit(commitOf())).toBe(true);
  expect(await store.evidence.verify()).toMatchObject({ ok: true, records: 2 });
});

test('a full store redeems nothing, and resumes when there is room', async () => {
  const run = vi.spyOn(Connection.prototype, 'run');
  const { store } = await newPlace();
  const [{ sqlite }] = run.mock.contexts;
  run.mockRestore();
  const { id } = await hold(store);
  await store.decideApproval('acme', id, APPROVE);
  const commit = commitOf({ user: 'x'.repeat(100_000) }, { redeems: [id] });
  sqlite.pragma('max_page_count = 1');
  await expect(store.commit(commit)).rejects.toThrow(/disk is full/);
  expect((await store.approval('acme', id)).status).toBe('approved');
  sqlite.pragma('max_page_count = 1000000');
  expect(await store.commit(commit)).toBe(true);
  expect((await store.evidence.verify()).ok).toBe(true);
});

test.each([
  { free: 500, before: 500, warning: undefined },
  { free: 500, before: 505, warning: undefined },
  { free: 500, before: 400, warning: undefined },
  { free: 500, before: 525, warning: 'has 500.0 GiB free, and at this pace is full in about 20 h' },
  { free: 40, before: 40, warning: 'has only 40.0 GiB free' },
])('a disk of 1,000 GiB that went from $before to $free free in an hour', ({ free, before, warning }) => {
  const sample = (at, gib) => ({ at, free: gib * 2 ** 30, size: 1000 * 2 ** 30 });
  expect(diskWarning(sample(3_600_000, free), sample(0, before))).toBe(warning);
});
