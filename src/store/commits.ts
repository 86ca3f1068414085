import type { Commit, Note } from '../gate/store.ts';
import type { Keyring } from '../text/keyring.ts';
import { approvalRow } from './approval-row.ts';
import { Batcher } from './batch.ts';
import type { ChainWriter } from './chains.ts';
import { codeOf, type Database, type Transaction, unavailable } from './database.ts';
import type { Notes } from './notes.ts';
import { rollupWriter } from './rollups.ts';
import type { ApprovalRow } from './schema.ts';
import { bulkInsert, precompile } from './statements.ts';

/** SQLite's and PostgreSQL's codes for a value that they refuse. */
const REFUSED_VALUE = /^(SQLITE_(CONSTRAINT|TOOBIG|MISMATCH)|2[23]|54)/;

const isCausedByContent = (error: unknown): boolean =>
  error instanceof Error && (error.cause instanceof RangeError || REFUSED_VALUE.test(codeOf(error.cause)));

/** A commit, or notes alone. */
type Write = Omit<Commit, 'record'> & Partial<Pick<Commit, 'record'>> & { readonly tenant: string };

/** Stores the gate's commits, many to a transaction. */
export class Commits {
  readonly #db: Database;
  readonly #keyring: Keyring;
  readonly #writer: ChainWriter;
  readonly #notes: Notes;
  readonly #lockApproved;
  readonly #release;
  readonly #insertApprovals;
  readonly #addRollups;
  readonly #queue = new Batcher<Write, boolean>((group) => this.#storeGroup(group));

  constructor(db: Database, keyring: Keyring, writer: ChainWriter, notes: Notes) {
    this.#db = db;
    this.#keyring = keyring;
    this.#writer = writer;
    this.#notes = notes;
    this.#lockApproved = precompile(({ ids }: { ids: string }) =>
      db.locked(
        db.build
          .selectFrom('approvals')
          .select(['id', 'tenant', 'status', 'expires_at'])
          .where(db.among('id', ids))
          .orderBy('id'),
      ),
    );
    this.#release = precompile(({ ids, now }: { ids: string; now: number }) =>
      db.build
        .updateTable('approvals')
        .set({ status: 'released', released_at: now, payload: null })
        .where(db.among('id', ids)),
    );
    this.#insertApprovals = bulkInsert((rows: ApprovalRow[]) => db.build.insertInto('approvals').values(rows));
    this.#addRollups = rollupWriter(db);
  }

  commit({ record, durable, approvals, notes, redeems }: Commit): Promise<boolean> {
    return this.#queue.add({ tenant: record.tenant, record, durable, approvals, notes, redeems });
  }

  async remember(tenant: string, notes: readonly Note[]): Promise<void> {
    await this.#queue.add({ tenant, record: undefined, durable: false, approvals: [], notes, redeems: [] });
  }

  settled(): Promise<void> {
    return this.#queue.settled();
  }

  async #storeGroup(group: readonly Write[]): Promise<(commit: Write) => boolean | Promise<boolean>> {
    try {
      const stored = new Set(await this.#store(group));
      return (commit) => stored.has(commit);
    } catch (error) {
      if (group.length === 1 || !isCausedByContent(error)) throw error;
      // One request that cannot be stored must not fail those that happened to arrive with it.
      return async (commit) => (await this.#store([commit])).length === 1;
    }
  }

  async #store(group: readonly Write[]): Promise<readonly Write[]> {
    const durable = group.some((commit) => commit.durable || commit.redeems.length > 0);
    try {
      return await this.#writer.transaction(async (session, append) => {
        const commits = await this.#redeem(session, group);
        const records = commits.map(({ record }) => record).filter((record) => record !== undefined);
        const approvals = commits.flatMap((commit) => commit.approvals);
        await append(records);
        await this.#insertApprovals(
          session,
          approvals.map((approval) => approvalRow(this.#keyring, approval)),
        );
        await this.#notes.write(session, commits);
        // Last, because all replicas wait for these rows.
        await this.#addRollups(session, records);
        return commits;
      }, durable);
    } catch (error) {
      throw unavailable(this.#db.place, error);
    }
  }

  /** Releases approvals under their row locks. Returns the commits that got all that they asked for. */
  async #redeem(session: Transaction, group: readonly Write[]): Promise<readonly Write[]> {
    const wanted = group.flatMap((commit) => commit.redeems);
    if (wanted.length === 0) return group;
    const rows = await session.rows(this.#lockApproved({ ids: JSON.stringify(wanted) }));
    const now = Date.now();
    const approved = rows.filter((row) => row.status === 'approved' && row.expires_at > now);
    const tenantById = new Map(approved.map((row) => [row.id, row.tenant]));
    const winners: Write[] = [];
    for (const commit of group) {
      const { redeems, tenant } = commit;
      if (new Set(redeems).size < redeems.length) continue;
      if (redeems.some((id) => tenantById.get(id) !== tenant)) continue;
      for (const id of redeems) tenantById.delete(id);
      winners.push(commit);
    }
    await session.rows(this.#release({ ids: JSON.stringify(winners.flatMap((commit) => commit.redeems)), now }));
    return winners;
  }
}
