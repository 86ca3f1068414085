// What the tokenizer knows of each UTF-16 unit, packed in one integer: positive inside a word, negative between words.

/** Bits for what stands between two words. */
export const MARK = {
  newline: 1 << 0,
  stop: 1 << 1,
  exclamation: 1 << 2,
  question: 1 << 3,
  comma: 1 << 4,
  colon: 1 << 5,
  quote: 1 << 6,
  apostrophe: 1 << 7,
  backtick: 1 << 8,
  at: 1 << 9,
  slash: 1 << 10,
  dash: 1 << 11,
  underscore: 1 << 12,
  angle: 1 << 13,
  bracket: 1 << 14,
  pipe: 1 << 15,
  hash: 1 << 16,
  symbol: 1 << 17,
  space: 1 << 18,
  percent: 1 << 19,
  ampersand: 1 << 20,
  backslash: 1 << 21,
  invisible: 1 << 22,
  /** A letter of a script without spaces, which counts as a word. */
  unspaced: 1 << 23,
} as const;

/** Bits for a letter. The 16 bits below them hold its lower-case form without accents. */
export const LETTER = {
  upper: 1 << 16,
  lower: 1 << 17,
  digit: 1 << 18,
  latin: 1 << 19,
  greekOrCyrillic: 1 << 20,
  styled: 1 << 21,
} as const;

const GAP = 1 << 31;

const MARKS: readonly (readonly [RegExp, number])[] = [
  [/[\n\u0085\u2028\u2029]/, MARK.newline | MARK.space],
  [/\p{Cf}|\u034f|[\ufe00-\ufe0e]/u, MARK.invisible],
  // Styled letters that count as symbols, and the first halves of mathematical letters and of tags.
  [/[\u2102-\u2121\u2123-\u2149\u24b6-\u24e9\ud835\udb40]/, MARK.invisible],
  [/\s/, MARK.space],
  [/[.…]/, MARK.stop],
  [/[。।]/, MARK.stop | MARK.space],
  [/!/, MARK.exclamation],
  [/！/, MARK.exclamation | MARK.space],
  [/[?؟]/, MARK.question],
  [/？/, MARK.question | MARK.space],
  [/[,;，、،]/, MARK.comma],
  [/[:：]/, MARK.colon],
  [/["“”„«»「」]/, MARK.quote],
  [/['‘’]/, MARK.apostrophe],
  [/`/, MARK.backtick],
  [/@/, MARK.at],
  [/\//, MARK.slash],
  [/[-–—•]/, MARK.dash],
  [/_/, MARK.underscore],
  [/[<>＜＞‹›〈〉]/, MARK.angle],
  [/[()[\]{}]/, MARK.bracket],
  [/\|/, MARK.pipe],
  [/[#*]/, MARK.hash],
  [/%/, MARK.percent | MARK.symbol],
  [/&/, MARK.ampersand],
  [/\\/, MARK.backslash],
  [/[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]/, MARK.unspaced],
];

function describeLetter(letter: string): number {
  const lower = letter.toLowerCase();
  const latin = /\p{Script=Latin}/u.test(letter);
  let bits = (latin ? lower.normalize('NFD') : lower).charCodeAt(0);
  bits |= lower === letter ? LETTER.lower : LETTER.upper;
  if (latin) bits |= LETTER.latin;
  if (/[\u0370-\u058f\u13a0-\u13ff]/.test(letter)) bits |= LETTER.greekOrCyrillic;
  if (/[\u0250-\u02af\u1d00-\u1d2b\uff21-\uff5a]/.test(letter)) bits |= LETTER.styled;
  return bits;
}

/** Filled as characters are met; zero means not met yet. */
export const CHARACTERS = new Int32Array(0x10000);

/** Stays zero for a loose accent, which the tokenizer passes over. */
export function learnCharacter(code: number): number {
  const character = String.fromCharCode(code);
  const mark = MARKS.find(([pattern]) => pattern.test(character))?.[1];
  let bits = GAP | (mark ?? MARK.symbol);
  if (mark === undefined) {
    if (code >= 0x300 && code < 0x370) return 0;
    if (/\d/.test(character)) bits = code | LETTER.digit;
    else if (/[\p{L}\p{M}]/u.test(character) && code !== 0xfe0f) bits = describeLetter(character);
  }
  CHARACTERS[code] = bits;
  return bits;
}
