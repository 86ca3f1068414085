// Finds the passages that the application lists beside its messages.
import type { Passage, Span } from '../conversation/types.ts';
import { apart, assertItemCount, type Region } from './regions.ts';

/** Shorter lines, such as headings, could as well be the developer's. */
const MIN_LINE = 24;
/** A passage shorter than this, such as "1" or "no", would otherwise be found inside the author's own words. */
const MIN_INSIDE_WORD = 6;
const WORD_GOES_ON = /^[a-z\d]{2}$/i;

/** A template may have trimmed, escaped, indented or shortened the passage. */
type Sought = {
  readonly source: Region['source'];
  readonly forms: readonly string[];
  /** From the first that is long enough to be known by. */
  readonly lines: readonly string[];
  /** No shorter text can hold any of it. */
  readonly shortest: number;
  found: boolean;
};

function soughtFor({ content, content_hash: _checked, ...source }: Passage): Sought {
  const trimmed = content.trim();
  const forms = trimmed ? [...new Set([content, trimmed, JSON.stringify(trimmed).slice(1, -1)])] : [];
  const all = trimmed.split('\n').map((line) => line.trim());
  const first = all.findIndex((line) => line.length >= MIN_LINE);
  const lines = first < 0 || all.length === 1 ? [] : all.slice(first);
  return { source, forms, lines, shortest: (lines[0] ?? trimmed).length, found: false };
}

const splitsWord = (text: string, at: number): boolean => at > 0 && WORD_GOES_ON.test(text.slice(at - 1, at + 1));

function occurrences(text: string, piece: string): Span[] {
  const spans: Span[] = [];
  for (let start = text.indexOf(piece); start >= 0; start = text.indexOf(piece, start + piece.length)) {
    const end = start + piece.length;
    if (piece.length < MIN_INSIDE_WORD && (splitsWord(text, start) || splitsWord(text, end))) continue;
    assertItemCount(spans.push({ start, end }));
  }
  return spans;
}

function locate(text: string, { forms, lines }: Sought): Span[] {
  for (const form of forms) {
    const whole = occurrences(text, form);
    if (whole.length > 0) return whole;
  }
  let span: Span | undefined;
  for (const line of lines) {
    const start = text.indexOf(line, span?.end);
    if (start < 0 || (span && start - span.end > MIN_LINE)) break;
    span = { start: span?.start ?? start, end: start + line.length };
  }
  return span ? [span] : [];
}

export class DeclaredPassages {
  readonly #passages: readonly Passage[];
  /** By content. Of several with the same, the first gives the record. */
  readonly #sought = new Map<string, Sought>();

  constructor(passages: readonly Passage[]) {
    this.#passages = passages;
    for (const passage of passages) {
      if (!this.#sought.has(passage.content)) this.#sought.set(passage.content, soughtFor(passage));
    }
  }

  regionsIn(text: string): Region[] {
    const regions: Region[] = [];
    for (const sought of this.#sought.values()) {
      if (text.length < sought.shortest) continue;
      for (const { start, end } of locate(text, sought)) {
        sought.found = true;
        assertItemCount(regions.push({ start, end, source: sought.source, declared: true }));
      }
    }
    return apart(regions);
  }

  /** Those that no text so far has held. */
  unlocated(): Passage[] {
    return this.#passages.filter(({ content }) => !this.#sought.get(content)?.found);
  }
}
