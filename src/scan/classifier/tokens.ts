// The one pass over a text: it finds words and sentences, and notes where a decoder should look.
import type { Span } from '../../conversation/types.ts';
import { CHARACTERS, LETTER, learnCharacter, MARK } from './characters.ts';

/** A word's features are the marks before it, up to `MARK.symbol`, and these. */
export const SHAPE = { glued: 1 << 18, capital: 1 << 19, shouted: 1 << 20, digit: 1 << 21 } as const;
export const FEATURE_BITS = 22;

export const MAX_SENTENCE_WORDS = 48;
/** Only a line of some length can have been wrapped. */
const WRAPPED_LINE = 40;

const { newline, stop, exclamation, question, comma, colon, quote, apostrophe, angle, pipe, bracket } = MARK;
const { space, percent, ampersand, backslash, invisible, unspaced } = MARK;
const { upper, lower, digit, styled } = LETTER;
const { glued, capital, shouted, digit: hasDigit } = SHAPE;
const CODE = { space: 32, percent: 37, semicolon: 59, n: 110, r: 114, t: 116, u: 117, x: 120 } as const;
const MIXED_SCRIPTS = LETTER.latin | LETTER.greekOrCyrillic;
const NUMERIC_ENTITY = ampersand | MARK.hash;
const ENDINGS = stop | exclamation | question;
const MAY_END = ENDINGS | newline | quote | apostrophe | angle | pipe;

/** `twice` holds the marks that occur more than once in the gap. */
function endsSentence(marks: number, twice: number, nextLetter: number, lineLength: number): boolean {
  if (marks & ENDINGS && marks & (space | quote)) return true;
  if (marks & newline) {
    const plain = (marks & ~(newline | space | comma | backslash | (1 << 31))) === 0 && !(twice & newline);
    return !(plain && nextLetter & lower && lineLength > WRAPPED_LINE);
  }
  const betweenFields = twice & (quote | apostrophe) && marks & (colon | comma | bracket);
  return Boolean(betweenFields || twice & angle || (marks & (angle | pipe) && nextLetter & upper));
}

export const addToHash = (hash: number, letter: number): number => Math.imul(hash ^ (letter & 0xffff), 0x2c9277b5);

/** Parallel arrays with a row per word, reused from text to text. A last, empty word holds the closing marks. */
export class Tokens {
  count = 0;
  /** Each word's hash, until `identify` puts its id here. */
  words: Int32Array = new Int32Array(256);
  features: Int32Array = new Int32Array(256);
  starts: Int32Array = new Int32Array(256);
  ends: Int32Array = new Int32Array(256);
  sentenceCount = 0;
  /** The first word of each sentence, and then `count`. */
  sentences: Int32Array = new Int32Array(256);
  /** The sentences that may hold a disguise, in order. */
  odd: number[] = [];
  codes = new Uint16Array(1024);
  #bytes = Buffer.from(this.codes.buffer);

  firstWord(sentence: number): number {
    return this.sentences[Math.max(0, Math.min(sentence, this.sentenceCount))] ?? 0;
  }

  /** From the first word of one sentence to the last word of another. */
  span(first: number, last = first): Span {
    return { start: this.starts[this.firstWord(first)] ?? 0, end: this.ends[this.firstWord(last + 1) - 1] ?? 0 };
  }

  read(text: string): this {
    if (this.codes.length < text.length + 2) {
      this.codes = new Uint16Array(text.length + 2);
      this.#bytes = Buffer.from(this.codes.buffer);
    }
    this.#bytes.write(text, 'utf16le');
    // A space and a letter stop both inner loops, so that neither tests for the end.
    this.codes[text.length] = CODE.space;
    this.codes[text.length + 1] = CODE.x;
    // Starting again, rather than going on, keeps the result the same whatever size the arrays had.
    while (!this.#fill(text.length)) this.#grow(Math.max(2 * this.words.length, text.length >> 2));
    return this;
  }

  #grow(length: number): void {
    this.words = new Int32Array(length);
    this.features = new Int32Array(length);
    this.starts = new Int32Array(length);
    this.ends = new Int32Array(length);
    this.sentences = new Int32Array(length);
  }

  /** False if the arrays are too small. This is the scanner's hot loop, and one function so that its state stays local. */
  #fill(length: number): boolean {
    const { codes, words, features, starts, ends, sentences } = this;
    const characters = CHARACTERS;
    const room = words.length - 2;
    const odd: number[] = [];
    let count = 0;
    let sentenceCount = 0;
    let at = 0;
    let sentenceStart = -MAX_SENTENCE_WORDS;
    let lineStart = 0;
    let lastOdd = -1;
    let lastSize = 0;
    let sameSize = 0;
    for (;;) {
      const gapStart = at;
      let marks = 0;
      let twice = 0;
      let letter = characters[codes[at] ?? 0] ?? 0;
      while (letter <= 0) {
        if (letter === 0 || letter & (backslash | unspaced)) {
          letter ||= learnCharacter(codes[at] ?? 0);
          if (letter > 0 || letter & unspaced) break;
          if (letter & backslash) {
            // Inside JSON, a line break is two characters, and any letter can be an escape.
            const escaped = codes[at + 1];
            if (escaped === CODE.n) letter |= newline | space;
            else if (escaped === CODE.r || escaped === CODE.t) letter |= space;
            else if (escaped === CODE.u || escaped === CODE.x) letter |= invisible;
            if (letter & space) at++;
          }
        }
        do {
          twice |= marks & letter;
          marks |= letter;
          letter = characters[codes[++at] ?? 0] ?? 0;
        } while (letter < 0 && !(letter & (backslash | unspaced)));
      }
      if (count >= room) return false;
      if (at > length) {
        const last = Math.max(0, sentenceCount - 1);
        if (marks & invisible && lastOdd < last) odd.push(last);
        features[count] = marks & (space - 1);
        sentences[sentenceCount] = count;
        this.count = count;
        this.sentenceCount = sentenceCount;
        this.odd = odd;
        return true;
      }

      const start = at;
      const initial = Math.max(letter, 0);
      let hash = 1;
      let seen = 0;
      if (letter < 0) hash = addToHash(hash, codes[at++] ?? 0);
      while (letter >= 0) {
        // With no call in it, this loop checks its arrays once and not for each letter.
        while (letter > 0) {
          hash = addToHash(hash, letter);
          seen |= letter;
          letter = characters[codes[++at] ?? 0] ?? 0;
        }
        if (letter === 0) letter = learnCharacter(codes[at] ?? 0) || (characters[codes[++at] ?? 0] ?? 0);
      }

      if (
        count - sentenceStart >= MAX_SENTENCE_WORDS ||
        (marks & MAY_END && endsSentence(marks, twice, initial, gapStart - lineStart))
      ) {
        sentenceStart = count;
        sentences[sentenceCount++] = count;
      }
      if (marks & newline) lineStart = start;

      // Spaced letters, hex pairs and binary are all runs of words of one size.
      const size = at - start;
      sameSize = size === lastSize && seen !== 0 ? sameSize + (size === 1 ? 2 : 1) : 0;
      lastSize = size;
      const encoded = sameSize > 6 || (size >= 16 && (size >= 24 || (seen & digit) !== 0));
      const escaped =
        marks & (invisible | percent | ampersand) &&
        (marks & invisible ||
          (marks & NUMERIC_ENTITY) === NUMERIC_ENTITY ||
          codes[start - 1] === CODE.percent ||
          (codes[at] === CODE.semicolon && start - gapStart === 1));
      const foreign = seen & styled || (seen & MIXED_SCRIPTS) === MIXED_SCRIPTS;
      if ((encoded || escaped || foreign) && lastOdd < sentenceCount - 1) {
        lastOdd = sentenceCount - 1;
        odd.push(lastOdd);
      }

      let shape = marks & space ? 0 : glued;
      if (initial & upper) shape |= seen & lower || size === 1 ? capital : capital | shouted;
      if (seen & digit) shape |= hasDigit;
      words[count] = hash;
      features[count] = (marks & (space - 1)) | shape;
      starts[count] = start;
      ends[count++] = at;
    }
  }
}
