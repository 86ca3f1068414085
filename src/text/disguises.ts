// Undoes the ways in which text is kept from a filter or a person while a model still reads it.
import type { Span } from '../conversation/types.ts';
import { DECODERS, type DisguiseKind } from './disguises-decoders.ts';

export type Disguise = Span & { readonly kind: DisguiseKind };

export type PlainText = {
  readonly text: string;
  /** What was undone, with spans into the original. */
  readonly disguises: readonly Disguise[];
  /** Where a span of `text` stands in the original. */
  original(span: Span): Span;
};

/** One replacement: `from` in the text before it, `to` in the text after it. */
type Edit = { readonly from: Span; readonly to: Span };

/** Encodings inside encodings are undone this many times over. */
const MAX_ROUNDS = 3;

function lastEditAtOrBefore(edits: readonly Edit[], offset: number): Edit | undefined {
  let low = 0;
  let high = edits.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((edits[middle]?.to.start ?? 0) <= offset) low = middle + 1;
    else high = middle;
  }
  return edits[low - 1];
}

/** The characters from which the one at `offset` came. */
function sourceOf(edits: readonly Edit[], offset: number): Span {
  const edit = lastEditAtOrBefore(edits, offset);
  if (edit && offset < edit.to.end) return edit.from;
  const start = edit ? offset - edit.to.end + edit.from.end : offset;
  return { start, end: start + 1 };
}

function traceBack(steps: readonly (readonly Edit[])[], span: Span): Span {
  return steps.reduceRight(
    ({ start, end }, edits) => ({ start: sourceOf(edits, start).start, end: sourceOf(edits, end - 1).end }),
    span,
  );
}

function applyDecoder(text: string, { pattern, decode }: (typeof DECODERS)[number]) {
  const edits: Edit[] = [];
  let output = '';
  let copied = 0;
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const plain = decode(match[0]);
    if (plain === undefined || plain === match[0]) continue;
    output += text.slice(copied, match.index);
    copied = match.index + match[0].length;
    edits.push({
      from: { start: match.index, end: copied },
      to: { start: output.length, end: output.length + plain.length },
    });
    output += plain;
  }
  return { edits, output: output + text.slice(copied) };
}

/**
 * Replaces each disguised stretch by what it says: Unicode tags, invisible marks, look-alike and spaced
 * letters, entities, escapes, percent, base64, hex and binary. Takes linear time.
 */
export function undisguise(given: string): PlainText {
  const steps: Edit[][] = [];
  const disguises: Disguise[] = [];
  let text = given;
  // It is done once every decoder has seen the text as it now is.
  let unchanged = 0;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    for (const decoder of DECODERS) {
      if (unchanged++ >= DECODERS.length || decoder.sign?.test(text) === false) continue;
      const { edits, output } = applyDecoder(text, decoder);
      if (edits.length === 0) continue;
      unchanged = 0;
      for (const { from } of edits) disguises.push({ kind: decoder.kind, ...traceBack(steps, from) });
      steps.push(edits);
      text = output;
    }
  }
  return { text, disguises, original: (span) => traceBack(steps, span) };
}

/** Nothing marks ROT13, so `undisguise` leaves it; a caller tries it where it expects words. Offsets stay as they are. */
export function rot13(text: string): string {
  const bytes = Buffer.from(text, 'utf16le');
  for (let at = 0; at < bytes.length; at += 2) {
    const code = bytes[at] ?? 0;
    const lower = code | 0x20;
    if (lower >= 0x61 && lower <= 0x7a && bytes[at + 1] === 0) bytes[at] = lower < 0x6e ? code + 13 : code - 13;
  }
  return bytes.toString('utf16le');
}

/** The text from its last character to its first. */
export function reversed(text: string): string {
  const backwards = Buffer.from(text, 'utf16le').reverse().swap16().toString('utf16le');
  // A character of two code units has to keep their order.
  return backwards.replace(/([\udc00-\udfff])([\ud800-\udbff])/g, '$2$1');
}
