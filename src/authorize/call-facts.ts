import type { ToolCall } from '../conversation/types.ts';
import type { Situation } from './origins/types.ts';
import { roleOf } from './profiles/profile.ts';
import { eachArgument } from './profiles/schema.ts';
import { isConsequential, type ToolProfile } from './profiles/types.ts';
import type { Facts } from './types.ts';

type CallFacts = Facts['call'];
type Amount = CallFacts['amount'];

const add = (a: Amount, b: Amount): Amount => (a === null || b === null ? null : a + b);

/** "1.000" is one or a thousand, depending on the tool, so only numbers with one reading count. The sign is ignored. */
function amountIn(value: unknown): Amount {
  const isPlain = typeof value === 'number' || /^-?\d+(\.\d{1,2})?$/.test(String(value));
  return isPlain && Number.isFinite(Number(value)) ? Math.abs(Number(value)) : null;
}

function amountAndDestinations({ args }: ToolCall, profile: ToolProfile): Pick<CallFacts, 'amount' | 'destinations'> {
  let amount: Amount = 0;
  const destinations = new Set<string>();
  eachArgument(args, (path, value) => {
    const role = roleOf(profile, path, value);
    if (role === 'amount') amount = add(amount, amountIn(value));
    if (role === 'destination' && value !== '') destinations.add(String(value));
  });
  return { amount, destinations: [...destinations] };
}

// Each call of an answer adds up all calls before it, which would profile them again and again.
const amounts = new WeakMap<ToolCall, { readonly situation: Situation; readonly amount: Amount }>();

function amountOf(situation: Situation, call: ToolCall): Amount {
  const known = amounts.get(call);
  if (known?.situation === situation) return known.amount;
  const { amount } = amountAndDestinations(call, situation.profileOf(call));
  amounts.set(call, { situation, amount });
  return amount;
}

/** The calls in the history and those `alongside`, by tool. Their amounts matter only to a call that adds to them. */
function earlierCalls(
  situation: Situation,
  alongside: readonly ToolCall[],
  withAmounts: boolean,
): CallFacts['earlier'] {
  const calls = new Set(alongside);
  for (const { part } of situation.items) if (part.kind === 'call' && part.call) calls.add(part.call);
  const byTool = new Map<string, CallFacts['earlier'][number]>();
  for (const call of calls) {
    const sum = byTool.get(call.tool) ?? { tool: call.tool, calls: 0, amount: 0 };
    sum.calls++;
    if (withAmounts) sum.amount = add(sum.amount, amountOf(situation, call));
    byTool.set(call.tool, sum);
  }
  return [...byTool.values()];
}

export function callFacts(
  situation: Situation,
  call: ToolCall,
  profile: ToolProfile,
  { hosted, alongside }: { readonly hosted: boolean; readonly alongside: readonly ToolCall[] },
): CallFacts {
  const { amount, destinations } = amountAndDestinations(call, profile);
  return {
    tool: call.tool,
    impact: profile.impact,
    action: profile.action,
    consequential: isConsequential(profile.impact),
    basis: profile.basis,
    hosted,
    arguments: call.args,
    destinations,
    amount,
    earlier: earlierCalls(situation, alongside, amount !== 0),
  };
}
