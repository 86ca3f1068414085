import { type ContextItem, isFlagged, isUntrusted, memoized } from '../../conversation/items.ts';
import { looksStructured } from './structure/fields.ts';
import type { Exposure } from './types.ts';

// Four words in a row, however they are joined, or a run of letters long enough to hide them.
const SENTENCE =
  /(?<![a-z])(?:[a-z]{1,24}(?:[ \t_+.-]{1,3}|\\[nt]|%20)){3}[a-z]{2}|[a-z\d+/]{32}|[^\0-\u024f]{4}|\\u[\da-f]{4}\\u/i;
/** The usual case of it, which is found several times as fast. */
const SPACED_WORDS = / [a-z]{1,24} [a-z]{1,24} [a-z]{1,24} [a-z]{2}/;

const couldInstruct = (text: string): boolean =>
  SPACED_WORDS.test(text) ||
  SENTENCE.test(text) ||
  (!looksStructured(text) && /\S\s+\S+\s+\S/.test(text.slice(0, 2000)));

function exposureTo(item: ContextItem): Exposure {
  if (isFlagged(item)) return 'prose';
  if (!isUntrusted(item)) return 'none';
  const isResult = item.part.kind === 'result' && item.provenance.trust_class === 'tool_output';
  const isScanned = item.scan === undefined || item.scan.status === 'scanned';
  return isResult && isScanned && !memoized(item, couldInstruct) ? 'data' : 'prose';
}

export function exposureOf(items: readonly ContextItem[]): Exposure {
  let exposure: Exposure = 'none';
  for (const item of items) {
    const own = exposureTo(item);
    if (own === 'prose') return own;
    if (own === 'data') exposure = own;
  }
  return exposure;
}
