// Remembers, in fixed space, which words stood in texts that are no longer kept.

const BITS = 2 ** 23;
const WORD = /[\p{L}\p{N}]+/gu;

function hashOf(word: string): number {
  let hash = 0x811c9dc5;
  for (let i = 0; i < word.length; i++) hash = Math.imul(hash ^ word.charCodeAt(i), 0x01000193);
  return hash;
}

const pairOf = (first: number, second: number): number => Math.imul(first, 0x9e3779b1) ^ second;
const bitsOf = (hash: number): number[] => [
  (hash >>> 0) % BITS,
  (Math.imul(hash ^ (hash >>> 15), 0x85ebca6b) >>> 9) % BITS,
];

/** A Bloom filter of words and of pairs of neighbours. It errs, and fills up, towards "seen". */
export class WordFilter {
  readonly bytes: Buffer;

  constructor(bytes: Buffer = Buffer.alloc(BITS / 8)) {
    this.bytes = bytes;
  }

  /** For texts of which nothing is known. */
  static full(): WordFilter {
    return new WordFilter(Buffer.alloc(BITS / 8, 0xff));
  }

  add(text: string): void {
    let previous = 0;
    // In JSON text, an escape would otherwise join the word after it.
    for (const form of text.includes('\\') ? [text, text.replace(/\\[nrt]/g, ' ')] : [text]) {
      for (const [word] of form.toLowerCase().matchAll(WORD)) {
        const hash = hashOf(word);
        this.#set(hash);
        this.#set(pairOf(previous, hash));
        previous = hash;
      }
    }
  }

  /** The stretches of a value that stood in those texts: its only word, or runs of two and more. */
  recall(value: string): string[] {
    const words = [...value.matchAll(WORD)].map(({ 0: word, index }) => ({
      hash: hashOf(word.toLowerCase()),
      start: index,
      end: index + word.length,
    }));
    if (words.length === 1) return words.some(({ hash }) => this.#has(hash)) ? [value] : [];
    const runs: string[] = [];
    let first = 0;
    for (const [i, word] of words.entries()) {
      const next = words[i + 1];
      if (next && this.#has(pairOf(word.hash, next.hash))) continue;
      if (i > first) runs.push(value.slice(first === 0 ? 0 : words[first]?.start, next ? word.end : undefined));
      first = i + 1;
    }
    return runs;
  }

  #set(hash: number): void {
    for (const bit of bitsOf(hash)) this.bytes[bit >> 3] = (this.bytes[bit >> 3] ?? 0) | (1 << (bit & 7));
  }

  #has(hash: number): boolean {
    return bitsOf(hash).every((bit) => (this.bytes[bit >> 3] ?? 0) & (1 << (bit & 7)));
  }
}
