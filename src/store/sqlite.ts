import { closeSync, existsSync, fdatasync, openSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import Sqlite from 'better-sqlite3';
import { type Compilable, SqliteAdapter, SqliteIntrospector, SqliteQueryCompiler, sql } from 'kysely';
import type { Piscina } from 'piscina';
import { startPool } from '../worker-pool.ts';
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
import { Connection } from './sqlite-connection.ts';
import { LogMover } from './sqlite-log.ts';

const syncFile = promisify(fdatasync);

/** One connection on the main thread, which never blocks it to wait for a lock or for a commit to reach the disk. */
export class SqliteDatabase implements Database {
  readonly dialect = 'sqlite';
  readonly place: string;
  readonly build = queryBuilder({
    createAdapter: () => new SqliteAdapter(),
    createIntrospector: (db) => new SqliteIntrospector(db),
    createQueryCompiler: () => new SqliteQueryCompiler(),
  });
  readonly background: Session = { rows: (query) => this.#inWorker(query) };
  readonly #connection: Connection;
  readonly #session: Transaction;
  readonly #timeoutMs: number;
  readonly #logMover: LogMover;
  #openTransaction: Promise<unknown> | undefined;
  #log: number | undefined;
  #workers: Promise<Piscina> | undefined;

  static async open(file: string, timeoutMs: number): Promise<SqliteDatabase> {
    let database: SqliteDatabase | undefined;
    try {
      // SQLite gives its log files the permissions of the database.
      if (!existsSync(file)) closeSync(openSync(file, 'a', 0o600));
      database = new SqliteDatabase(file, timeoutMs);
      await database.#configure();
      return database;
    } catch (error) {
      await database?.close();
      throw unavailable(file, error);
    }
  }

  private constructor(file: string, timeoutMs: number) {
    this.place = file;
    this.#timeoutMs = timeoutMs;
    this.#logMover = new LogMover(file);
    this.#connection = new Connection(new Sqlite(file, { timeout: 0 }));
    this.#session = this.#connection.session();
  }

  among(column: string, json: string) {
    return sql<boolean>`${sql.ref(column)} in (select value from json_each(${json}))`;
  }

  /** A transaction has the whole file to itself already. */
  locked<Row>(query: Compilable<Row>): Compilable<Row> {
    return query;
  }

  rows<Row>(query: Query<Row>): Promise<Row[]> {
    return this.#whenFree(() => this.#connection.run(compiled(query)));
  }

  async transaction<T>(work: (session: Transaction) => Promise<T>, { durable = true } = {}): Promise<T> {
    const { finishing } = this.#logMover;
    if (finishing) await this.#inTime(this.#timeoutMs, () => finishing);
    const result = await this.#whenFree(() => {
      this.#connection.command('begin immediate');
      const running = this.#finish(work);
      this.#openTransaction = running.catch(() => {});
      return running;
    });
    this.#logMover.countCommit();
    if (durable) await this.#syncLog();
    return result;
  }

  async snapshot<T>(work: (session: Session) => Promise<T>): Promise<T> {
    const reader = new Connection(new Sqlite(this.place, { readonly: true }));
    try {
      reader.command('begin');
      return await work(reader.session());
    } finally {
      reader.sqlite.close();
    }
  }

  async close(): Promise<void> {
    await (await this.#workers)?.close();
    await this.#logMover.close();
    while (this.#openTransaction) await this.#openTransaction;
    this.#connection.sqlite.close();
    if (this.#log !== undefined) closeSync(this.#log);
    this.#log = undefined;
  }

  #configure(): Promise<unknown> {
    return this.#whenFree(() =>
      this.#connection.sqlite.exec(`
        pragma journal_mode = wal;
        pragma synchronous = normal;
        pragma secure_delete = on;
        pragma cache_size = -2000;
        pragma wal_autocheckpoint = 8000;
        pragma journal_size_limit = ${32 * 1024 * 1024};`),
    );
  }

  async #finish<T>(work: (session: Transaction) => Promise<T>): Promise<T> {
    try {
      // Yielding first lets `transaction` mark the connection as taken before it can be freed below.
      const result = await Promise.resolve(this.#session).then(work);
      this.#connection.command('commit');
      return result;
    } finally {
      this.#openTransaction = undefined;
      if (this.#connection.sqlite.inTransaction) this.#connection.command('rollback');
    }
  }

  async #whenFree<T>(attempt: () => T | Promise<T>): Promise<T> {
    const deadline = performance.now() + this.#timeoutMs;
    for (;;) {
      while (this.#openTransaction) await this.#openTransaction;
      try {
        const result = attempt();
        return result instanceof Promise ? await result : result;
      } catch (error) {
        if (!codeOf(error).startsWith('SQLITE_BUSY') || performance.now() > deadline) {
          throw unavailable(this.place, error);
        }
      }
      await sleep(1 + Math.random() * 3);
    }
  }

  async #inTime<T>(milliseconds: number, work: () => Promise<T>): Promise<T> {
    try {
      return await within(milliseconds, work());
    } catch (error) {
      throw unavailable(this.place, error);
    }
  }

  /** What `synchronous = full` does, but on another thread and only when asked. The log file carries no locks. */
  #syncLog(): Promise<void> {
    return this.#inTime(this.#timeoutMs, () => {
      this.#log ??= openSync(`${this.place}-wal`, 'r+');
      return syncFile(this.#log);
    });
  }

  async #inWorker<Row>(query: Query<Row>): Promise<Row[]> {
    this.#workers ??= startPool('dist/store/sqlite-worker.js', {
      workerData: this.place,
      minThreads: 1,
      maxThreads: 2,
      idleTimeout: 60_000,
      maxQueue: 1000,
    });
    const workers = this.#workers;
    const { sql, parameters } = compiled(query);
    return this.#inTime(BACKGROUND_TIMEOUT_MS, async () => (await workers).run({ sql, parameters }));
  }
}
