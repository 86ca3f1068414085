// Finds the passages that the application lists beside its messages.
import type { Passage } from '../conversation/types.ts';
import { apart, type Region } from './regions.ts';

/** Shorter lines, such as headings, could as well be the developer's. */
const MIN_LINE = 24;

function occurrences(text: string, piece: string, source: Region['source']): Region[] {
  const regions: Region[] = [];
  if (piece === '') return regions;
  for (let start = text.indexOf(piece); start >= 0; start = text.indexOf(piece, start + piece.length)) {
    regions.push({ start, end: start + piece.length, source, declared: true });
  }
  return regions;
}

/** A template may have trimmed, escaped, indented or shortened the passage. */
function locate(text: string, { content, content_hash: _checked, ...source }: Passage): Region[] {
  const trimmed = content.trim();
  for (const form of new Set([content, trimmed, JSON.stringify(trimmed).slice(1, -1)])) {
    const whole = occurrences(text, form, source);
    if (whole.length > 0) return whole;
  }
  let first: Region | undefined;
  let end = 0;
  for (const line of trimmed.split('\n').map((each) => each.trim())) {
    const start = first || line.length >= MIN_LINE ? text.indexOf(line, end) : -1;
    if (start < 0 || (first && start - end > MIN_LINE)) {
      if (first || line.length >= MIN_LINE) break;
      continue;
    }
    end = start + line.length;
    first ??= { start, end, source, declared: true };
  }
  return first ? [{ ...first, end }] : [];
}

/** Adds the passages that it finds to `found`. */
export function declaredRegions(text: string, passages: readonly Passage[], found: Set<Passage>): Region[] {
  return apart(
    passages.flatMap((passage) => {
      const regions = locate(text, passage);
      if (regions.length > 0) found.add(passage);
      return regions;
    }),
  );
}
