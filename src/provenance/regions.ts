import type { ContextItem } from '../conversation/items.ts';
import type { Provenance, Span } from '../conversation/types.ts';
import { SluisError } from '../errors.ts';

/** A stretch of a message that has another source than the message's author. */
export type Region = Span & {
  readonly source: Partial<Provenance>;
  /** The region with its marks, where those should not reach the model. */
  readonly outer?: Span;
  /** The application said so outside any text, so policy may raise its trust. */
  readonly declared?: true;
  /** It is part of the task: it loses authority, but is neither moved nor wrapped. */
  readonly inPlace?: true;
  readonly groundsNothing?: true;
  readonly inherited?: ContextItem['inherited'];
};

/** A conversation of a million tokens has a few thousand. */
export const MAX_ITEMS = 50_000;

export function assertItemCount(count: number): void {
  if (count <= MAX_ITEMS) return;
  throw new SluisError('REQUEST_TOO_LARGE', `The request holds more than ${MAX_ITEMS} messages, blocks and passages.`);
}

const extent = (region: Region): Span => region.outer ?? region;

/** Adds what `weaker` covers and `regions` do not. Both are in order and apart, and so is the result. */
export function overlay(text: string, regions: readonly Region[], weaker: readonly Region[]): readonly Region[] {
  if (weaker.length === 0) return regions;
  const all = [...regions];
  let next = 0;
  for (const region of weaker) {
    let { start } = extent(region);
    const { end } = extent(region);
    const pieces: Span[] = [];
    for (let taken = regions[next]; taken && extent(taken).start < end; taken = regions[++next]) {
      pieces.push({ start, end: extent(taken).start });
      start = Math.max(start, extent(taken).end);
      if (extent(taken).end > end) break;
    }
    if (start === extent(region).start) {
      if (hasText(text, region) || region.outer) all.push(region);
      continue;
    }
    for (const piece of [...pieces, { start, end }]) {
      if (hasText(text, piece)) all.push({ ...region, ...piece, outer: undefined });
    }
  }
  return all.sort((a, b) => a.start - b.start);
}

const hasText = (text: string, { start, end }: Span): boolean => start < end && /\S/.test(text.slice(start, end));

/** Puts regions in order; where two overlap, the earlier and longer one keeps the text. */
export function apart(regions: Region[]): Region[] {
  const kept: Region[] = [];
  for (const region of regions.sort((a, b) => a.start - b.start || b.end - a.end)) {
    const start = Math.max(region.start, kept.at(-1)?.end ?? 0);
    if (start < region.end) kept.push(start === region.start ? region : { ...region, start });
  }
  return kept;
}

/** The stretches between regions that hold any text. */
export function gaps(text: string, regions: readonly Region[]): Span[] {
  const between: Span[] = [];
  let start = 0;
  for (const { start: end, end: next } of [...regions.map(extent), { start: text.length, end: 0 }]) {
    if (hasText(text, { start, end })) between.push({ start, end });
    start = next;
  }
  return between;
}
