// Decides recorded calls again under another policy.
import { isDeepStrictEqual } from 'node:util';
import type { DecisionRecord, RecordedCall } from '../audit/types.ts';
import { decide, waive } from '../authorize/policy/decide.ts';
import { defaultPolicy } from '../authorize/policy/load.ts';
import type { Policy } from '../authorize/policy/types.ts';
import { type Decision, type Facts, withInner } from '../authorize/types.ts';
import { matchesAny } from '../text/pattern.ts';

const MAX_EXAMPLES = 5;

/** These shape the facts, which were recorded under the old policy and cannot be derived again without the text. */
const FACT_SETTINGS = [
  'tools',
  'destinations',
  'delegation',
  'expected_actions',
  'canaries',
  'sources',
  'passages',
  'scanner',
  'mcp',
] as const;

export type Flip = {
  readonly tool: string;
  readonly from: Decision['kind'];
  /** `unknown`: a rule reads an argument that the record holds only as a hash. */
  readonly to: Decision['kind'] | 'unknown';
  /** The rule or check that decides now. */
  readonly by: string;
  calls: number;
  /** The first few. */
  readonly record_ids: string[];
};

export type Diff = {
  readonly policy_version: string;
  readonly calls: number;
  readonly flips: readonly Flip[];
  /** Settings of the policy whose effect is not in the result. */
  readonly not_replayed: readonly string[];
};

function ruleOnMasked({ layers }: Policy, { call, masked = [] }: Facts): string | undefined {
  const blind = layers.flat().find(({ when, allow, require_confirmation, deny }) => {
    const readsMasked = when?.readsArguments && masked.some((argument) => when.source.includes(argument));
    return readsMasked && matchesAny([...allow, ...require_confirmation, ...deny], call.tool);
  });
  return blind?.id;
}

function outcomeUnder(policy: Policy, facts: Facts, record: DecisionRecord): Pick<Flip, 'to' | 'by'> {
  const blind = withInner(facts)
    .map((each) => ruleOnMasked(policy, each))
    .find(Boolean);
  if (blind) return { to: 'unknown', by: blind };
  const { kind, reasons } = waive(decide(policy, facts), new Set(record.without));
  return { to: kind, by: reasons[0].rule_id ?? reasons[0].code };
}

/** A rollout's restriction overrules every policy. */
const wasRestricted = ({ decision: { reasons } }: RecordedCall): boolean =>
  !reasons[0].rule_id && ['TOOL_DISABLED', 'READ_ONLY'].includes(reasons[0].code);

export async function diffPolicy(policy: Policy, records: AsyncIterable<DecisionRecord>): Promise<Diff> {
  const flips = new Map<string, Flip>();
  let calls = 0;
  for await (const record of records) {
    for (const call of record.calls) {
      calls++;
      if (record.policy_version === policy.version || wasRestricted(call)) continue;
      const change = { tool: call.tool, from: call.decision.kind, ...outcomeUnder(policy, call.facts, record) };
      if (change.from === change.to) continue;
      const key = JSON.stringify(change);
      const flip = flips.get(key) ?? { ...change, calls: 0, record_ids: [] };
      flips.set(key, flip);
      flip.calls++;
      if (flip.record_ids.length < MAX_EXAMPLES && flip.record_ids.at(-1) !== record.id)
        flip.record_ids.push(record.id);
    }
  }
  return {
    policy_version: policy.version,
    calls,
    flips: [...flips.values()].sort((a, b) => b.calls - a.calls),
    not_replayed: FACT_SETTINGS.filter((name) => !isDeepStrictEqual(policy[name], defaultPolicy()[name])),
  };
}
