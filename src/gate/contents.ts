import type { Content } from '../provenance/label.ts';
import type { Keyring } from '../text/keyring.ts';
import { Recent } from '../text/recent.ts';

/** In characters of the texts that the entries stand for; what stages derive from a text is of its order. */
const CAPACITY = 16_000_000;
const ENTRY_COST = 2000;
/** V8 hashes a longer string by its length alone. */
const MAX_KEY_LENGTH = 16_383;

type Entry = Content & { readonly tenant: string; readonly size: number };

/** Finds what is already known of a text. Entries are by a hash keyed per tenant, so tenants share nothing. */
export class Contents {
  readonly #keyring: Keyring;
  readonly #byHash = new Recent<string, Entry>(CAPACITY, (_, { size }) => size);
  /** Texts that came more than once, as those of a growing conversation do, are found without hashing them again. */
  readonly #byText = new Recent<string, Entry>(CAPACITY / 2, (_, { size }) => size);

  constructor(keyring: Keyring) {
    this.#keyring = keyring;
  }

  /** `whole`: the text is no slice, which would keep all of a larger text alive. */
  of(tenant: string, text: string, whole: boolean): Content {
    const isKey = whole && text.length <= MAX_KEY_LENGTH;
    const repeated = isKey ? this.#byText.get(text) : undefined;
    if (repeated?.tenant === tenant) return repeated;
    const hash = this.#keyring.hash(tenant, text);
    const known = this.#byHash.get(hash);
    if (known && isKey) this.#byText.set(text, known);
    if (known) return known;
    const entry = { hash, memo: new Map(), tenant, size: ENTRY_COST + Math.min(text.length, CAPACITY / 8) };
    this.#byHash.set(hash, entry);
    return entry;
  }
}
