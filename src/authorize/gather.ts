// From a call to its facts.
import type { ToolCall } from '../conversation/types.ts';
import { callFacts } from './call-facts.ts';
import { contextFacts } from './context-facts.ts';
import { admissionFault } from './faults.ts';
import { analyzeCall } from './origins/analyze.ts';
import type { Situation } from './origins/types.ts';
import { schemaFault } from './schema-check.ts';
import { definitionOf } from './situate.ts';
import type { Facts } from './types.ts';

/** What a call is and who chose it, without the checks of its form. */
export function describeCall(situation: Situation, call: ToolCall, alongside: readonly ToolCall[] = []): Facts {
  const profile = situation.profileOf(call);
  const hosted = definitionOf(situation.tools, call.tool)?.hosted !== undefined;
  return {
    ...contextFacts(situation),
    call: callFacts(situation, call, profile, { hosted, alongside }),
    ...analyzeCall(situation, call, profile),
  };
}

export async function gatherFacts(
  situation: Situation,
  call: ToolCall,
  alongside: readonly ToolCall[],
): Promise<Facts> {
  const facts = describeCall(situation, call, alongside);
  const schema = definitionOf(situation.tools, call.tool)?.schema;
  const needsSchema = facts.call.consequential && !facts.call.hosted && schema !== undefined && schema !== null;
  const fault = admissionFault(situation, call) ?? (needsSchema ? await schemaFault(schema, call.args) : undefined);
  return fault ? { ...facts, faults: [fault] } : facts;
}
