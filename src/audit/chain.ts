// The evidence format. Changing anything here makes existing chains unverifiable.
import { createPrivateKey, createPublicKey, type KeyObject, sign, verify } from 'node:crypto';
import type { Keyring } from '../text/keyring.ts';
import { sha256 } from '../text/sha256.ts';

/** What the first record of a chain follows. */
export const GENESIS = '0'.repeat(64);

export type Head = { readonly chain: number; readonly seq: number; readonly hash: string };

/** What the chain keeps of a record for good: enough to check the links, and that pruning it was allowed. */
export type Link = {
  readonly chain: number;
  readonly seq: number;
  /** ISO 8601. */
  readonly at: string;
  readonly retention_class: string;
  /** SHA-256 of the record's JSON. */
  readonly digest: string;
};

/** One record in its place in a chain. */
export type Entry = Omit<Link, 'digest'> & {
  readonly hash: string;
  readonly signature?: string;
} & (
    | { readonly json: string }
    /** Pruned. */
    | { readonly digest: string }
  );

/** The end of every chain at one moment, signed. */
export type Checkpoint = {
  readonly type: 'checkpoint';
  readonly format: 1;
  readonly at: string;
  /** Chains are numbered from 1 to this. Null when the store's own count was tampered with. */
  readonly chains: number | null;
  /** Lacks a chain whose head was removed or tampered with. */
  readonly heads: readonly Head[];
  readonly signature: string;
};

export const digestOf = (json: string): string => sha256(json);

export const linkHash = (previous: string, { chain, seq, at, retention_class, digest }: Link): string =>
  sha256(`${previous}\n${chain}\n${seq}\n${at}\n${digest}\n${retention_class}`);

export const linkStatement = (linkHash: string): string => `sluis link 1\n${linkHash}`;

export const checkpointStatement = ({ at, chains, heads }: Pick<Checkpoint, 'at' | 'chains' | 'heads'>): string =>
  ['sluis checkpoint 1', at, String(chains), ...heads.map((head) => `${head.chain} ${head.seq} ${head.hash}`)].join(
    '\n',
  );

export const isSigned = (publicKey: KeyObject, statement: string, signature: string): boolean =>
  verify(null, Buffer.from(statement), publicKey, Buffer.from(signature, 'base64'));

/** RFC 8410: the PKCS #8 envelope that precedes an Ed25519 seed. */
const PKCS8_PREFIX = Buffer.from('302e020100300506032b657004220420', 'hex');

export class Signer {
  readonly #privateKey: KeyObject;
  readonly publicKey: KeyObject;

  constructor(keyring: Keyring) {
    const key = Buffer.concat([PKCS8_PREFIX, keyring.derive('sign')]);
    this.#privateKey = createPrivateKey({ key, format: 'der', type: 'pkcs8' });
    this.publicKey = createPublicKey(this.#privateKey);
  }

  sign(statement: string): string {
    return sign(null, Buffer.from(statement), this.#privateKey).toString('base64');
  }

  checkpoint(chains: number | null, heads: readonly Head[]): Checkpoint {
    const at = new Date().toISOString();
    return {
      type: 'checkpoint',
      format: 1,
      at,
      chains,
      heads,
      signature: this.sign(checkpointStatement({ at, chains, heads })),
    };
  }
}
