import { sql } from 'kysely';
import type { Action } from '../audit/action.ts';
import type { Keyring } from '../text/keyring.ts';
import { iso } from '../text/time.ts';
import type { ChainWriter } from './chains.ts';
import type { Database, Query } from './database.ts';
import { inScope, olderThan, type Page, type Paging, pageOf, pageSize, type Scope } from './paging.ts';
import { type DocumentRow, PRIMARY_KEYS } from './schema.ts';
import { precompile } from './statements.ts';

/** Stored in the clear: use a keyed hash as the id of anything secret, such as a session. */
export type DocumentAddress = { readonly tenant: string; readonly kind: string; readonly id: string };

export type StoredDocument<Value> = DocumentAddress & {
  readonly version: number;
  readonly value: Value;
  readonly updated_at: string;
};

type Change = {
  /** Recorded in the chain if, and only if, the change is made. */
  readonly action?: Action;
};

const placeOf = ({ tenant, kind, id }: DocumentAddress): string => `document ${JSON.stringify([tenant, kind, id])}`;
const isLive = (now: number) => sql<boolean>`(expires_at is null or expires_at > ${now})`;
const isAt = ({ tenant, kind, id }: DocumentAddress) =>
  sql<boolean>`tenant = ${tenant} and kind = ${kind} and id = ${id}`;

/** Sealed JSON values with compare-and-set, for state that replicas share. */
export class Documents {
  readonly #db: Database;
  readonly #keyring: Keyring;
  readonly #writer: ChainWriter;
  readonly #selectOne;

  constructor(db: Database, keyring: Keyring, writer: ChainWriter) {
    this.#db = db;
    this.#keyring = keyring;
    this.#writer = writer;
    this.#selectOne = precompile((wanted: DocumentAddress & { now: number }) =>
      db.build.selectFrom('documents').selectAll().where(isAt(wanted)).where(isLive(wanted.now)),
    );
  }

  async get<Value>(address: DocumentAddress): Promise<StoredDocument<Value> | undefined> {
    const [row] = await this.#db.rows(this.#selectOne({ ...address, now: Date.now() }));
    return row && this.#opened(row);
  }

  /** By id, from the last to the first. */
  async list<Value>(kind: string, filter: Scope & Paging = {}): Promise<Page<StoredDocument<Value>>> {
    const size = pageSize(filter);
    const rows = await this.#db.rows(
      this.#db.build
        .selectFrom('documents')
        .selectAll()
        .where('kind', '=', kind)
        .where(inScope(this.#db, filter))
        .where(isLive(Date.now()))
        .where(olderThan({ id: 'string', tenant: 'string' }, filter.cursor))
        .orderBy('id', 'desc')
        .orderBy('tenant', 'desc')
        .limit(size + 1),
    );
    return pageOf(
      rows,
      size,
      (row) => [row.id, row.tenant],
      (row) => this.#opened<Value>(row),
    );
  }

  /**
   * Writes only if the document still has `version`, where 0 means that it must not exist. Resolves to the new
   * version, or to undefined when someone else came first. `ttl` is in seconds from now.
   */
  put(
    address: DocumentAddress,
    value: unknown,
    { version, ttl, action }: Change & { readonly version: number; readonly ttl?: number },
  ): Promise<number | undefined> {
    const { tenant, kind, id } = address;
    const now = Date.now();
    const content = {
      value: this.#keyring.seal(placeOf(address), JSON.stringify(value)),
      updated_at: now,
      expires_at: ttl === undefined ? null : Math.round(now + ttl * 1000),
    };
    const next = { ...content, version: sql<number>`documents.version + 1` };
    const query =
      version === 0
        ? this.#db.build
            .insertInto('documents')
            .values({ tenant, kind, id, version: 1, ...content })
            .onConflict((conflict) =>
              conflict.columns(PRIMARY_KEYS.documents).doUpdateSet(next).where('documents.expires_at', '<=', now),
            )
            .returning('version')
        : this.#db.build
            .updateTable('documents')
            .set(next)
            .where(isAt(address))
            .where('version', '=', version)
            .where(isLive(now))
            .returning('version');
    return this.#change(query, action);
  }

  /** False when there was no such document, or not with `version`. */
  async delete(address: DocumentAddress, { version, action }: Change & { version?: number } = {}): Promise<boolean> {
    const found = this.#db.build.deleteFrom('documents').where(isAt(address)).where(isLive(Date.now()));
    const query = version === undefined ? found : found.where('version', '=', version);
    return (await this.#change(query.returning('version'), action)) !== undefined;
  }

  async #change(query: Query<{ version: number }>, action: Action | undefined): Promise<number | undefined> {
    let changed: { version: number } | undefined;
    await this.#writer.act(async (session) => {
      [changed] = await session.rows(query);
      return changed && action ? [action] : [];
    });
    return changed?.version;
  }

  #opened<Value>(row: DocumentRow): StoredDocument<Value> {
    const { tenant, kind, id, version } = row;
    const value = JSON.parse(this.#keyring.open(placeOf(row), row.value));
    return { tenant, kind, id, version, value, updated_at: iso(row.updated_at) };
  }
}
