// Hands every record of every replica to one reader, at least once, across restarts.
import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { ALL_TENANTS } from '../audit/action.ts';
import type { AuditRecord } from '../audit/types.ts';
import type { Store } from './open.ts';
import type { FeedCursor } from './records.ts';

const LEASE_MS = 5000;
const BATCH = 200;
/** A feed that nobody followed for this long starts again at the present. */
const KEPT_SECONDS = 7 * 86_400;

type Position = { readonly cursor: FeedCursor; readonly reader?: string; readonly until: number };

/** Of the replicas that follow under one name, one reads at a time, and another takes over when it falls silent. */
export class Follower {
  readonly #store: Store;
  readonly #address;
  readonly #reader = randomUUID();

  constructor(store: Store, name: string) {
    this.#store = store;
    this.#address = { tenant: ALL_TENANTS, kind: 'feed', id: name };
  }

  /** Marks the present as the start, unless the feed has a position already. */
  async begin(): Promise<void> {
    await this.#save({ cursor: await this.#store.records.end(), until: 0 }, 0);
  }

  /** Passes over all that was written until now. */
  async skipAhead(): Promise<void> {
    await this.#store.documents.delete(this.#address);
    await this.begin();
  }

  /** One batch. If `handle` rejects, or the process dies in it, the same records come again. */
  async read(handle: (records: readonly AuditRecord[]) => Promise<void>): Promise<'more' | undefined> {
    const stored = await this.#store.documents.get<Position>(this.#address);
    if (!stored) return void (await this.begin());
    const { cursor: from, reader, until } = stored.value;
    if (reader !== this.#reader && until > Date.now()) return undefined;

    const { records, cursor } = await this.#store.records.after(from, BATCH);
    if (isDeepStrictEqual(cursor, from)) return undefined;
    const leased = (at: FeedCursor) => ({ cursor: at, reader: this.#reader, until: Date.now() + LEASE_MS });
    const version = until > Date.now() ? stored.version : await this.#save(leased(from), stored.version);
    if (version === undefined) return undefined;
    await handle(records);
    await this.#save(leased(cursor), version);
    return Object.entries(cursor).some(([chain, seq]) => seq - (from[chain] ?? 0) >= BATCH) ? 'more' : undefined;
  }

  #save(position: Position, version: number): Promise<number | undefined> {
    return this.#store.documents.put(this.#address, position, { version, ttl: KEPT_SECONDS });
  }
}
