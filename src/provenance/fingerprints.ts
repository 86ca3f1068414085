// Knows model output again when it returns inside other text, whatever its spacing, case and punctuation.
// A fingerprint is the run of words that starts a clause. A few per output are stored; all are looked up.
import type { Span } from '../conversation/types.ts';

const RUN = 12;
const MIN_WORDS = 4;
/** Words between stored fingerprints: the most that a match claims beyond what it has seen. */
const STRIDE = 100;

// Scripts without spaces count a character as a word. `\n` as JSON writes it is a break, not a letter.
// Words in ASCII are tried first only because that is faster.
const TOKEN =
  /(\\n|[\n"“”<>`。]|[:.!?](?=\s))|[A-Za-z\d]+(?![A-Za-z\d]|[^\0-\x7f])|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|[\p{L}\p{N}]+/gu;

export type Words = {
  readonly words: readonly string[];
  readonly offsets: readonly number[];
  /** Indexes of the words that start a clause. */
  readonly clauses: readonly number[];
};

/** How many words before and from the fingerprint's first belong to the same output. */
export type Reach = { readonly before: number; readonly after: number };

export function splitWords(text: string): Words {
  const words: string[] = [];
  const offsets: number[] = [];
  const clauses: number[] = [];
  let opens = true;
  TOKEN.lastIndex = 0;
  for (let token = TOKEN.exec(text); token; token = TOKEN.exec(text)) {
    if (token[1] === undefined) {
      if (opens) clauses.push(words.length);
      words.push(token[0]);
      offsets.push(token.index);
    }
    opens = token[1] !== undefined;
  }
  return { words, offsets, clauses };
}

const run = ({ words }: Words, from: number, to: number): string => words.slice(from, to).join(' ').toLowerCase();

/** As `run`, for many runs that overlap: the words are joined once, and each run is a slice. */
function runsWithin(text: Words, first: number, last: number): (from: number, to: number) => string {
  const all = `${run(text, first, last)} `;
  const starts = [0];
  for (let space = all.indexOf(' '); space >= 0; space = all.indexOf(' ', space + 1)) starts.push(space + 1);
  return (from, to) => all.slice(starts[from - first], (starts[to - first] ?? 0) - 1);
}

/** What to store for one output. Together the reaches cover all of it. */
export function fingerprintsOf(output: Words): ({ readonly print: string } & Reach)[] {
  const { length } = output.words;
  if (length < MIN_WORDS) return [];
  const anchors = [0];
  const whole = output.clauses.filter((at) => at > 0 && at + RUN <= length);
  for (const at of whole) {
    // The last clause is kept too, for clients that cut the start off.
    if (at - (anchors.at(-1) ?? 0) >= STRIDE || at === whole.at(-1)) anchors.push(at);
  }
  return anchors.map((at, i) => ({
    print: run(output, at, at + RUN),
    before: at - (anchors[i - 1] ?? 0),
    after: (anchors[i + 1] ?? length) - at,
  }));
}

/** What to look up for these clauses of a text: each one's run, and shorter runs that end where a clause does. */
export function candidatesOf(text: Words, from = 0, to = Infinity): { readonly print: string; readonly at: number }[] {
  const { clauses, words } = text;
  const candidates = [];
  const runOf = runsWithin(text, clauses[from] ?? 0, (clauses[to] ?? words.length) + RUN);
  for (let i = from; i < Math.min(to, clauses.length); i++) {
    const at = clauses[i] ?? 0;
    for (let next = i + 1; next <= clauses.length; next++) {
      const end = clauses[next] ?? words.length;
      if (end - at >= RUN) break;
      if (end - at >= MIN_WORDS) candidates.push({ print: runOf(at, end), at });
    }
    if (at + RUN <= words.length) candidates.push({ print: runOf(at, at + RUN), at });
  }
  return candidates;
}

export function spanOf({ words, offsets }: Words, at: number, { before, after }: Reach): Span {
  const last = Math.min(at + after, words.length) - 1;
  return { start: offsets[Math.max(0, at - before)] ?? 0, end: (offsets[last] ?? 0) + (words[last]?.length ?? 0) };
}

/** A text in the form of a fingerprint, so that one can be looked for in it. */
export const printable = (text: string): string => run(splitWords(text), 0, Infinity);

/** Whether all of `inner` stands in `outer`. */
export const repeats = (outer: Words, inner: Words): boolean =>
  outer.words.length >= inner.words.length && run(outer, 0, Infinity).includes(run(inner, 0, Infinity));
