// What the queries need from SQLite and PostgreSQL. Kysely writes the SQL and the two drivers run it.
import { type Compilable, type Dialect, DummyDriver, Kysely, type RawBuilder, type SelectQueryBuilder } from 'kysely';
import { messageOf, SluisError } from '../errors.ts';
import type { Tables } from './schema.ts';

/** For reports and searches, which may read many records. */
export const BACKGROUND_TIMEOUT_MS = 60_000;

export type Statement<Row = unknown> = {
  readonly sql: string;
  readonly parameters: readonly unknown[];
  /** Never set: it carries the type of the rows. */
  readonly row?: Row;
};
export type Query<Row = unknown> = Statement<Row> | Compilable<Row>;

export interface Session {
  rows<Row>(query: Query<Row>): Promise<Row[]>;
}

export interface Transaction extends Session {
  /** `sqlFor` gives the statement for a number of rows. Each database knows how many at once suit it. */
  insert(sqlFor: (count: number) => string, rows: readonly (readonly unknown[])[]): Promise<void>;
}

/** Every method rejects with AUDIT_UNAVAILABLE, in bounded time, when the database fails. */
export interface Database extends Session {
  readonly dialect: 'sqlite' | 'postgres';
  /** For messages: the file, or the server and database without credentials. */
  readonly place: string;
  readonly build: Kysely<Tables>;
  /** Whether `column` is in a JSON array of strings, as one statement for lists of any length. */
  among(column: string, json: string): RawBuilder<boolean>;
  /** Keeps other writers from the selected rows until the transaction ends. */
  locked<Table extends keyof Tables, Row>(query: SelectQueryBuilder<Tables, Table, Row>): Compilable<Row>;
  /** `work` may run more than once, and must wait for nothing but `session`. */
  transaction<T>(work: (session: Transaction) => Promise<T>, options?: { durable?: boolean }): Promise<T>;
  /** For a read that may take long: it keeps neither the event loop nor a commit waiting. */
  readonly background: Session;
  /** Reads that all see one moment, for as long as they take. */
  snapshot<T>(work: (session: Session) => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

export const queryBuilder = (dialect: Omit<Dialect, 'createDriver'>): Kysely<Tables> =>
  new Kysely({ dialect: { ...dialect, createDriver: () => new DummyDriver() } });

export const compiled = <Row>(query: Query<Row>): Statement<Row> => ('compile' in query ? query.compile() : query);

export const codeOf = (error: unknown): string => (error instanceof Error && 'code' in error ? String(error.code) : '');

export const unavailable = (place: string, error: unknown): SluisError =>
  error instanceof SluisError
    ? error
    : new SluisError('AUDIT_UNAVAILABLE', `The store at ${place} failed: ${messageOf(error) || codeOf(error)}.`, {
        cause: error,
      });

/** Stops waiting for `work`, which may still finish. */
export function within<T>(milliseconds: number, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`no answer within ${milliseconds} ms`)), milliseconds);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** Text that both databases can index: PostgreSQL refuses NUL and long entries. */
export const indexable = (text: string, limit = 200): string =>
  text.length <= limit && !/[^ -~]/.test(text) ? text : text.slice(0, limit).replace(/[\0\p{Cs}]/gu, '\ufffd');
