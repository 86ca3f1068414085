// Hidden text is ordinary: menus, labels for screen readers, comments. It counts only where something was found in it.
import type { ScanResult } from '../../conversation/items.ts';
import type { Span } from '../../conversation/types.ts';
import { MALICIOUS, toResult } from '../result.ts';
import type { HiddenSpan } from './markup.ts';
import { mayHide } from './may-hide.ts';
import { inWorker } from './workers.ts';

const SECONDS = 10;
/** A parsed page takes some fifty times its size in memory, so of a longer text only parts are parsed. */
const PARSED_WHOLE = 1 << 20;
const PART_REACH = 1 << 15;
const MAX_PARTS = 16;

/** The hidden span that holds at least half of the evidence, or in which it is at least half. */
export const hidingPlace = (evidence: Span, spans: readonly HiddenSpan[]): HiddenSpan | undefined =>
  spans.find((span) => {
    const shared = Math.min(span.end, evidence.end) - Math.max(span.start, evidence.start);
    return shared * 2 >= evidence.end - evidence.start || (shared >= 40 && shared * 2 >= span.end - span.start);
  });

/** An instruction that was kept from the reader is no accident, so it also raises the verdict. */
export function withHiddenText(result: ScanResult, spans: readonly HiddenSpan[]): ScanResult {
  const hidden = result.evidence.filter((evidence) => hidingPlace(evidence, spans));
  if (hidden.length === 0) return result;
  const added = hidden.map(({ start, end }) => ({ indicator: 'hidden_text' as const, start, end }));
  return toResult(Math.max(result.risk_score, MALICIOUS), [...result.evidence, ...added]);
}

function partsAround(evidence: readonly Span[], length: number): Span[] {
  if (length <= PARSED_WHOLE) return [{ start: 0, end: length }];
  const parts: Span[] = [];
  for (const { start } of evidence) {
    if (start < (parts.at(-1)?.end ?? 0) - PART_REACH / 2) continue;
    parts.push({ start: Math.max(0, start - PART_REACH), end: start + PART_REACH });
  }
  return parts.slice(0, MAX_PARTS);
}

/** The comments, attributes and hidden elements of HTML or Markdown. A text that cannot be parsed keeps its finding. */
export async function hiddenSpansIn(text: string, { evidence }: ScanResult): Promise<HiddenSpan[]> {
  let found: HiddenSpan[] = [];
  for (const { start: from, end: to } of partsAround(evidence, text.length)) {
    const part = text.slice(from, to);
    if (!mayHide(part)) continue;
    const spans = await inWorker('hiddenMarkup', part, SECONDS).catch(() => undefined);
    // The next part would most likely take as long.
    if (!spans) break;
    found = found.concat(spans.map(({ start, end, hidden }) => ({ start: from + start, end: from + end, hidden })));
  }
  return found;
}

/** Adds `hidden_text` to the result for a text in which HTML or Markdown hides the evidence. */
export const markHidden = async (text: string, result: ScanResult): Promise<ScanResult> =>
  result.scan_result === 'clean' ? result : withHiddenText(result, await hiddenSpansIn(text, result));
