import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { SluisError } from '../errors.ts';
import { Keyring } from '../text/keyring.ts';
import { sealedCount } from './chains.ts';
import type { Database } from './database.ts';
import { createDataFolder, createMasterKey, findMasterKey, type MasterKey, masterKeyFile } from './master-key.ts';
import { isCurrent, migrate, readMeta } from './migrations.ts';

export type StoreOptions = {
  /** The folder of the SQLite file and of the master key. */
  readonly data: string;
  /** A PostgreSQL database to use in place of SQLite. */
  readonly url?: string;
  /** 32 bytes in hex or base64, in place of the key file. */
  readonly masterKey?: string;
  /** False refuses a place that holds no store, and creates nothing. */
  readonly create?: boolean;
  /** How long to wait for a database that is locked or silent. */
  readonly timeoutMs?: number;
};

const DEFAULT_TIMEOUT_MS = 5000;

export const sqliteFile = (data: string): string => join(data, 'sluis.db');

export async function openSqlite(file: string, timeoutMs = DEFAULT_TIMEOUT_MS): Promise<Database> {
  const { SqliteDatabase } = await import('./sqlite.ts');
  return SqliteDatabase.open(file, timeoutMs);
}

const noStore = (place: string): SluisError =>
  new SluisError(
    'NOT_FOUND',
    `There is no store at ${place}. \`sluis serve\` creates one; --data or SLUIS_DATABASE_URL names another.`,
  );

export async function openDatabase({ data, url, create = true, timeoutMs }: StoreOptions): Promise<Database> {
  if (url) {
    const { PostgresDatabase } = await import('./postgres.ts');
    return new PostgresDatabase(url, timeoutMs ?? DEFAULT_TIMEOUT_MS);
  }
  if (!create && !existsSync(sqliteFile(data))) throw noStore(data);
  createDataFolder(data);
  return openSqlite(sqliteFile(data), timeoutMs);
}

const keyCheck = (keyring: Keyring): string => keyring.derive('key check').toString('hex');

function checkKey(db: Database, meta: ReadonlyMap<string, string>, key: MasterKey, keyring: Keyring): void {
  if (meta.get('key_check') === keyCheck(keyring)) return;
  throw new SluisError(
    'CONFIG_INVALID',
    `The master key in ${key.source} is not the one that the store at ${db.place} was created with. Give it that key.`,
  );
}

/** Checks the version and the master key before anything is written, and then migrates. */
export async function unlock(db: Database, { data, masterKey, create = true }: StoreOptions): Promise<Keyring> {
  const meta = await readMeta(db);
  const isNew = meta.size === 0;
  if (isNew && !create) throw noStore(db.place);
  if (meta.has('moved_to')) {
    throw new SluisError(
      'CONFIG_INVALID',
      `The store at ${db.place} was moved to ${meta.get('moved_to')}. Set SLUIS_DATABASE_URL to use it there.`,
    );
  }
  const key = findMasterKey(data, masterKey) ?? (isNew ? createMasterKey(data) : undefined);
  if (!key) {
    throw new SluisError(
      'CONFIG_INVALID',
      `The store at ${db.place} needs its master key. Put ${masterKeyFile(data)} back or set SLUIS_MASTER_KEY; a new key cannot open it.`,
    );
  }
  const keyring = new Keyring(key.bytes);
  if (!isNew) checkKey(db, meta, key, keyring);
  if (isCurrent(meta)) return keyring;
  // Another process may have created the store meanwhile, with another key.
  checkKey(db, await migrate(db, { key_check: keyCheck(keyring), chains: sealedCount(keyring, 0) }), key, keyring);
  return keyring;
}
