import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'kysely';
import { messageOf } from '../errors.ts';
import type { Approvals } from './approvals.ts';
import { type ChainWriter, IDLE_MS } from './chains.ts';
import type { Database } from './database.ts';
import { type DiskSample, diskWarning, sampleDisk } from './disk.ts';
import { MINUTE } from './key-limits.ts';
import type { Pruner } from './pruner.ts';
import { DAY, HOUR } from './rollups.ts';
import { PRIMARY_KEYS } from './schema.ts';

export type UpkeepOptions = {
  /** Days to keep each retention class. A class that is not named is kept for good. */
  readonly retention?: Readonly<Record<string, number>>;
  /** Told of a filling disk and of upkeep that fails. */
  readonly warn: (message: string) => void;
};

const DELETE_BATCH = 200;

/** The work that no request asks for. Every replica may do it at once. */
export class Upkeep {
  readonly #db: Database;
  readonly #writer: ChainWriter;
  readonly #approvals: Approvals;
  readonly #pruner: Pruner;
  readonly #stopping = new AbortController();
  readonly #loops: Promise<void>[] = [];

  constructor(db: Database, writer: ChainWriter, approvals: Approvals, pruner: Pruner) {
    this.#db = db;
    this.#writer = writer;
    this.#approvals = approvals;
    this.#pruner = pruner;
  }

  start({ retention = {}, warn }: UpkeepOptions): void {
    this.#loops.push(
      this.#every(IDLE_MS / 3, warn, () => this.#sweep()),
      this.#every(HOUR, warn, () => this.#prune(retention)),
    );
    if (this.#db.dialect === 'sqlite') this.#loops.push(this.#every(MINUTE, warn, this.#diskWatch(warn)));
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    await Promise.all(this.#loops);
  }

  async #every(milliseconds: number, warn: UpkeepOptions['warn'], task: () => Promise<void>): Promise<void> {
    const { signal } = this.#stopping;
    let failing = false;
    while (!signal.aborted) {
      try {
        await task();
        failing = false;
      } catch (error) {
        if (!failing) warn(`Upkeep of the store failed and will be tried again. ${messageOf(error)}`);
        failing = true;
      }
      await sleep(milliseconds, undefined, { signal, ref: false }).catch(() => {});
    }
  }

  async #sweep(): Promise<void> {
    // An idle gateway keeps its chain, which also tells `store move` that it is running.
    await this.#writer.touch();
    await this.#approvals.expire();
    await this.#deleteUpTo('notes', 'expires_at', Date.now());
    await this.#deleteUpTo('documents', 'expires_at', Date.now());
    await this.#deleteUpTo('key_rates', 'minute', Date.now() - 5 * MINUTE);
  }

  async #deleteUpTo(table: 'notes' | 'documents' | 'key_rates', column: string, time: number): Promise<void> {
    const key = sql.join(PRIMARY_KEYS[table].map((name) => sql.ref(name)));
    const isDue = sql`${sql.ref(column)} <= ${time}`;
    const batch = sql`delete from ${sql.table(table)} where ${isDue} and (${key}) in
      (select ${key} from ${sql.table(table)} where ${isDue} limit ${DELETE_BATCH}) returning 1`.compile(
      this.#db.build,
    );
    while ((await this.#db.rows(batch)).length === DELETE_BATCH && !this.#stopping.signal.aborted) {
      await new Promise(setImmediate);
    }
  }

  async #prune(retention: Readonly<Record<string, number>>): Promise<void> {
    for (const [retentionClass, days] of Object.entries(retention)) {
      await this.#pruner.prune(retentionClass, Math.round(Date.now() - days * DAY), 'retention', this.#stopping.signal);
    }
  }

  #diskWatch(warn: UpkeepOptions['warn']): () => Promise<void> {
    const lastHour: DiskSample[] = [];
    let warnedAt = 0;
    return async () => {
      const sample = await sampleDisk(this.#db.place);
      if (lastHour.push(sample) > HOUR / MINUTE) lastHour.shift();
      const warning = diskWarning(sample, lastHour[0]);
      if (!warning || sample.at - warnedAt < HOUR) return;
      warnedAt = sample.at;
      warn(`The disk of ${this.#db.place} ${warning}. A full disk stops all calls: free space, or prune old records.`);
    };
  }
}
