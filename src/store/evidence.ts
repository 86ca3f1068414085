import type { KeyObject } from 'node:crypto';
import type { Checkpoint, Entry, Signer } from '../audit/chain.ts';
import { type Verdict, Verifier } from '../audit/verify.ts';
import type { Keyring } from '../text/keyring.ts';
import { iso } from '../text/time.ts';
import { isAuthentic, openCount } from './chains.ts';
import type { Database, Session } from './database.ts';
import { readMeta } from './migrations.ts';
import { searchColumns } from './record-row.ts';
import { PRIMARY_KEYS, type RecordRow } from './schema.ts';
import { inBatches } from './table-scan.ts';

const MAX_TIME = 8.64e15;

function entryOf(row: RecordRow): Entry {
  const { chain, seq, retention_class, hash, signature, body, digest } = row;
  const at = iso(Math.abs(row.at) <= MAX_TIME ? row.at : 0);
  const content = body === null ? { digest: digest ?? '' } : { json: body };
  return { chain, seq, at, retention_class, hash, ...(signature !== null && { signature }), ...content };
}

function isFindable(row: RecordRow): boolean {
  if (row.body === null) return true;
  try {
    return Object.entries(searchColumns(JSON.parse(row.body))).every(
      ([name, value]) => Reflect.get(row, name) === value,
    );
  } catch {
    // What is no longer a record fails its hash, and is reported for that.
    return true;
  }
}

/** The chains as a whole: their checkpoint, their export and their check. */
export class Evidence {
  readonly publicKey: KeyObject;
  readonly #db: Database;
  readonly #keyring: Keyring;
  readonly #signer: Signer;

  constructor(db: Database, keyring: Keyring, signer: Signer) {
    this.#db = db;
    this.#keyring = keyring;
    this.#signer = signer;
    this.publicKey = signer.publicKey;
  }

  checkpoint(): Promise<Checkpoint> {
    return this.#db.snapshot((session) => this.#checkpoint(session));
  }

  /** Gives `use` one moment of the store: its checkpoint, and all its entries in order. */
  export<T>(use: (checkpoint: Checkpoint, entries: AsyncIterable<Entry[]>) => Promise<T>): Promise<T> {
    return this.#db.snapshot(async (session) => use(await this.#checkpoint(session), this.#entries(session)));
  }

  /** `kept` is an earlier checkpoint from elsewhere, which shows a store that was set back to an older copy. */
  verify(kept?: Checkpoint, publicKey = this.publicKey): Promise<Verdict> {
    return this.#db.snapshot(async (session) => {
      const verifier = new Verifier(publicKey, await this.#checkpoint(session), kept);
      for await (const rows of this.#rows(session)) {
        for (const row of rows) {
          const linked = verifier.add(entryOf(row));
          if (linked && !isFindable(row)) verifier.report('hidden', { chain: row.chain, seq: row.seq });
        }
        // SQLite answers without leaving the event loop, which a gateway in this process needs.
        await new Promise(setImmediate);
      }
      return verifier.finish();
    });
  }

  #rows(session: Session): AsyncGenerator<RecordRow[]> {
    return inBatches(session, this.#db.build.selectFrom('records').selectAll(), PRIMARY_KEYS.records);
  }

  async *#entries(session: Session): AsyncGenerator<Entry[]> {
    for await (const rows of this.#rows(session)) yield rows.map(entryOf);
  }

  /** Signs only heads that a holder of the master key wrote. */
  async #checkpoint(session: Session): Promise<Checkpoint> {
    const count = openCount(this.#keyring, (await readMeta(this.#db, session)).get('chains'));
    const rows = await session.rows(this.#db.build.selectFrom('chains').selectAll().orderBy('chain'));
    const heads = rows.filter((row) => isAuthentic(this.#keyring, row));
    return this.#signer.checkpoint(
      count ?? null,
      heads.map(({ chain, seq, hash }) => ({ chain, seq, hash })),
    );
  }
}
