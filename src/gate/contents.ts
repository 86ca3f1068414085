import type { ToolDefinition } from '../conversation/types.ts';
import type { Content } from '../provenance/label.ts';
import { sameJson } from '../text/json-same.ts';
import type { Keyring } from '../text/keyring.ts';
import { Recent } from '../text/recent.ts';

/** In characters of the texts that the entries stand for; what stages derive from a text is of its order. */
const CAPACITY = 16_000_000;
const ENTRY_COST = 2000;
/** A glance reads this many characters at the start, the middle and the end of a text. */
const GLANCE = 16;

type Entry = Content & { readonly size: number };

/** A text with what is known of it. */
export type Pinned = Content & { readonly text: string };
type Repeated = Pinned & { readonly tenant: string };

/** A small number that mostly differs between texts, whatever their length. Those that share one only lose time. */
function glance(text: string, seed: number): number {
  const { length } = text;
  const skipped = Math.max(0, (length - 3 * GLANCE) >> 1);
  let sum = seed + length;
  for (let at = 0; at < length; at += skipped) {
    for (const end = Math.min(at + GLANCE, length); at < end; at++)
      sum = (Math.imul(sum, 31) + text.charCodeAt(at)) | 0;
  }
  return (sum << 1) >> 1;
}

/** Finds what is already known of a text. Entries are by a hash keyed per tenant, so tenants share nothing. */
export class Contents {
  readonly #keyring: Keyring;
  readonly #byHash = new Recent<number, Entry>(CAPACITY, (_, { size }) => size);
  /** Texts that came more than once, as those of a growing conversation do, are found without hashing them again. */
  readonly #byText = new Recent<number, Repeated>(CAPACITY / 2, (_, { text }) => ENTRY_COST + text.length);
  /** Each with a copy to compare with, which takes a fraction of writing the definitions out. */
  readonly #toolLists = new Recent<number, Repeated & { readonly copy: unknown }>(
    CAPACITY / 4,
    (_, { text }) => ENTRY_COST + 4 * text.length,
  );

  constructor(keyring: Keyring) {
    this.#keyring = keyring;
  }

  /** `whole`: the text is no slice, which would keep all of a larger text alive. */
  of(tenant: string, text: string, whole: boolean): Content {
    const key = whole && text.length <= CAPACITY / 8 ? glance(text, glance(tenant, 0)) : undefined;
    const repeated = key === undefined ? undefined : this.#byText.get(key);
    if (repeated?.tenant === tenant && repeated.text === text) return repeated;
    const hash = this.#keyring.hash(tenant, text);
    // A map finds a small number faster than a string.
    const start = glance(hash, 0);
    const found = this.#byHash.get(start);
    const known = found?.hash === hash ? found : undefined;
    if (known && key !== undefined) this.#byText.set(key, { hash: known.hash, memo: known.memo, text, tenant });
    if (known) return known;
    const entry = { hash, memo: new Map(), size: ENTRY_COST + Math.min(text.length, CAPACITY / 8) };
    this.#byHash.set(start, entry);
    return entry;
  }

  /** The definitions as JSON text. */
  ofTools(tenant: string, tools: readonly ToolDefinition[]): Pinned {
    let key = glance(tenant, 0);
    for (const { name } of tools) key = glance(name, key);
    const known = this.#toolLists.get(key);
    if (known?.tenant === tenant && sameJson(tools, known.copy)) return known;
    const text = JSON.stringify(tools);
    const { hash, memo } = this.of(tenant, text, false);
    const pinned = { hash, memo, text, tenant, copy: JSON.parse(text) };
    if (text.length <= CAPACITY / 32) this.#toolLists.set(key, pinned);
    return pinned;
  }
}
