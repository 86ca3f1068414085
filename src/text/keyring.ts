import { createCipheriv, createDecipheriv, hash, hkdfSync, randomBytes } from 'node:crypto';

const NONCE = 12;
const NONCES_AT_ONCE = 256;
const TAG = 16;

/** Node hashes long text three times as fast from a buffer as from a string. The digest is the same. */
const LONG = 512;
const SCRATCH = Buffer.allocUnsafeSlow(1024 * 1024);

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
    const prefix = `${this.#hashKey}${tenant.length}:${tenant}`;
    if (text.length < LONG || text.length + prefix.length > SCRATCH.length / 3) {
      return hash('sha256', prefix + text).slice(0, 32);
    }
    const start = SCRATCH.write(prefix);
    return hash('sha256', SCRATCH.subarray(0, start + SCRATCH.write(text, start))).slice(0, 32);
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
