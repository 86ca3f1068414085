/** A word as the vocabulary spells it: lower case, without accents. */
export function foldWord(word: string): string {
  const lower = word.toLowerCase();
  return /^[a-z]*$/.test(lower) ? lower : lower.normalize('NFKD').replace(/\p{M}/gu, '').replaceAll('ß', 'ss');
}

/** The words of a name in any style: `sendEmail`, `send-email`, `SEND_EMAIL` and `HTTPRequest` alike. */
export function wordsOf(name: string): string[] {
  if (/^[a-z]+(?:_[a-z]+){0,20}$/.test(name)) return name.split('_');
  return name
    .replace(/(?<=\p{Lu}{2})s(?!\p{Ll})/gu, 'S')
    .split(/[^\p{L}\p{M}]+|(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})/u)
    .filter((word) => word !== '')
    .map(foldWord);
}

export function singular(word: string): string {
  if (word.length < 3 || !word.endsWith('s') || /(?:ss|us|is)$/.test(word)) return word;
  if (/(?<!cook|mov)ies$/.test(word)) return `${word.slice(0, -3)}y`;
  return word.slice(0, /(?:ss|sh|ch|x|tus)es$/.test(word) ? -2 : -1);
}

/** Words that are written as one text, which keeps long lists short. They also match their plurals. */
export class WordSet {
  readonly #words: ReadonlySet<string>;

  constructor(words: string) {
    this.#words = new Set(words.trim().split(/\s+/));
  }

  has(word: string | undefined): boolean {
    return word !== undefined && (this.#words.has(word) || this.#words.has(singular(word)));
  }

  hasAny(words: readonly string[]): boolean {
    return words.some((word) => this.has(word));
  }
}
