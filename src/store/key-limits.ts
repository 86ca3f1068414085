import { sql } from 'kysely';
import { SluisError } from '../errors.ts';
import { Batcher } from './batch.ts';
import type { Database } from './database.ts';
import { type Key, ownerOf } from './key-settings.ts';
import { DAY, startOf } from './rollups.ts';
import { PRIMARY_KEYS, type Tables } from './schema.ts';
import { inKeyOrder, precompile } from './statements.ts';

export const MINUTE = 60_000;

function periodStart({ budget }: Key): number {
  const now = new Date();
  if (budget?.per === 'day') return startOf(DAY, now.getTime());
  return budget?.per === 'month' ? Date.UTC(now.getUTCFullYear(), now.getUTCMonth()) : 0;
}

/** Rate and budget are counted in the database, so all replicas share them. */
export class KeyLimits {
  readonly #db: Database;
  readonly #selectSpend;
  readonly #addRequests;
  readonly #requests = new Batcher<Key, number>((keys) => this.#countRequests(keys));

  constructor(db: Database) {
    this.#db = db;
    this.#selectSpend = precompile(({ id, since }: { id: string; since: number }) =>
      db.build
        .selectFrom('key_spend')
        .select(sql<number | null>`sum(usd)`.as('usd'))
        .where('key_id', '=', id)
        .where('day', '>=', since),
    );
    this.#addRequests = precompile(({ key_id, minute, tenant, requests }: Tables['key_rates']) =>
      db.build
        .insertInto('key_rates')
        .values({ key_id, minute, tenant, requests })
        .onConflict((conflict) =>
          conflict
            .columns(PRIMARY_KEYS.key_rates)
            .doUpdateSet({ requests: sql`key_rates.requests + excluded.requests` }),
        )
        .returning(['key_id', 'requests']),
    );
  }

  async spent(key: Key): Promise<number> {
    const [row] = await this.#db.rows(this.#selectSpend({ id: key.id, since: periodStart(key) }));
    return row?.usd ?? 0;
  }

  async admit(key: Key): Promise<void> {
    const { budget, rate_limit } = key;
    if (budget && (await this.spent(key)) >= budget.usd) {
      const period = budget.per === 'total' ? '' : ` for this ${budget.per}`;
      throw new SluisError('BUDGET_SPENT', `Key ${key.id} has spent its budget of $${budget.usd}${period}.`);
    }
    if (rate_limit !== undefined && (await this.#requests.add(key)) > rate_limit) {
      const retry_after = Math.ceil((MINUTE - (Date.now() % MINUTE)) / 1000);
      throw new SluisError(
        'RATE_LIMITED',
        `Key ${key.id} is limited to ${rate_limit} requests a minute. Try again in ${retry_after} s.`,
        { details: { retry_after } },
      );
    }
  }

  /** Gives each request its number within this minute. */
  async #countRequests(keys: readonly Key[]): Promise<(key: Key) => number> {
    const minute = startOf(MINUTE, Date.now());
    const added = new Map<string, Tables['key_rates']>();
    for (const key of keys) {
      const requests = (added.get(key.id)?.requests ?? 0) + 1;
      added.set(key.id, { key_id: key.id, minute, tenant: ownerOf(key), requests });
    }
    const counted = new Map<string, number>();
    await this.#db.transaction(
      async (session) => {
        for (const row of inKeyOrder(added)) {
          const [total] = await session.rows(this.#addRequests(row));
          if (total) counted.set(row.key_id, total.requests - row.requests);
        }
      },
      { durable: false },
    );
    return ({ id }) => {
      const number = (counted.get(id) ?? Infinity) + 1;
      counted.set(id, number);
      return number;
    };
  }
}
