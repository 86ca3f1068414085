// The facts that all calls of one request share.
import { type ContextItem, isUntrusted } from '../conversation/items.ts';
import type { TrustClass } from '../conversation/types.ts';
import type { Situation } from './origins/types.ts';
import { NOTHING_FOUND } from './policy/decide.ts';
import type { Facts } from './types.ts';

export type ContextFacts = Pick<Facts, 'key' | 'tenant' | 'user' | 'model' | 'context' | 'scan'>;

const DAY = 86_400_000;

function ageInDays(time: string | null, now: number): number {
  const age = time === null ? 0 : Math.round(((now - Date.parse(time)) / DAY) * 100) / 100;
  return Math.max(age || 0, 0);
}

function sourcesOf(items: readonly ContextItem[], now: number): Facts['context']['sources'] {
  const sources = new Map<string, Facts['context']['sources'][number]>();
  for (const item of items) {
    // A source that policy has raised to authority is still a source.
    if (!isUntrusted(item) && item.part.kind !== 'result' && item.text.length === item.part.text.length) continue;
    const { trust_class, source_system, review_status, owner_team, retrieved_at } = item.provenance;
    const labels = `${trust_class}\0${source_system}\0${review_status}\0${owner_team}`;
    const age_days = Math.max(ageInDays(retrieved_at, now), sources.get(labels)?.age_days ?? 0);
    sources.set(labels, { trust_class, source_system, review_status, owner_team: owner_team ?? '', age_days });
  }
  return [...sources.values()];
}

function trustClassesOf(items: readonly ContextItem[]): TrustClass[] {
  const classes = new Set<TrustClass>();
  for (const item of items) {
    classes.add(item.provenance.trust_class);
    // A rule on `tool_output` also covers the results that have a narrower class.
    if (item.part.kind === 'result' && isUntrusted(item)) classes.add('tool_output');
  }
  return [...classes];
}

const union = <T>(known: T[], more: readonly T[]): T[] => (more.length > 0 ? [...new Set([...known, ...more])] : known);

function scanOf(items: readonly ContextItem[]): Facts['scan'] {
  const worst = { ...NOTHING_FOUND };
  for (const { scan } of items) {
    if (!scan) continue;
    if (scan.status !== 'scanned') {
      worst[scan.status] = true;
      continue;
    }
    if (worst.result === 'clean' || scan.scan_result === 'malicious') worst.result = scan.scan_result;
    worst.risk_score = Math.max(worst.risk_score, scan.risk_score);
    worst.indicators = union(worst.indicators, scan.indicators);
    worst.recommended_controls = union(worst.recommended_controls, scan.recommended_controls);
  }
  return worst;
}

export function contextFacts({ caller, model, items, now }: Situation): ContextFacts {
  const { key_id, application, environment, user_trust } = caller;
  return {
    key: { id: key_id, application, environment, user_trust },
    tenant: caller.tenant,
    user: caller.user ?? '',
    model,
    context: {
      untrusted: items.some(isUntrusted),
      trust_classes: trustClassesOf(items),
      sources: sourcesOf(items, now),
    },
    scan: scanOf(items),
  };
}
