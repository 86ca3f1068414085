import type Sqlite from 'better-sqlite3';
import { compiled, type Statement, type Transaction, unavailable } from './database.ts';

const MAX_STATEMENTS = 500;

/** A SQLite connection that prepares each statement once. */
export class Connection {
  readonly sqlite: Sqlite.Database;
  readonly #prepared = new Map<string, Sqlite.Statement>();

  constructor(sqlite: Sqlite.Database) {
    this.sqlite = sqlite;
  }

  run<Row>({ sql, parameters }: Statement<Row>): Row[] {
    let statement = this.#prepared.get(sql);
    if (!statement) {
      if (this.#prepared.size >= MAX_STATEMENTS) this.#prepared.clear();
      statement = this.sqlite.prepare(sql);
      this.#prepared.set(sql, statement);
    }
    // Kysely derived the type of the rows from the query.
    if (statement.reader) return statement.all(...parameters) as Row[];
    statement.run(...parameters);
    return [];
  }

  command(sql: string): void {
    this.run({ sql, parameters: [] });
  }

  session(): Transaction {
    const attempt = async <T>(work: () => T): Promise<T> => {
      try {
        return work();
      } catch (error) {
        throw unavailable(this.sqlite.name, error);
      }
    };
    return {
      rows: (query) => attempt(() => this.run(compiled(query))),
      // Row by row, because a statement for several first copies each page that it changes, to be able to undo itself.
      insert: (sqlFor, rows) =>
        attempt(() => {
          for (const parameters of rows) this.run({ sql: sqlFor(1), parameters });
        }),
    };
  }
}
