import type { KeyObject } from 'node:crypto';
import { isRecord } from '../text/json.ts';
import { PRUNE_ACTION } from './action.ts';
import {
  type Checkpoint,
  checkpointStatement,
  digestOf,
  type Entry,
  GENESIS,
  type Head,
  isSigned,
  linkHash,
  linkStatement,
} from './chain.ts';

const PROBLEMS = {
  unsigned: 'no checkpoint that the public key signed covers these records',
  unreadable: 'this is not a record',
  edited: 'the record does not match its hash, or the one before it was replaced',
  removed: 'records are missing',
  inserted: 'the record does not belong in the chain',
  reordered: 'the record stands later than its place',
  rewritten: 'a record was changed, and the hashes after it were computed again',
  cut: 'the chain ends before its checkpoint',
  chain_missing: 'the whole chain is missing',
  head_changed: "the store's head of the chain was removed or changed",
  count_changed: "the store's count of chains was changed, so one may be missing",
  unduly_pruned: 'the content is gone, and no recorded pruning covers it',
  hidden: 'the columns by which the record is found were changed',
} as const;

/** `seq` to `through` is a range of records. `line` is a line of an export. */
export type Position = { chain?: number; seq?: number; through?: number; line?: number };
export type Fault = Position & { kind: keyof typeof PROBLEMS; message: string };

export type Verdict = {
  readonly ok: boolean;
  readonly records: number;
  readonly pruned: number;
  readonly chains: number;
  /** When the checkpoint that covers these records was signed. */
  readonly signed_at: string | null;
  /** When the checkpoint that was kept elsewhere was signed. Without one, an older copy passes as well. */
  readonly kept_checkpoint_at: string | null;
  /** The first ones found. */
  readonly faults: readonly Fault[];
};

const MAX_FAULTS = 20;
const NO_CHECKPOINT =
  'the first line is not a checkpoint. Only an export in JSON Lines, without a filter and as it was written, can be verified.';

type Progress = { seq: number; hash: string; signed: number };

/** Checks entries one at a time. Its memory grows with the chains and retention classes, never with the records. */
export class Verifier {
  readonly #publicKey: KeyObject;
  readonly #own: Checkpoint | undefined;
  readonly #kept: Checkpoint | undefined;
  readonly #ends: Map<number, Head>;
  readonly #keptEnds: Map<number, Head>;
  readonly #progress = new Map<number, Progress>();
  readonly #newestPruned = new Map<string, Position & { at: string }>();
  readonly #prunedBefore = new Map<string, string>();
  readonly #faults: Fault[] = [];
  #records = 0;
  #pruned = 0;

  /** `own` came with the entries, and `kept` from elsewhere and earlier. */
  constructor(publicKey: KeyObject, own: Checkpoint | undefined, kept?: Checkpoint) {
    this.#publicKey = publicKey;
    if (!own) this.report('unsigned', {}, NO_CHECKPOINT);
    this.#own = own && this.#ifSigned(own, 'The key is from another store, or the checkpoint was changed.');
    this.#kept = kept && this.#ifSigned(kept, 'The kept checkpoint was changed, or is from another store.');
    this.#ends = new Map(this.#own?.heads.map((head) => [head.chain, head]));
    this.#keptEnds = new Map(this.#kept?.heads.map((head) => [head.chain, head]));
  }

  report(kind: Fault['kind'], position: Position, message: string = PROBLEMS[kind]): void {
    if (this.#faults.length < MAX_FAULTS) this.#faults.push({ kind, ...position, message });
  }

  /** Returns whether the entry follows from the one before. */
  add(entry: Entry, line?: number): boolean {
    if (!this.#own) return false;
    const { chain, seq } = entry;
    const here = { chain, seq, line };
    const progress = this.#progress.get(chain) ?? { seq: 0, hash: GENESIS, signed: 0 };
    this.#records += 1;
    if (seq <= progress.seq || this.#isPastEnd(entry)) {
      this.#reportStray(here);
      return false;
    }
    const linked = this.#follow(progress, entry, here);
    this.#checkSignatures(progress, entry, linked);
    this.#progress.set(chain, progress);
    this.#notePruning(entry, here);
    return linked;
  }

  finish(): Verdict {
    if (this.#own) this.#checkEnds(this.#own);
    for (const [retentionClass, { at, ...position }] of this.#newestPruned) {
      if (at >= (this.#prunedBefore.get(retentionClass) ?? '')) this.report('unduly_pruned', position);
    }
    return {
      ok: this.#faults.length === 0,
      records: this.#records,
      pruned: this.#pruned,
      chains: this.#progress.size,
      signed_at: this.#own?.at ?? null,
      kept_checkpoint_at: this.#kept?.at ?? null,
      faults: this.#faults,
    };
  }

  #ifSigned(checkpoint: Checkpoint, advice: string): Checkpoint | undefined {
    if (isSigned(this.#publicKey, checkpointStatement(checkpoint), checkpoint.signature)) return checkpoint;
    this.report('unsigned', {}, `${PROBLEMS.unsigned}. ${advice}`);
    return undefined;
  }

  #isPastEnd({ chain, seq }: Entry): boolean {
    const end = this.#ends.get(chain);
    return end ? seq > end.seq : chain < 1 || chain > (this.#own?.chains ?? 0);
  }

  /** A record that turns up after its gap was reported has moved; any other is one too many. */
  #reportStray(here: Position & { seq: number }): void {
    const gap = this.#faults.find(
      ({ kind, chain, seq = 0, through = seq }) =>
        (kind === 'removed' || kind === 'reordered') && chain === here.chain && seq <= here.seq && here.seq <= through,
    );
    if (gap) Object.assign(gap, { kind: 'reordered', message: PROBLEMS.reordered });
    else this.report('inserted', here);
  }

  /** Goes on from the entry's own hash after a fault, so that one change gives one fault. */
  #follow(progress: Progress, entry: Entry, here: Position): boolean {
    const { chain, seq, at, retention_class } = entry;
    const digest = 'json' in entry ? digestOf(entry.json) : entry.digest;
    const linked = linkHash(progress.hash, { chain, seq, at, retention_class, digest }) === entry.hash;
    if (seq > progress.seq + 1) this.report('removed', { ...here, seq: progress.seq + 1, through: seq - 1 });
    else if (!linked) this.report('edited', here);
    progress.seq = seq;
    progress.hash = entry.hash;
    return linked;
  }

  #checkSignatures(progress: Progress, { chain, seq, hash, signature }: Entry, linked: boolean): void {
    const heads = [this.#ends.get(chain), this.#keptEnds.get(chain)].filter((head) => head?.seq === seq);
    if (signature === undefined && heads.length === 0) return;
    const signed =
      heads.every((head) => head?.hash === hash) &&
      (signature === undefined || isSigned(this.#publicKey, linkStatement(hash), signature));
    if (!signed && linked) this.report('rewritten', { chain, seq: progress.signed + 1, through: seq });
    progress.signed = seq;
  }

  #notePruning(entry: Entry, here: Position): void {
    const { at, retention_class } = entry;
    if ('digest' in entry) {
      this.#pruned += 1;
      const newest = this.#newestPruned.get(retention_class);
      if (!newest || at > newest.at) this.#newestPruned.set(retention_class, { at, ...here });
      return;
    }
    const pruning = pruningIn(entry.json);
    if (pruning && pruning.before > (this.#prunedBefore.get(pruning.retentionClass) ?? '')) {
      this.#prunedBefore.set(pruning.retentionClass, pruning.before);
    }
  }

  #checkEnds({ chains }: Checkpoint): void {
    if (chains === null) this.report('count_changed', {});
    const known = Math.max(chains ?? 0, ...this.#ends.keys(), ...this.#keptEnds.keys());
    for (let chain = 1; chain <= known; chain++) {
      const reached = this.#progress.get(chain)?.seq ?? 0;
      const end = this.#ends.get(chain);
      const through = Math.max(end?.seq ?? 0, this.#keptEnds.get(chain)?.seq ?? 0);
      if (reached === 0 && (!end || through > 0)) this.report('chain_missing', { chain });
      else if (reached < through) this.report('cut', { chain, seq: reached + 1, through });
      else if (!end) this.report('head_changed', { chain, seq: reached });
    }
  }
}

function pruningIn(json: string): { retentionClass: string; before: string } | undefined {
  if (!json.includes(PRUNE_ACTION)) return undefined;
  try {
    const { type, action, subject, details } = JSON.parse(json);
    if (type !== 'action' || action !== PRUNE_ACTION || !isRecord(details)) return undefined;
    return { retentionClass: subject, before: String(details.before) };
  } catch {
    // A record that is no longer JSON fails its hash as well, and is reported for that.
    return undefined;
  }
}
