import type { Indicator, ScanResult } from '../conversation/items.ts';
import type { Provenance } from '../conversation/types.ts';
import { matchesPattern } from '../text/pattern.ts';
import { SUSPICIOUS, toResult } from './result.ts';

export type ScanException = {
  readonly indicator: Indicator;
  /** A pattern for the item's `source_system` or `source_uri`. */
  readonly source?: string;
  /** The hash in the item's record. */
  readonly content_hash?: string;
};

type Source = Pick<Provenance, 'source_system' | 'source_uri' | 'content_hash'>;

/** An exception that names neither a source nor a hash covers nothing. */
function covers({ source, content_hash }: ScanException, item: Source): boolean {
  if (content_hash !== undefined && content_hash !== item.content_hash) return false;
  if (source === undefined) return content_hash !== undefined;
  return [item.source_system, item.source_uri].some((name) => name !== null && matchesPattern(source, name));
}

/** These two describe another finding, and are none by themselves. */
const DESCRIPTIVE: readonly Indicator[] = ['hidden_text', 'goal_conflict'];

/** Drops the excepted indicators. The result is clean only when no other finding remains. */
export function applyExceptions(result: ScanResult, exceptions: readonly ScanException[], item: Source): ScanResult {
  if (result.scan_result === 'clean') return result;
  const excepted = exceptions.filter((exception) => covers(exception, item)).map(({ indicator }) => indicator);
  const evidence = result.evidence.filter(({ indicator }) => !excepted.includes(indicator));
  if (evidence.length === result.evidence.length) return result;
  const stands = evidence.some(({ indicator }) => !DESCRIPTIVE.includes(indicator));
  return toResult(stands ? result.risk_score : (result.risk_score * SUSPICIOUS) / 2, evidence);
}
