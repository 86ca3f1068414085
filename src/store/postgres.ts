import { PostgresAdapter, PostgresIntrospector, PostgresQueryCompiler, type SelectQueryBuilder, sql } from 'kysely';
import pg from 'pg';
import { SluisError } from '../errors.ts';
import {
  BACKGROUND_TIMEOUT_MS,
  codeOf,
  compiled,
  type Database,
  type Query,
  queryBuilder,
  type Session,
  type Transaction,
  unavailable,
  within,
} from './database.ts';
import type { Tables } from './schema.ts';

const DEADLOCK = '40P01';
const ROWS_PER_STATEMENT = 32;

// Counts, times and sums all fit a double.
const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);
types.setTypeParser(pg.types.builtins.NUMERIC, Number);

function placeOf(url: string): string {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (parsed?.protocol === 'postgres:' || parsed?.protocol === 'postgresql:') {
    return `postgres://${parsed.host}${parsed.pathname}`;
  }
  throw new SluisError(
    'CONFIG_INVALID',
    'The database URL must look like postgres://user:password@host:5432/database, with special characters percent-encoded.',
  );
}

function createPool(url: string, max: number, timeoutMs: number): pg.Pool {
  const pool = new pg.Pool({
    connectionString: url,
    application_name: 'sluis',
    max,
    types,
    keepAlive: true,
    allowExitOnIdle: true,
    connectionTimeoutMillis: timeoutMs,
    query_timeout: timeoutMs,
  });
  // A broken connection fails its query and leaves the pool; unheard, its event would end the process.
  return pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
}

/** Every commit is synced: it costs the gateway no CPU, and a restart of the server then loses nothing. */
export class PostgresDatabase implements Database {
  readonly dialect = 'postgres';
  readonly place: string;
  readonly build = queryBuilder({
    createAdapter: () => new PostgresAdapter(),
    createIntrospector: (db) => new PostgresIntrospector(db),
    createQueryCompiler: () => new PostgresQueryCompiler(),
  });
  readonly background: Session;
  readonly #requests: pg.Pool;
  readonly #reports: pg.Pool;
  readonly #timeoutMs: number;

  constructor(url: string, timeoutMs: number) {
    this.place = placeOf(url);
    this.#timeoutMs = timeoutMs;
    this.#requests = createPool(url, 10, timeoutMs);
    this.#reports = createPool(url, 3, BACKGROUND_TIMEOUT_MS);
    this.background = this.#session(this.#reports);
  }

  among(column: string, json: string) {
    return sql<boolean>`${sql.ref(column)} = any(array(select json_array_elements_text(${json}::json)))`;
  }

  locked<Table extends keyof Tables, Row>(query: SelectQueryBuilder<Tables, Table, Row>) {
    return query.forUpdate();
  }

  rows<Row>(query: Query<Row>): Promise<Row[]> {
    return this.#session(this.#requests).rows(query);
  }

  async transaction<T>(work: (session: Transaction) => Promise<T>): Promise<T> {
    // The server gives up as well, or a replica that froze would keep its locks from the others.
    const begin = `begin; set local statement_timeout = ${this.#timeoutMs};
      set local idle_in_transaction_session_timeout = ${this.#timeoutMs}`;
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.#enclosed(this.#requests, begin, work);
      } catch (error) {
        if (attempt === 3 || !(error instanceof Error) || codeOf(error.cause) !== DEADLOCK) throw error;
      }
    }
  }

  snapshot<T>(work: (session: Session) => Promise<T>): Promise<T> {
    return this.#enclosed(this.#reports, 'begin isolation level repeatable read read only', work);
  }

  async close(): Promise<void> {
    const open = [this.#requests, this.#reports].filter((pool) => !pool.ending);
    // A server that hangs must not keep the process from ending.
    await Promise.allSettled(open.map((pool) => within(this.#timeoutMs, pool.end())));
  }

  async #enclosed<T>(pool: pg.Pool, begin: string, work: (session: Transaction) => Promise<T>): Promise<T> {
    const client = await pool.connect().catch((error) => Promise.reject(unavailable(this.place, error)));
    const session = this.#session(client);
    try {
      await session.rows({ sql: begin, parameters: [] });
      const result = await work(session);
      await session.rows({ sql: 'commit', parameters: [] });
      client.release();
      return result;
    } catch (error) {
      // Closing the connection rolls back, without waiting for a server that may hang.
      client.release(true);
      throw error;
    }
  }

  #session(client: pg.Pool | pg.PoolClient): Transaction {
    const session: Transaction = {
      rows: async (query) => {
        const { sql, parameters } = compiled(query);
        try {
          return (await client.query(sql, [...parameters])).rows;
        } catch (error) {
          throw unavailable(this.place, error);
        }
      },
      async insert(sqlFor, rows) {
        for (let start = 0; start < rows.length; start += ROWS_PER_STATEMENT) {
          const some = rows.slice(start, start + ROWS_PER_STATEMENT);
          await session.rows({ sql: sqlFor(some.length), parameters: some.flat() });
        }
      },
    };
    return session;
  }
}
