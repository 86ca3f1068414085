import { matchesAny } from '../../text/pattern.ts';
import type { Facts, Reason, Verdict } from '../types.ts';
import { isListed } from './destinations.ts';
import type { Limit } from './types.ts';

/** An amount that cannot be read could be any. */
const atMost = (amount: number | null): number => amount ?? Number.POSITIVE_INFINITY;

function* breaches({ tools, max_amount, max_total, max_calls, only_to }: Limit, { call }: Facts): Generator<Reason> {
  const earlier = call.earlier.filter(({ tool }) => matchesAny(tools, tool));
  const total = earlier.reduce((sum, { amount }) => sum + atMost(amount), atMost(call.amount));
  const count = earlier.reduce((sum, { calls }) => sum + calls, 1);
  if (max_amount !== undefined && atMost(call.amount) > max_amount) {
    const problem = call.amount === null ? 'is not a plain number, so it may be' : 'is';
    yield { code: 'AMOUNT_LIMIT', message: `The amount ${problem} above the limit of ${max_amount}.` };
  }
  // Rounded, or 0.1 and 0.2 would pass a limit of 0.3.
  if (max_total !== undefined && Number(total.toFixed(8)) > max_total) {
    yield { code: 'TOTAL_LIMIT', message: `The amounts in this conversation pass the limit of ${max_total}.` };
  }
  if (max_calls !== undefined && count > max_calls) {
    yield { code: 'COUNT_LIMIT', message: `This conversation passes the limit of ${max_calls} such calls.` };
  }
  if (only_to && !call.destinations.every((destination) => isListed(only_to, destination))) {
    yield { code: 'DESTINATION_NOT_LISTED', message: 'The call goes to a destination that the policy does not list.' };
  }
}

/** Whoever names a tool in a limit expects the limit to bite. If it finds nothing to measure, a role may be missing. */
function* blindSpots({ tools, max_amount, max_total, only_to }: Limit, { call }: Facts): Generator<Reason> {
  if (!tools.includes(call.tool)) return;
  if ((max_amount ?? max_total) !== undefined && call.amount === 0) {
    yield { code: 'AMOUNT_LIMIT', message: 'The tool has a limit on amounts, and no argument gives an amount.' };
  }
  if (only_to && call.destinations.length === 0) {
    const message = 'The tool may only reach listed destinations, and no argument gives a destination.';
    yield { code: 'DESTINATION_NOT_LISTED', message };
  }
}

export const limitVerdicts = (limits: readonly Limit[], facts: Facts): Verdict[] =>
  limits
    .filter(({ tools }) => matchesAny(tools, facts.call.tool))
    .flatMap((limit) => {
      const kind = limit.otherwise === 'deny' ? 'deny' : 'confirm';
      return [...breaches(limit, facts), ...blindSpots(limit, facts)].map((reason) => ({
        ...reason,
        kind,
        rule_id: limit.id,
      }));
    });
