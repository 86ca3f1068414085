// Backing up, restoring and moving are one copy, table by table, between any two databases.
import { createReadStream, createWriteStream, existsSync, renameSync, rmSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { type Action, ALL_TENANTS } from '../audit/action.ts';
import { SluisError } from '../errors.ts';
import { causeOf } from '../text/files.ts';
import type { Keyring } from '../text/keyring.ts';
import { OPEN } from './approval-row.ts';
import { ChainWriter, IDLE_MS } from './chains.ts';
import { openDatabase, openSqlite, type StoreOptions, unlock } from './connect.ts';
import type { Database, Session } from './database.ts';
import { migrate, readMeta } from './migrations.ts';
import { PRIMARY_KEYS, type Tables } from './schema.ts';
import { bulkInsert } from './statements.ts';
import { inBatches } from './table-scan.ts';

export type Copied = { readonly from: string; readonly to: string; readonly records: number };

// Object.keys forgets the names of the keys.
const TABLES = Object.keys(PRIMARY_KEYS) as (keyof Tables)[];

async function using<T>(opening: Promise<Database>, use: (db: Database) => Promise<T>): Promise<T> {
  const db = await opening;
  try {
    return await use(db);
  } finally {
    await db.close();
  }
}

async function prepareEmpty(target: Database, meta: ReadonlyMap<string, string>): Promise<void> {
  const isNew = (await readMeta(target)).size === 0;
  const rows = isNew ? [] : await target.rows(target.build.selectFrom('chains').select('chain').limit(1));
  // Tables without a chain are what an interrupted copy leaves.
  if (rows.length > 0 || (await migrate(target, Object.fromEntries(meta))).get('key_check') !== meta.get('key_check')) {
    throw new SluisError(
      'CONFLICT',
      `There is a store at ${target.place} already, and it was not changed. Name an empty place.`,
    );
  }
}

/** All or nothing. `finish` is the last step of the same transaction. */
function copy(source: Database, target: Database, finish?: (session: Session) => Promise<unknown>): Promise<Copied> {
  return source.snapshot(async (reading) => {
    await prepareEmpty(target, await readMeta(source, reading));
    return target.transaction(async (writing) => {
      let records = 0;
      await writing.rows(target.build.deleteFrom('sluis_meta'));
      for (const table of TABLES) {
        const insert = bulkInsert((rows: object[]) => target.build.insertInto(table).values(rows));
        const all = source.build.selectFrom(table).selectAll().$castTo<Record<string, unknown>>();
        for await (const rows of inBatches(reading, all, PRIMARY_KEYS[table])) {
          await insert(writing, rows);
          if (table === 'records') records += rows.length;
        }
      }
      await writing.rows(target.build.updateTable('chains').set({ active_at: 0 }));
      await finish?.(writing);
      return { from: source.place, to: target.place, records };
    });
  });
}

async function record(db: Database, keyring: Keyring, actor: string, action: string, copied: Copied): Promise<Copied> {
  const writer = new ChainWriter(db, keyring);
  const done: Action = { tenant: ALL_TENANTS, actor, action, subject: copied.to, details: copied };
  await writer.act(async () => [done]);
  await writer.release();
  return copied;
}

/** One moment of a running store, as a SQLite file. It holds no master key. */
export function backUp(options: StoreOptions, file: string, actor: string): Promise<Copied> {
  if (existsSync(file)) throw new SluisError('CONFLICT', `${file} exists already. Name a new file for the backup.`);
  if (!existsSync(dirname(file))) throw new SluisError('USAGE', `Cannot write ${file}: there is no such folder.`);
  const existing = { ...options, create: false };
  return using(openDatabase(existing), async (source) => {
    const keyring = await unlock(source, existing);
    const draft = `${file}.${process.pid}.partial`;
    try {
      const copied = await using(openSqlite(draft), (target) => copy(source, target));
      renameSync(draft, file);
      return await record(source, keyring, actor, 'store.backup', { ...copied, to: file });
    } finally {
      rmSync(draft, { force: true });
    }
  });
}

/** Opening a store may migrate it, so a backup is opened as a copy and stays as it is, also on a read-only disk. */
async function usingCopyOf<T>(file: string, use: (db: Database) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), 'sluis-restore-'));
  const scratch = join(folder, 'backup.db');
  try {
    await pipeline(createReadStream(file), createWriteStream(scratch)).catch((cause) => {
      throw new SluisError('FILE_UNREADABLE', `Cannot copy ${file} to ${tmpdir()}: ${causeOf(cause)}.`, { cause });
    });
    return await using(openSqlite(scratch), use);
  } catch (error) {
    if (error instanceof SluisError) error.message = error.message.replace(scratch, () => file);
    throw error;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Into an empty place. Open approvals are revoked, since their calls may have gone out after the backup. */
export function restore(file: string, options: StoreOptions, actor: string): Promise<Copied> {
  return usingCopyOf(file, async (source) => {
    const keyring = await unlock(source, { ...options, create: false });
    return using(openDatabase(options), async (target) => {
      const revoke = target.build
        .updateTable('approvals')
        .set({ status: 'revoked', payload: null })
        .where('status', 'in', OPEN);
      const copied = await copy(source, target, (session) => session.rows(revoke));
      return record(target, keyring, actor, 'store.restore', { ...copied, from: file });
    });
  });
}

/** From the SQLite file in `data` to the database at `url`. The file stays, and is refused from then on. */
export function move(options: StoreOptions & { readonly url: string }, actor: string): Promise<Copied> {
  const local = { ...options, url: undefined, create: false };
  return using(openDatabase(local), async (source) => {
    const keyring = await unlock(source, local);
    const active = source.build
      .selectFrom('chains')
      .select('chain')
      .where('active_at', '>', Date.now() - IDLE_MS);
    return using(openDatabase(options), async (target) => {
      // The write lock is held throughout, so that nothing lands in the file after its rows were read.
      const copied = await source.transaction(async (session) => {
        if ((await session.rows(active)).length > 0) {
          throw new SluisError(
            'CONFLICT',
            `A process used ${source.place} in the last ${IDLE_MS / 1000} s. Stop it, and then move the store.`,
          );
        }
        // Two live copies would each release an approval once.
        await session.rows(source.build.insertInto('sluis_meta').values({ name: 'moved_to', value: target.place }));
        return copy(source, target);
      });
      return record(target, keyring, actor, 'store.move', copied);
    });
  });
}
