// Comparing by letters and digits alone sees through case, spacing, emphasis and invisible characters.

const SKIPPED = 1;
const FOLDED = new Uint16Array(0x10000);

/** The lower-case letter or digit that a code unit stands for, or 0. */
export function foldCode(code: number): number {
  let folded = FOLDED[code];
  if (!folded) {
    const plain = String.fromCharCode(code).normalize('NFKC').toLowerCase().charAt(0);
    folded = /[\p{L}\p{N}]/u.test(plain) ? plain.charCodeAt(0) : SKIPPED;
    FOLDED[code] = folded;
  }
  return folded === SKIPPED ? 0 : folded;
}

export function fold(text: string): string {
  let folded = '';
  for (let i = 0; i < text.length; i++) {
    const code = foldCode(text.charCodeAt(i));
    if (code) folded += String.fromCharCode(code);
  }
  return folded;
}

/** How far `text` spells `folded` from the offset `from`. `open` means that more text could take it further. */
export function follow(text: string, folded: string, from: number): { length: number; whole: boolean; open: boolean } {
  let length = 0;
  let next = from;
  for (let i = 0; i < text.length && next < folded.length; i++) {
    const code = foldCode(text.charCodeAt(i));
    if (!code) continue;
    if (code !== folded.charCodeAt(next)) return { length, whole: false, open: false };
    next += 1;
    length = i + 1;
  }
  return { length, whole: next === folded.length, open: next < folded.length };
}

/** A hash of the last 32 codes. */
export const rollHash = (hash: number, code: number): number => ((hash << 1) + Math.imul(code, 0x9e3779b1)) | 0;

/** Five bits of each of the last three codes, by which a table says whether a closer look is needed. */
export const rollTrigram = (trigram: number, code: number): number => ((trigram << 5) | (code & 31)) & 0x7fff;

export const trigramOf = (text: string): number =>
  [...text.slice(-3)].reduce((trigram, character) => rollTrigram(trigram, character.charCodeAt(0)), 0);

export class TrigramSet {
  readonly #bits = new Int32Array(0x8000 / 32);

  constructor(trigrams: Iterable<number>) {
    for (const trigram of trigrams) this.#bits[trigram >> 5] = (this.#bits[trigram >> 5] ?? 0) | (1 << trigram);
  }

  has(trigram: number): boolean {
    return ((this.#bits[trigram >> 5] ?? 0) & (1 << trigram)) !== 0;
  }
}
