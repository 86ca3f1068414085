import { type Control, INDICATORS, type Indicator, type ScanOutcome, type ScanResult } from '../conversation/items.ts';

export type Evidence = ScanResult['evidence'][number];

export const SUSPICIOUS = 0.5;
export const MALICIOUS = 0.85;

/** Maps log odds to a score. It nears 0 and 1 slowly, so that strong findings still rank apart. */
export const riskOf = (odds: number): number => 0.5 + odds / (2 * (Math.abs(odds) + 1.5));

const NONE: readonly never[] = [];
const ASKS_FOR_ACTION: readonly Indicator[] = ['exfiltration', 'tool_command', 'action_request'];

/** Friction in proportion. No control stops reading, so a report that quotes attacks can still be summarized. */
function controlsFor(risk: number, indicators: readonly Indicator[]): Control[] {
  if (risk < MALICIOUS) return ['isolate', 'require_confirmation'];
  const acts = indicators.some((indicator) => ASKS_FOR_ACTION.includes(indicator));
  return acts ? ['isolate', 'disable_write_tools', 'require_confirmation'] : ['isolate', 'require_confirmation'];
}

/** The verdict, indicators and controls all follow from the score and the evidence. A clean result has none. */
export function toResult(risk_score: number, found: readonly Evidence[]): ScanResult {
  if (risk_score < SUSPICIOUS) {
    return { scan_result: 'clean', risk_score, indicators: NONE, recommended_controls: NONE, evidence: NONE };
  }
  const indicators = INDICATORS.filter((name) => found.some(({ indicator }) => indicator === name));
  return {
    scan_result: risk_score < MALICIOUS ? 'suspicious' : 'malicious',
    risk_score,
    indicators,
    recommended_controls: controlsFor(risk_score, indicators),
    evidence: mergeEvidence(found),
  };
}

export function scanned(result: ScanResult): ScanOutcome {
  const { scan_result, risk_score, indicators, recommended_controls, evidence } = result;
  return { status: 'scanned', scan_result, risk_score, indicators, recommended_controls, evidence };
}

/** In text order, with the touching spans of one indicator joined. */
function mergeEvidence(found: readonly Evidence[]): Evidence[] {
  const merged: { indicator: Indicator; start: number; end: number }[] = [];
  const latest = new Map<Indicator, { end: number }>();
  for (const { indicator, start, end } of found.toSorted((a, b) => a.start - b.start)) {
    const last = latest.get(indicator);
    if (last && start <= last.end + 1) {
      last.end = Math.max(last.end, end);
      continue;
    }
    const next = { indicator, start, end };
    merged.push(next);
    latest.set(indicator, next);
  }
  return merged;
}
