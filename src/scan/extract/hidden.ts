// Hidden text is ordinary: menus, labels for screen readers, comments. It counts only where something was found in it.
import type { ScanResult } from '../../conversation/items.ts';
import type { Span } from '../../conversation/types.ts';
import { MALICIOUS, toResult } from '../result.ts';
import type { HiddenSpan } from './markup.ts';
import { inWorker } from './workers.ts';

const MAY_HIDE = /<[a-z!]|\]: ?(?:#|<>) |!\[|"\)/i;
const SECONDS = 10;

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

/** The comments, attributes and hidden elements of HTML or Markdown. A text that cannot be parsed keeps its finding. */
export const hiddenSpansIn = async (text: string): Promise<HiddenSpan[]> =>
  MAY_HIDE.test(text) ? inWorker('hiddenMarkup', text, SECONDS).catch(() => []) : [];

/** Adds `hidden_text` to the result for a text in which HTML or Markdown hides the evidence. */
export const markHidden = async (text: string, result: ScanResult): Promise<ScanResult> =>
  result.scan_result === 'clean' ? result : withHiddenText(result, await hiddenSpansIn(text));
