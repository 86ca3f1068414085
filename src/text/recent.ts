/**
 * A cache for every request's path. It keeps two generations and drops the older one whole, which costs a
 * fraction of keeping entries in order of use.
 */
export class Recent<Key, Value> {
  readonly #half: number;
  readonly #sizeOf: (key: Key, value: Value) => number;
  #young = new Map<Key, Value>();
  #old = new Map<Key, Value>();
  #size = 0;

  /** Holds entries of about `capacity` in all, as `sizeOf` counts them. */
  constructor(capacity: number, sizeOf: (key: Key, value: Value) => number = () => 1) {
    this.#half = capacity / 2;
    this.#sizeOf = sizeOf;
  }

  get(key: Key): Value | undefined {
    const young = this.#young.get(key);
    if (young !== undefined) return young;
    const old = this.#old.get(key);
    if (old !== undefined) this.set(key, old);
    return old;
  }

  set(key: Key, value: Value): void {
    if (this.#size >= this.#half) {
      this.#old = this.#young;
      this.#young = new Map();
      this.#size = 0;
    }
    this.#young.set(key, value);
    this.#size += this.#sizeOf(key, value);
  }
}
