import { sql } from 'kysely';
import { type Action, actionRecord } from '../audit/action.ts';
import { digestOf, GENESIS, type Head, linkHash, linkStatement, Signer } from '../audit/chain.ts';
import type { AuditRecord } from '../audit/types.ts';
import { SluisError } from '../errors.ts';
import type { Keyring } from '../text/keyring.ts';
import { iso } from '../text/time.ts';
import { type Database, indexable, type Transaction } from './database.ts';
import { searchColumns } from './record-row.ts';
import type { ChainRow, RecordRow } from './schema.ts';
import { bulkInsert, precompile } from './statements.ts';

/** A chain that nobody wrote to for this long is free for a process that starts. */
export const IDLE_MS = 30_000;
const SIGN_EVERY_MS = 1000;

// Heads and their number carry a keyed hash, which is cheap enough for every commit. Without it, whoever can write
// to the database could cut or extend a chain after its last signature, and the next signature would cover that.
const headMac = (keyring: Keyring, { chain, seq, hash }: Head): string =>
  keyring.hash('\0head', `${chain} ${seq} ${hash}`);

export const isAuthentic = (keyring: Keyring, row: ChainRow): boolean => row.mac === headMac(keyring, row);

export const sealedCount = (keyring: Keyring, count: number): string =>
  `${count} ${keyring.hash('\0chains', String(count))}`;

export function openCount(keyring: Keyring, sealed = ''): number | undefined {
  const count = Number.parseInt(sealed, 10);
  return sealedCount(keyring, count) === sealed ? count : undefined;
}

/** Not null when a row stands beyond the head, where it would be in the way of a record. */
const isOverrun = sql<number | null>`(select min(seq) from records where chain = chains.chain and seq > chains.seq)`;

type Append = (records: readonly AuditRecord[]) => Promise<void>;

/** Writes this process's chain. The head is read under a lock each time, so no failure can leave it out of step. */
export class ChainWriter {
  readonly signer: Signer;
  readonly #db: Database;
  readonly #keyring: Keyring;
  readonly #lockHead;
  readonly #moveHead;
  readonly #insert;
  #claim: Promise<number> | undefined;
  #signedAt = 0;

  constructor(db: Database, keyring: Keyring) {
    this.#db = db;
    this.#keyring = keyring;
    this.signer = new Signer(keyring);
    this.#lockHead = precompile(({ chain }: { chain: number }) =>
      db.locked(db.build.selectFrom('chains').selectAll().select(isOverrun.as('overrun')).where('chain', '=', chain)),
    );
    this.#moveHead = precompile(({ chain, seq, hash, mac, active_at }: ChainRow) =>
      db.build.updateTable('chains').set({ seq, hash, mac, active_at }).where('chain', '=', chain),
    );
    this.#insert = bulkInsert((rows: RecordRow[]) => db.build.insertInto('records').values(rows));
  }

  /** A transaction in which `work` may append records, once. */
  async transaction<T>(work: (session: Transaction, append: Append) => Promise<T>, durable = true): Promise<T> {
    for (let attempt = 0; attempt < 2; attempt++) {
      const claim = this.#claimed();
      const chain = await claim;
      const done = await this.#db.transaction(
        async (session) => {
          const [head] = await session.rows(this.#lockHead({ chain }));
          if (!head || !this.#canExtend(head)) return undefined;
          return { result: await work(session, (records) => this.#append(session, head, records)) };
        },
        { durable },
      );
      if (done) return done.result;
      // Someone tampered with the chain. It stays as evidence, and recording goes on in another chain.
      if (this.#claim === claim) this.#claim = undefined;
    }
    throw new SluisError('AUDIT_UNAVAILABLE', 'The heads of the audit chains keep changing. Run `sluis audit verify`.');
  }

  /** Makes a change and records the actions that it returns, all or nothing. Resolves to their number. */
  act(change: (session: Transaction) => Promise<readonly Action[]>): Promise<number> {
    return this.transaction(async (session, append) => {
      const actions = await change(session);
      await append(actions.map(actionRecord));
      return actions.length;
    });
  }

  /** A real write, since a full or read-only database still answers reads. */
  async touch(): Promise<void> {
    await this.#db.rows(this.#markActive(await this.#claimed(), Date.now()));
  }

  /** Frees the chain for the next process, so that commands do not each start one. */
  async release(): Promise<void> {
    if (this.#claim) await this.#db.rows(this.#markActive(await this.#claim, 0));
  }

  #markActive(chain: number, active_at: number) {
    return this.#db.build.updateTable('chains').set({ active_at }).where('chain', '=', chain);
  }

  async #append(session: Transaction, head: Head, records: readonly AuditRecord[]): Promise<void> {
    const rows: RecordRow[] = [];
    for (const record of records) rows.push(linkedRow(rows.at(-1) ?? head, record));
    const last = rows.at(-1);
    if (!last) return;
    const now = Date.now();
    if (Math.abs(now - this.#signedAt) >= SIGN_EVERY_MS) {
      last.signature = this.signer.sign(linkStatement(last.hash));
      this.#signedAt = now;
    }
    await this.#insert(session, rows);
    await session.rows(this.#moveHead(this.#headRow(last)));
  }

  #canExtend(head: ChainRow & { overrun: number | null }): boolean {
    return head.overrun === null && isAuthentic(this.#keyring, head);
  }

  #headRow(head: Head): ChainRow {
    const { chain, seq, hash } = head;
    return { chain, seq, hash, mac: headMac(this.#keyring, head), active_at: Date.now() };
  }

  #claimed(): Promise<number> {
    this.#claim ??= this.#db
      .transaction((session) => this.#findChain(session), { durable: false })
      .catch((error) => {
        this.#claim = undefined;
        throw error;
      });
    return this.#claim;
  }

  async #findChain(session: Transaction): Promise<number> {
    const { build } = this.#db;
    const [counted] = await session.rows(
      this.#db.locked(build.selectFrom('sluis_meta').select('value').where('name', '=', 'chains')),
    );
    const heads = await session.rows(
      build.selectFrom('chains').selectAll().select(isOverrun.as('overrun')).orderBy('chain'),
    );
    const idle = heads.find((head) => head.active_at < Date.now() - IDLE_MS && this.#canExtend(head));
    if (idle) {
      await session.rows(this.#markActive(idle.chain, Date.now()));
      return idle.chain;
    }
    const count = openCount(this.#keyring, counted?.value);
    const chain = Math.max(count ?? 0, heads.at(-1)?.chain ?? 0) + 1;
    await session.rows(build.insertInto('chains').values(this.#headRow({ chain, seq: 0, hash: GENESIS })));
    // A count that was tampered with is not sealed afresh.
    if (count !== undefined) {
      const value = sealedCount(this.#keyring, chain);
      await session.rows(build.updateTable('sluis_meta').set({ value }).where('name', '=', 'chains'));
    }
    return chain;
  }
}

function linkedRow(previous: Head, record: AuditRecord): RecordRow {
  const { chain } = previous;
  const seq = previous.seq + 1;
  const at = Date.parse(record.at);
  const body = JSON.stringify(record);
  const retention_class = indexable(record.retention_class);
  const hash = linkHash(previous.hash, { chain, seq, at: iso(at), retention_class, digest: digestOf(body) });
  const { id, tenant, outcome, application, key_id, conversation, tools } = searchColumns(record);
  return {
    chain,
    seq,
    id,
    at,
    tenant,
    outcome,
    application,
    key_id,
    conversation,
    tools,
    retention_class,
    hash,
    signature: null,
    digest: null,
    body,
  };
}
