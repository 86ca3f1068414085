import { sql } from 'kysely';
import type { AuditRecord, DecisionRecord, Outcome, RecordedItem } from '../audit/types.ts';
import { type Database, indexable } from './database.ts';
import { BLOCK_OF_ROW } from './migrations.ts';
import { inScope, MAX_PAGE, olderThan, type Page, type Paging, pageOf, pageSize, type Scope } from './paging.ts';
import { MANY_TOOLS, toolEntry } from './record-row.ts';
import type { RecordRow } from './schema.ts';
import { inBatches } from './table-scan.ts';

/** Milliseconds since the epoch; `until` is excluded. */
export type Period = { readonly since?: number; readonly until?: number };

export type RecordFilter = Scope &
  Period & {
    /** `action` finds the administrative records, and `decision` all others. */
    readonly outcome?: Outcome | 'action' | 'decision';
    readonly key_id?: string;
    readonly application?: string;
    readonly tool?: string;
    readonly conversation?: string;
  };

/** How far a monitor has read in each chain. Plain JSON, so a document can keep it. */
export type FeedCursor = Readonly<Record<string, number>>;

export type Context = {
  readonly items: readonly RecordedItem[];
  /** The id of an earlier record that is gone, with the items that came before these. */
  readonly missing?: string;
};

const ORDER = ['at', 'chain', 'seq'] as const;

const IN_ANY_BLOCK = sql<boolean>`${sql.raw(BLOCK_OF_ROW)} in (
  with recursive blocks (block) as (
    select max(${sql.raw(BLOCK_OF_ROW)}) from chains union all select block - 1 from blocks where block > 0)
  select block from blocks)`;

const recordOf = ({ body }: Pick<RecordRow, 'body'>): AuditRecord => JSON.parse(body ?? 'null');

export class Records {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** `pruned` when only the record's place in the chain is left. */
  async get(id: string, scope: Scope = {}): Promise<AuditRecord | 'pruned' | undefined> {
    const [row] = await this.#db.rows(
      this.#db.build
        .selectFrom('records')
        .select('body')
        .where('id', '=', indexable(id))
        .where(inScope(this.#db, scope)),
    );
    return row?.body === null ? 'pruned' : row && recordOf(row);
  }

  /** Everything that the model saw for this record, gathered through `previous_id`. */
  async context(record: DecisionRecord): Promise<Context> {
    const parts = [record.items];
    const seen = new Set([record.id]);
    let id = record.previous_id;
    while (id !== null && !seen.has(id)) {
      seen.add(id);
      const earlier = await this.get(id, { tenants: [record.tenant] });
      if (typeof earlier !== 'object' || earlier.type !== 'decision') break;
      parts.push(earlier.items);
      id = earlier.previous_id;
    }
    return { items: parts.reverse().flat(), ...(id !== null && { missing: id }) };
  }

  /** Newest first. */
  async search(filter: RecordFilter & Paging = {}): Promise<Page<AuditRecord>> {
    const size = pageSize(filter);
    const page = this.#matching(filter)
      .select(ORDER)
      .where(olderThan({ at: 'number', chain: 'number', seq: 'number' }, filter.cursor))
      .orderBy(sql`at desc, chain desc, seq desc`)
      .limit(size + 1);
    // The page is found in the index alone, and only its own bodies are read.
    const body = sql<string>`(select body from records where chain = page.chain and seq = page.seq)`;
    const rows = await this.#db.background.rows(
      this.#db.build
        .selectFrom(page.as('page'))
        .select([...ORDER, body.as('body')])
        .orderBy(sql`at desc, chain desc, seq desc`),
    );
    return pageOf(rows, size, (row) => ORDER.map((column) => row[column]), recordOf);
  }

  /** Every match, oldest first, in batches. */
  async *all(filter: RecordFilter): AsyncGenerator<AuditRecord[]> {
    const query = this.#matching(filter).select([...ORDER, 'body']);
    for await (const rows of inBatches(this.#db.background, query, ORDER)) yield rows.map(recordOf);
  }

  /** The latest 1,000 records of a conversation, oldest first. `next` is the cursor for the ones before. */
  async trace(conversation: string, scope: Scope & Paging = {}): Promise<Page<DecisionRecord>> {
    const { items, next } = await this.search({ limit: MAX_PAGE, ...scope, conversation });
    return { items: items.filter((record) => record.type === 'decision').reverse(), next };
  }

  /** The cursor from which `after` gives only what is written from now on. */
  async end(): Promise<FeedCursor> {
    const heads = await this.#db.rows(this.#db.build.selectFrom('chains').select(['chain', 'seq']));
    return Object.fromEntries(heads.map(({ chain, seq }) => [chain, seq]));
  }

  /**
   * Each record of every tenant exactly once, up to `limit` per chain. A cursor is a place in each chain, because
   * replicas commit out of the order of any clock or counter.
   */
  async after(from: FeedCursor, limit = 200): Promise<{ records: AuditRecord[]; cursor: FeedCursor }> {
    const cursor = { ...from };
    const records: AuditRecord[] = [];
    for (const [chain, end] of Object.entries(await this.end())) {
      const start = from[chain] ?? 0;
      if (end <= start) continue;
      const last = Math.min(end, start + limit);
      const rows = await this.#db.rows(
        this.#db.build
          .selectFrom('records')
          .select('body')
          .where('chain', '=', Number(chain))
          .where('seq', '>', start)
          .where('seq', '<=', last)
          .where('body', 'is not', null)
          .orderBy('seq'),
      );
      records.push(...rows.map(recordOf));
      cursor[chain] = last;
    }
    return { records, cursor };
  }

  #matching(filter: RecordFilter) {
    const { since, until, outcome, key_id, application, tool, conversation } = filter;
    let query = this.#db.build.selectFrom('records').where(inScope(this.#db, filter));
    // Either condition leaves out pruned records, and is what selects its index.
    query =
      conversation === undefined
        ? query.where('outcome', 'is not', null)
        : query.where('conversation', '=', indexable(conversation));
    if (conversation !== undefined && this.#db.dialect === 'sqlite') query = query.where(IN_ANY_BLOCK);
    if (since !== undefined) query = query.where('at', '>=', since);
    if (until !== undefined) query = query.where('at', '<', until);
    if (outcome === 'decision') query = query.where('outcome', '<>', 'action');
    else if (outcome !== undefined) query = query.where('outcome', '=', outcome);
    if (key_id !== undefined) query = query.where('key_id', '=', indexable(key_id));
    if (application !== undefined) query = query.where('application', '=', indexable(application));
    return tool === undefined ? query : query.where(this.#calls(tool));
  }

  #calls(tool: string) {
    const find = sql.raw(this.#db.dialect === 'sqlite' ? 'instr' : 'strpos');
    const inBody = sql`exists (select 1 from records whole where whole.chain = records.chain
      and whole.seq = records.seq and ${find}(whole.body, ${`"tool":${JSON.stringify(tool)}`}) > 0)`;
    return sql<boolean>`case when tools = ${MANY_TOOLS} then ${inBody} else ${find}(tools, ${toolEntry(tool)}) > 0 end`;
  }
}
