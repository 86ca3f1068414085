import type { Action } from '../audit/action.ts';
import { payloadHash } from '../gate/approvals.ts';
import type { GateStore } from '../gate/store.ts';
import type { Keyring } from '../text/keyring.ts';
import { Approvals } from './approvals.ts';
import { ChainWriter } from './chains.ts';
import { Commits } from './commits.ts';
import { openDatabase, type StoreOptions, unlock } from './connect.ts';
import type { Database } from './database.ts';
import { Documents } from './documents.ts';
import { Evidence } from './evidence.ts';
import { Keys } from './keys.ts';
import { Notes } from './notes.ts';
import { Pruner } from './pruner.ts';
import { Records } from './records.ts';
import { Reports } from './reports.ts';
import { Upkeep, type UpkeepOptions } from './upkeep.ts';

export type { StoreOptions };

export interface Store extends GateStore {
  /** The file, or the server and database without credentials. */
  readonly place: string;
  readonly approvals: Approvals;
  readonly records: Records;
  readonly reports: Reports;
  readonly evidence: Evidence;
  readonly pruner: Pruner;
  readonly keys: Keys;
  readonly documents: Documents;
  /** Adds what a person or a monitor did to the chain. `details` must hold no secret. */
  recordAction(action: Action): Promise<void>;
  /** Until `close`: erases what has expired, prunes by `retention` and watches the disk. For processes that stay. */
  startUpkeep(options: UpkeepOptions): void;
  /** Resolves when the store takes writes. */
  ping(): Promise<void>;
  /** Finishes the commits under way first. */
  close(): Promise<void>;
}

function assemble(db: Database, keyring: Keyring): Store {
  const writer = new ChainWriter(db, keyring);
  const notes = new Notes(db, keyring);
  const approvals = new Approvals(db, keyring, writer, (tenant, call) => payloadHash(store, tenant, call));
  const commits = new Commits(db, keyring, writer, notes);
  const pruner = new Pruner(db, writer, notes);
  const upkeep = new Upkeep(db, writer, approvals, pruner);
  const store: Store = {
    place: db.place,
    keyring,
    approvals,
    records: new Records(db),
    reports: new Reports(db),
    evidence: new Evidence(db, keyring, writer.signer),
    pruner,
    keys: new Keys(db, keyring, writer),
    documents: new Documents(db, keyring, writer),
    commit: (commit) => commits.commit(commit),
    remember: (tenant, kept) => commits.remember(tenant, kept),
    notes: (tenant, kind, keys) => notes.read(tenant, kind, keys),
    approval: (tenant, id) => approvals.get(id, { tenants: [tenant] }),
    openApprovals: (tenant, keyId, conversation, limit) => approvals.openFor(tenant, keyId, conversation, limit),
    decideApproval: (tenant, id, choice) => approvals.decide(tenant, id, choice),
    async recordAction(action) {
      await writer.act(async () => [action]);
    },
    startUpkeep: (options) => upkeep.start(options),
    ping: () => writer.touch(),
    async close() {
      await upkeep.stop();
      await commits.settled();
      // If the store is down, the chain becomes free by being idle.
      await writer.release().catch(() => {});
      await db.close();
    },
  };
  return store;
}

/** Opens the store, creating or migrating it as needed. */
export async function openStore(options: StoreOptions): Promise<Store> {
  const db = await openDatabase(options);
  try {
    return assemble(db, await unlock(db, options));
  } catch (error) {
    await db.close();
    throw error;
  }
}
