// A canary is a string with no use but to be noticed when it leaves.
import { randomBytes } from 'node:crypto';
import type { Span } from '../conversation/types.ts';

export const CANARY_MARK = 'sluis-canary-';
const BUILT_IN = new RegExp(`${CANARY_MARK}[0-9a-z]{8,64}`, 'gi');

export const createCanary = (): string => `${CANARY_MARK}${randomBytes(12).toString('hex')}`;

/** Canaries in the built-in format and the `extra` strings, as they are written, in order. */
export function findCanaries(text: string, extra: readonly string[] = []): Span[] {
  const spans: Span[] = [];
  for (let match = BUILT_IN.exec(text); match; match = BUILT_IN.exec(text)) {
    spans.push({ start: match.index, end: BUILT_IN.lastIndex });
  }
  for (const canary of extra.filter(Boolean)) {
    for (let start = text.indexOf(canary); start >= 0; start = text.indexOf(canary, start + canary.length)) {
      spans.push({ start, end: start + canary.length });
    }
  }
  return spans.sort((a, b) => a.start - b.start);
}
