import { sql } from 'kysely';
import type { Note } from '../gate/store.ts';
import type { Keyring } from '../text/keyring.ts';
import type { Database, Session } from './database.ts';
import type { Tables } from './schema.ts';
import { bulkInsert, inKeyOrder, precompile } from './statements.ts';

/** A note's key is stored only as a keyed hash, and its value only sealed. */
export class Notes {
  readonly #db: Database;
  readonly #keyring: Keyring;
  readonly #select;
  readonly #upsert;

  constructor(db: Database, keyring: Keyring) {
    this.#db = db;
    this.#keyring = keyring;
    this.#select = precompile(({ ids }: { ids: string }) =>
      db.build.selectFrom('notes').select(['id', 'value', 'expires_at']).where(db.among('id', ids)),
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
    if (keys.length === 0) return found;
    const keyById = new Map(keys.map((key) => [this.#id(tenant, kind, key), key]));
    for (const row of await this.#db.rows(this.#select({ ids: JSON.stringify([...keyById.keys()]) }))) {
      const key = keyById.get(row.id);
      if (key === undefined || (row.expires_at ?? Infinity) <= Date.now()) continue;
      found.set(key, this.#keyring.open(`note ${row.id}`, row.value));
    }
    return found;
  }

  write(session: Session, writes: readonly { tenant: string; notes: readonly Note[] }[]): Promise<void> {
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

  async forget(session: Session, kind: string, notes: readonly { tenant: string; key: string }[]): Promise<void> {
    const ids = JSON.stringify(notes.map(({ tenant, key }) => this.#id(tenant, kind, key)));
    await session.rows(this.#db.build.deleteFrom('notes').where(this.#db.among('id', ids)));
  }

  #id(tenant: string, kind: string, key: string): string {
    return this.#keyring.hash(tenant, `note\0${kind}\0${key}`);
  }
}
