// What really went out under a bundle.

import type { DecisionRecord, RecordedCall } from '../audit/types.ts';
import { isAim } from '../authorize/profiles/types.ts';
import { withInner } from '../authorize/types.ts';
import type { Store } from '../store/open.ts';
import type { Incident, SideEffect } from './incidents.ts';
import { decisionsOf } from './traffic.ts';

/** More than people tick off. The records have the rest. */
const MAX_LISTED = 2000;
const MAX_VALUES = 5;

type Listed = Pick<Incident, 'side_effects' | 'side_effects_omitted'>;

function sideEffectOf(record: DecisionRecord, { tool, released, facts }: RecordedCall, index: number): SideEffect[] {
  const acting = withInner(facts).filter(({ call }) => call.consequential);
  const [first] = acting;
  if (!released || !first) return [];
  const { id: record_id, at, tenant, user } = record;
  const steering = acting.flatMap(({ origins }) => origins).filter(({ role }) => isAim(role));
  return [
    {
      id: `${record_id}.${index}`,
      record_id,
      at,
      tenant,
      user,
      tool,
      impact: first.call.impact,
      values: steering.slice(0, MAX_VALUES).map(({ value }) => value),
      doubted: acting.some(({ exposure, requested, grounded }) => exposure !== 'none' && !(requested && grounded)),
    },
  ];
}

/** The doubted ones first, and of each kind the latest first. */
const mostTelling = (effects: readonly SideEffect[]): SideEffect[] =>
  effects.toSorted((a, b) => Number(b.doubted) - Number(a.doubted) || b.at.localeCompare(a.at)).slice(0, MAX_LISTED);

export async function findSideEffects(store: Store, incident: Incident): Promise<Listed> {
  let effects: SideEffect[] = [];
  let found = 0;
  for await (const record of decisionsOf(store, incident, Date.parse(incident.since))) {
    if (record.bundle !== incident.bundle) continue;
    const own = record.calls.flatMap((call, i) => sideEffectOf(record, call, i));
    found += own.length;
    if (effects.push(...own) > 2 * MAX_LISTED) effects = mostTelling(effects);
  }
  const side_effects = mostTelling(effects);
  return { side_effects, side_effects_omitted: found - side_effects.length };
}

/** Keeps what is listed, with its ticks, also when its records have been pruned since. */
export function mergeSideEffects({ side_effects: listed }: Listed, found: Listed): Listed {
  const known = new Set(listed.map(({ id }) => id));
  return { ...found, side_effects: [...listed, ...found.side_effects.filter(({ id }) => !known.has(id))] };
}
