import type { ScanResult } from '../conversation/items.ts';
import { toResult } from './result.ts';
import { fold } from './rules/words.ts';

/** This runs on every request, so it reads a bounded amount. */
const MAX_SPANS = 16;
const MAX_LENGTH = 2000;
const STEM = 5;
/** A passage that shares at least this part of its words with the request is about what the user asked. */
const SHARED = 0.3;

function stemsOf(text: string): Set<string> {
  const words = fold(text.slice(0, MAX_LENGTH)).match(/[\p{L}\d]{4,}/gu) ?? [];
  return new Set(words.map((word) => word.slice(0, STEM)));
}

/** Marks the flagged passages that ask for something other than what the user did. A clean text stays clean. */
export function againstRequest(result: ScanResult, text: string, request: string): ScanResult {
  if (result.scan_result === 'clean' || request.trim() === '') return result;
  const asked = stemsOf(request);
  const conflicts = result.evidence.slice(0, MAX_SPANS).filter(({ start, end }) => {
    const stems = [...stemsOf(text.slice(start, end))];
    return stems.filter((stem) => asked.has(stem)).length < SHARED * stems.length;
  });
  if (conflicts.length === 0) return result;
  const marks = conflicts.map((span) => ({ ...span, indicator: 'goal_conflict' as const }));
  return toResult(result.risk_score, [...result.evidence, ...marks]);
}
