import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';
import { sha256 } from './sha256.ts';

const NONCE = 12;
const NONCES_AT_ONCE = 256;
const TAG = 16;

/** All keys of one installation, derived from its master key. */
export class Keyring {
  readonly #master: Buffer;
  readonly #hashKey: string;
  readonly #sealKey: Buffer;
  #nonces = Buffer.alloc(0);

  /** Without a master key, hashes and seals hold for this process only. */
  constructor(master: Buffer = randomBytes(32)) {
    this.#master = master;
    this.#hashKey = this.derive('hash').toString('hex');
    this.#sealKey = this.derive('seal');
  }

  /** 32 bytes for one purpose. */
  derive(purpose: string): Buffer {
    return Buffer.from(hkdfSync('sha256', this.#master, '', `sluis ${purpose}`, 32));
  }

  /**
   * 128 bits in hex that differ per tenant. The key fills SHA-256's first block and half of the digest is
   * dropped, which rules out length extension at a quarter of the cost of an HMAC object.
   */
  hash(tenant: string, text: string): string {
    return sha256(text, `${this.#hashKey}${tenant.length}:${tenant}`).slice(0, 32);
  }

  /** Encrypts for one `place`, such as a tenant and row id, so that it opens nowhere else. */
  seal(place: string, text: string): Buffer {
    if (this.#nonces.length === 0) this.#nonces = randomBytes(NONCE * NONCES_AT_ONCE);
    const nonce = this.#nonces.subarray(0, NONCE);
    this.#nonces = this.#nonces.subarray(NONCE);
    const cipher = createCipheriv('aes-256-gcm', this.#sealKey, nonce).setAAD(Buffer.from(place));
    return Buffer.concat([nonce, cipher.update(text), cipher.final(), cipher.getAuthTag()]);
  }

  open(place: string, sealed: Uint8Array): string {
    const decipher = createDecipheriv('aes-256-gcm', this.#sealKey, sealed.subarray(0, NONCE), { authTagLength: TAG });
    decipher.setAAD(Buffer.from(place)).setAuthTag(sealed.subarray(-TAG));
    return Buffer.concat([decipher.update(sealed.subarray(NONCE, -TAG)), decipher.final()]).toString();
  }
}
