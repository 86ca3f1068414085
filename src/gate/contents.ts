import { LRUCache } from 'lru-cache';
import type { Content } from '../provenance/label.ts';
import type { Keyring } from '../text/keyring.ts';

/** In characters of the texts that the entries stand for; what stages derive from a text is of its order. */
const CAPACITY = 16_000_000;
const ENTRY_COST = 1000;

/** Finds what is already known of a text. The key is a hash keyed per tenant, so tenants share nothing. */
export class Contents {
  readonly #keyring: Keyring;
  readonly #known = new LRUCache<string, Content>({ max: CAPACITY / ENTRY_COST, maxSize: CAPACITY });

  constructor(keyring: Keyring) {
    this.#keyring = keyring;
  }

  of(tenant: string, text: string): Content {
    const hash = this.#keyring.hash(tenant, text);
    let content = this.#known.get(hash);
    if (!content) {
      content = { hash, memo: new Map() };
      this.#known.set(hash, content, { size: ENTRY_COST + Math.min(text.length, CAPACITY / 8) });
    }
    return content;
  }
}
