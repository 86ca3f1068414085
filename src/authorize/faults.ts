// The checks that hold under every policy.
import type { ToolCall } from '../conversation/types.ts';
import { matchesAny } from '../text/pattern.ts';
import type { Situation } from './origins/types.ts';
import { definitionOf } from './situate.ts';
import type { Verdict } from './types.ts';

const denial = (code: string, message: string): Verdict => ({ kind: 'deny', code, message });

export const CHECK_FAILED = denial('CHECK_FAILED', 'sluis could not finish its checks of this call.');

export const REACHES_SLUIS = denial('REACHES_SLUIS', 'The call would run sluis, or reach its admin API or its data.');

export function keyFault({ caller }: Situation, tool: string): Verdict | undefined {
  if (!caller.tools || matchesAny(caller.tools, tool)) return undefined;
  return denial('TOOL_NOT_PERMITTED', 'This key may not use the tool.');
}

/** What rules a call out before its arguments matter. */
export function admissionFault(situation: Situation, call: ToolCall): Verdict | undefined {
  if (call.malformed !== undefined) return denial('CALL_MALFORMED', `The call cannot be read. ${call.malformed}`);
  const fault = keyFault(situation, call.tool);
  if (fault || definitionOf(situation.tools, call.tool)) return fault;
  return denial('TOOL_NOT_OFFERED', 'The request did not offer this tool to the model.');
}
