// What stays of content that is no longer kept: where it came from, and the worst that was found in it.
import { type ContextItem, isUntrusted, type ScanOutcome } from '../../conversation/items.ts';
import type { Part } from '../../conversation/types.ts';

const TEXT = 'Earlier content from this source is no longer in sight.';
const RESULTS = ['clean', 'suspicious', 'malicious'];
const NOTHING_FOUND: ScanOutcome = {
  status: 'scanned',
  scan_result: 'clean',
  risk_score: 0,
  indicators: [],
  recommended_controls: [],
  evidence: [],
};

function worstOf(known: ScanOutcome, found: ScanOutcome): ScanOutcome {
  if (known.status !== 'scanned' || found.status !== 'scanned') return known;
  if (found.scan_result === 'clean') return known;
  return {
    ...(RESULTS.indexOf(found.scan_result) > RESULTS.indexOf(known.scan_result) ? found : known),
    risk_score: Math.max(known.risk_score, found.risk_score),
    indicators: [...new Set([...known.indicators, ...found.indicators])],
    recommended_controls: [...new Set([...known.recommended_controls, ...found.recommended_controls])],
    evidence: [],
  };
}

/** Text that has no source of its own to be labelled or scanned by. */
export const recalledPart = (text: string): Part => ({
  role: 'tool',
  kind: 'document',
  text,
  turn: 0,
  source: { source_type: 'recalled_text', source_system: 'earlier content' },
  scan: NOTHING_FOUND,
});

/** One stand-in for each source. */
export class Sources {
  readonly #standIns = new Map<string, Part>();

  constructor(standIns: readonly Part[] = []) {
    for (const part of standIns) this.#standIns.set(keyOf(part), part);
  }

  get standIns(): Part[] {
    return [...this.#standIns.values()];
  }

  /** Says whether the item added anything. */
  add(item: ContextItem): boolean {
    if (!isUntrusted(item)) return false;
    const { trust_class, source_system } = item.provenance;
    const found = item.scan ?? NOTHING_FOUND;
    const source = { source_type: 'earlier_content', trust_class, source_system };
    const scan = found.status === 'scanned' ? NOTHING_FOUND : found;
    const fresh: Part = { role: 'tool', kind: 'result', text: TEXT, turn: 0, source, scan };
    const known = this.#standIns.get(keyOf(fresh));
    const worst = worstOf(known?.scan ?? scan, found);
    if (known?.scan === worst) return false;
    this.#standIns.set(keyOf(fresh), { ...fresh, scan: worst });
    return true;
  }
}

const keyOf = ({ source, scan }: Part): string => `${scan?.status} ${source?.trust_class} ${source?.source_system}`;
