import { randomBytes } from 'node:crypto';
import type { Action } from '../audit/action.ts';
import type { Keyring } from '../text/keyring.ts';
import { iso } from '../text/time.ts';
import type { ChainWriter } from './chains.ts';
import type { Database } from './database.ts';
import { KeyLimits } from './key-limits.ts';
import { KEY_DEFAULTS, type Key, type KeySettings, ownerOf } from './key-settings.ts';
import { inScope, type Scope } from './paging.ts';
import { DAY, KEY_ID_PREFIX } from './rollups.ts';
import type { KeyRow } from './schema.ts';
import { precompile } from './statements.ts';

export const SECRET_PREFIX = 'sluis_';
const DEFAULT_LIFETIME = 90 * DAY;

export type NewKey = Partial<KeySettings> & {
  /** ISO 8601. Absent means in 90 days, and null means never. */
  readonly expires_at?: string | null;
};

function statusOf({ revoked_at, expires_at }: KeyRow): Key['status'] {
  if (revoked_at !== null) return 'revoked';
  return expires_at !== null && expires_at <= Date.now() ? 'expired' : 'active';
}

const keyOf = (row: KeyRow): Key => ({
  id: row.id,
  ...JSON.parse(row.settings),
  status: statusOf(row),
  created_at: iso(row.created_at),
  expires_at: row.expires_at === null ? null : iso(row.expires_at),
  revoked_at: row.revoked_at === null ? null : iso(row.revoked_at),
});

export class Keys {
  readonly #db: Database;
  readonly #keyring: Keyring;
  readonly #writer: ChainWriter;
  readonly #limits: KeyLimits;
  readonly #selectByHash;

  constructor(db: Database, keyring: Keyring, writer: ChainWriter) {
    this.#db = db;
    this.#keyring = keyring;
    this.#writer = writer;
    this.#limits = new KeyLimits(db);
    this.#selectByHash = precompile(({ hash }: { hash: string }) =>
      db.build.selectFrom('keys').selectAll().where('secret_hash', '=', hash),
    );
  }

  /** The secret is returned here only; the store keeps a keyed hash. */
  async create({ expires_at, ...given }: NewKey, actor: string): Promise<{ key: Key; secret: string }> {
    const defined = Object.entries(given).filter(([, value]) => value !== undefined);
    const settings: KeySettings = { ...KEY_DEFAULTS, ...Object.fromEntries(defined) };
    const secret = `${SECRET_PREFIX}${randomBytes(24).toString('hex')}`;
    const expiry = expires_at === undefined ? iso(Date.now() + DEFAULT_LIFETIME) : expires_at;
    const row: KeyRow = {
      id: `${KEY_ID_PREFIX}${randomBytes(6).toString('hex')}`,
      tenant: ownerOf(settings),
      secret_hash: this.#hash(secret),
      bundle: settings.bundle ?? null,
      settings: JSON.stringify(settings),
      created_at: Date.now(),
      expires_at: expiry === null ? null : Date.parse(expiry),
      revoked_at: null,
    };
    const key = keyOf(row);
    await this.#writer.act(async (session) => {
      await session.rows(this.#db.build.insertInto('keys').values(row));
      const details = { ...settings, expires_at: key.expires_at };
      return [{ tenant: row.tenant, actor, action: 'key.create', subject: row.id, details }];
    });
    return { key, secret };
  }

  /** The key with this secret, unless it is expired or revoked. Nothing is cached, so revoking works at once. */
  async find(secret: string): Promise<Key | undefined> {
    if (!secret.startsWith(SECRET_PREFIX)) return undefined;
    const [row] = await this.#db.rows(this.#selectByHash({ hash: this.#hash(secret) }));
    return row && statusOf(row) === 'active' ? keyOf(row) : undefined;
  }

  /** Counts one request. Rejects with BUDGET_SPENT, or with RATE_LIMITED and `details.retry_after` in seconds. */
  admit(key: Key): Promise<void> {
    return this.#limits.admit(key);
  }

  /** Dollars spent in the current period of the key's budget, or ever if it has none. */
  spent(key: Key): Promise<number> {
    return this.#limits.spent(key);
  }

  async get(id: string, scope: Scope = {}): Promise<Key | undefined> {
    const [row] = await this.#db.rows(this.#select(scope).where('id', '=', id));
    return row && keyOf(row);
  }

  /** Oldest first. A key for many tenants is outside every limited scope. */
  async list(scope: Scope = {}): Promise<Key[]> {
    return (await this.#db.rows(this.#select(scope).orderBy('created_at').orderBy('id'))).map(keyOf);
  }

  /** False when there is no such key, or it was revoked before. */
  async revoke(id: string, actor: string, scope: Scope = {}): Promise<boolean> {
    return (await this.#revokeWhere('id', id, actor, scope)) > 0;
  }

  /** Resolves to the number of keys revoked. */
  revokeBundle(bundle: string, actor: string, scope: Scope = {}): Promise<number> {
    return this.#revokeWhere('bundle', bundle, actor, scope);
  }

  #revokeWhere(column: 'id' | 'bundle', value: string, actor: string, scope: Scope): Promise<number> {
    return this.#writer.act(async (session) => {
      const rows = await session.rows(
        this.#db.build
          .updateTable('keys')
          .set({ revoked_at: Date.now() })
          .where(column, '=', value)
          .where('revoked_at', 'is', null)
          .where(inScope(this.#db, scope))
          .returning(['id', 'tenant']),
      );
      const details = column === 'bundle' ? { bundle: value } : {};
      return rows.map(({ id, tenant }): Action => ({ tenant, actor, action: 'key.revoke', subject: id, details }));
    });
  }

  #select(scope: Scope) {
    return this.#db.build.selectFrom('keys').selectAll().where(inScope(this.#db, scope));
  }

  #hash(secret: string): string {
    return this.#keyring.hash('\0key', secret);
  }
}
