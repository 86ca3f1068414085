import { ALL_TENANTS, PERMANENT, PRUNE_ACTION } from '../audit/action.ts';
import { digestOf } from '../audit/chain.ts';
import { SluisError } from '../errors.ts';
import { iso } from '../text/time.ts';
import type { ChainWriter } from './chains.ts';
import type { Database } from './database.ts';
import type { Notes } from './notes.ts';
import type { RecordRow } from './schema.ts';
import { bulkInsert } from './statements.ts';
import { inBatches } from './table-scan.ts';

const remnantOf = (row: RecordRow): RecordRow => ({
  ...row,
  outcome: null,
  application: null,
  key_id: null,
  conversation: null,
  tools: null,
  digest: row.body === null ? row.digest : digestOf(row.body),
  body: null,
});

/** Erases the content of old records. Each leaves its link, so the chain can still be checked. */
export class Pruner {
  readonly #db: Database;
  readonly #writer: ChainWriter;
  readonly #notes: Notes;
  readonly #insert;

  constructor(db: Database, writer: ChainWriter, notes: Notes) {
    this.#db = db;
    this.#writer = writer;
    this.#notes = notes;
    this.#insert = bulkInsert((rows: RecordRow[]) => db.build.insertInto('records').values(rows));
  }

  /** How many records `prune` would erase. */
  async count(retentionClass: string, before: number): Promise<number> {
    let count = 0;
    for await (const rows of this.#due(retentionClass, before)) count += rows.length;
    return count;
  }

  /** Erases a class's records from before a time, with their transcripts. Resolves to their number. */
  async prune(retentionClass: string, before: number, actor: string, signal?: AbortSignal): Promise<number> {
    let count = 0;
    for await (const rows of this.#due(retentionClass, before)) {
      if (signal?.aborted) break;
      // The permission enters the chain first, so the chain verifies wherever the pruning is interrupted.
      if (count === 0) {
        const details = { before: iso(before) };
        await this.#writer.act(async () => [
          { tenant: ALL_TENANTS, actor, action: PRUNE_ACTION, subject: retentionClass, details },
        ]);
      }
      await this.#erase(rows.map(({ id }) => id));
      count += rows.length;
    }
    return count;
  }

  #due(retentionClass: string, before: number) {
    if (retentionClass === PERMANENT) {
      throw new SluisError('USAGE', `Records of the class "${PERMANENT}" are never pruned.`);
    }
    // Such a permission would also cover records that are not written yet.
    if (before > Date.now())
      throw new SluisError('USAGE', `Cannot prune up to ${iso(before)}, which lies in the future.`);
    const query = this.#db.build
      .selectFrom('records')
      .select(['at', 'chain', 'seq', 'id'])
      .where('outcome', 'is not', null)
      .where('at', '<', before)
      .where('retention_class', '=', retentionClass);
    return inBatches(this.#db.background, query, ['at', 'chain', 'seq']);
  }

  #erase(ids: readonly string[]): Promise<void> {
    const { build } = this.#db;
    return this.#db.transaction(
      async (session) => {
        // SQLite frees no page when a row shrinks in place.
        const rows = await session.rows(
          build
            .deleteFrom('records')
            .where(this.#db.among('id', JSON.stringify(ids)))
            .returningAll(),
        );
        await this.#insert(session, rows.map(remnantOf));
        await this.#notes.forget(
          session,
          'transcript',
          rows.map(({ tenant, id }) => ({ tenant, key: id })),
        );
      },
      { durable: false },
    );
  }
}
