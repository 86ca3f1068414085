import { sql } from 'kysely';
import type { Note } from '../gate/store.ts';
import { OTHERS_FIRST } from '../text/cohort.ts';
import type { Keyring } from '../text/keyring.ts';
import type { Database, Transaction } from './database.ts';
import type { Tables } from './schema.ts';
import { bulkInsert, inKeyOrder, precompile } from './statements.ts';

type Stored = Pick<Tables['notes'], 'id' | 'value' | 'expires_at'>;

/** A note's key is stored only as a keyed hash, and its value only sealed. */
export class Notes {
  readonly #db: Database;
  readonly #keyring: Keyring;
  readonly #selectOne;
  readonly #select;
  readonly #upsert;
  #lookUp: { readonly ids: string[]; readonly rows: Promise<readonly Stored[]> } | undefined;

  constructor(db: Database, keyring: Keyring) {
    this.#db = db;
    this.#keyring = keyring;
    const all = db.build.selectFrom('notes').select(['id', 'value', 'expires_at']);
    this.#selectOne = precompile(({ id }: { id: string }) => all.where('id', '=', id));
    this.#select = precompile(({ ids }: { ids: string }) =>
      // A join, because for `among` SQLite first builds an index of the list, which takes longer than the search.
      db.dialect === 'sqlite'
        ? db.build
            .selectFrom(sql<{ value: string }>`json_each(${ids})`.as('wanted'))
            .crossJoin('notes')
            .whereRef('notes.id', '=', 'wanted.value')
            .select(['notes.id', 'notes.value', 'notes.expires_at'])
        : all.where(db.among('id', ids)),
    );
    this.#upsert = bulkInsert((rows: Tables['notes'][]) =>
      db.build
        .insertInto('notes')
        .values(rows)
        .onConflict((conflict) =>
          conflict.column('id').doUpdateSet({ value: sql`excluded.value`, expires_at: sql`excluded.expires_at` }),
        ),
    );
  }

  async read(tenant: string, kind: string, keys: readonly string[]): Promise<Map<string, string>> {
    const found = new Map<string, string>();
    const keyById = new Map<string, string>();
    for (const key of keys) keyById.set(this.#id(tenant, kind, key), key);
    if (keyById.size === 0) return found;
    for (const row of await this.#rowsWith(keyById.keys())) {
      const key = keyById.get(row.id);
      if (key === undefined || (row.expires_at ?? Infinity) <= Date.now()) continue;
      found.set(key, this.#keyring.open(`note ${row.id}`, row.value));
    }
    return found;
  }

  /** One query serves all of a cohort, so the rows include those that others asked for. */
  #rowsWith(wanted: Iterable<string>): Promise<readonly Stored[]> {
    if (!this.#lookUp) {
      const ids: string[] = [];
      const rows = OTHERS_FIRST.then(() => {
        this.#lookUp = undefined;
        const [id = ''] = ids;
        return this.#db.rows(ids.length === 1 ? this.#selectOne({ id }) : this.#select({ ids: JSON.stringify(ids) }));
      });
      this.#lookUp = { ids, rows };
    }
    for (const id of wanted) this.#lookUp.ids.push(id);
    return this.#lookUp.rows;
  }

  write(session: Transaction, writes: readonly { tenant: string; notes: readonly Note[] }[]): Promise<void> {
    const rows = new Map<string, Tables['notes']>();
    for (const { tenant, notes } of writes) {
      for (const { kind, key, value, ttl } of notes) {
        const id = this.#id(tenant, kind, key);
        const expires_at = ttl === undefined ? null : Math.round(Date.now() + ttl * 1000);
        rows.set(id, { id, tenant, kind, value: this.#keyring.seal(`note ${id}`, value), expires_at });
      }
    }
    return this.#upsert(session, inKeyOrder(rows));
  }

  async forget(session: Transaction, kind: string, notes: readonly { tenant: string; key: string }[]): Promise<void> {
    const ids = JSON.stringify(notes.map(({ tenant, key }) => this.#id(tenant, kind, key)));
    await session.rows(this.#db.build.deleteFrom('notes').where(this.#db.among('id', ids)));
  }

  #id(tenant: string, kind: string, key: string): string {
    return this.#keyring.hash(tenant, `note\0${kind}\0${key}`);
  }
}
