// From a call to its facts.

import type { ToolCall } from '../conversation/types.ts';
import { extend } from '../text/extend.ts';
import { callFacts } from './call-facts.ts';
import { inspectCommands } from './commands/inspect.ts';
import { isScript, scriptCalls } from './commands/script.ts';
import { contextFacts } from './context-facts.ts';
import { doubtedFields } from './doubted-fields.ts';
import { admissionFault, keyFault, REACHES_SLUIS } from './faults.ts';
import { analyzeCall } from './origins/analyze.ts';
import type { Situation } from './origins/types.ts';
import type { ToolProfile } from './profiles/types.ts';
import { schemaFault } from './schema-check.ts';
import { definitionOf } from './situate.ts';
import type { Facts, Verdict } from './types.ts';

const NO_COMMANDS: Facts['commands'] = { effects: [], programs: [], reaches_sluis: false };

/** What a call is and who chose it, without the checks of its form and its commands. */
export function describeCall(
  situation: Situation,
  call: ToolCall,
  alongside: readonly ToolCall[] = [],
  profile: ToolProfile = situation.profileOf(call),
): Facts {
  const hosted = definitionOf(situation.tools, call.tool)?.hosted !== undefined;
  const analysis = analyzeCall(situation, call, profile);
  const { key, tenant, user, model, context, scan } = contextFacts(situation);
  const { exposure, stakes, intent, requested, grounded, doubts, origins, flows } = analysis;
  // Written out, since spreading would give facts many shapes, and slow down every rule that reads them.
  const facts: Facts = {
    key,
    tenant,
    user,
    model,
    context,
    scan,
    call: callFacts(situation, call, profile, { hosted, alongside }),
    commands: NO_COMMANDS,
    exposure,
    stakes,
    intent,
    requested,
    grounded,
    doubts,
    origins,
    flows,
  };
  return grounded ? facts : extend(facts, { doubted_fields: doubtedFields(situation, origins) });
}

async function withChecks(situation: Situation, call: ToolCall, facts: Facts, fault?: Verdict): Promise<Facts> {
  const commands = await inspectCommands(situation, call);
  if (!fault && !commands.reaches_sluis) return { ...facts, commands };
  const faults = [commands.reaches_sluis ? REACHES_SLUIS : undefined, fault].filter((found) => found !== undefined);
  return extend(facts, { commands, faults });
}

function formFault(
  situation: Situation,
  call: ToolCall,
  facts: Facts,
): Verdict | Promise<Verdict | undefined> | undefined {
  const schema = definitionOf(situation.tools, call.tool)?.schema;
  const needsSchema = facts.call.consequential && !facts.call.hosted && schema !== undefined && schema !== null;
  return admissionFault(situation, call) ?? (needsSchema ? schemaFault(schema, call.args) : undefined);
}

/** Limits also count what earlier scripts called. Finding out means parsing them, so nothing else does. */
async function callsInEarlierScripts({ items }: Situation, alongside: readonly ToolCall[]): Promise<ToolCall[]> {
  const earlier = new Set([...items.flatMap(({ part }) => (part.kind === 'call' && part.call) || []), ...alongside]);
  const scripts = await Promise.all([...earlier].filter(isScript).map(scriptCalls));
  return scripts.flatMap((calls) => calls ?? []);
}

/** A script of literal calls does nothing but make them. It counts as a read, and they are judged one by one. */
async function scriptFacts(
  situation: Situation,
  script: ToolCall,
  calls: ToolCall[],
  before: readonly ToolCall[],
): Promise<Facts> {
  const inner: Facts[] = [];
  for (const [i, call] of calls.entries()) {
    const facts = describeCall(situation, call, [...before, ...calls.slice(0, i)]);
    inner.push(await withChecks(situation, call, facts, keyFault(situation, call.tool)));
  }
  const wrapper = describeCall(situation, script, before, { ...situation.profileOf(script), impact: 'read' });
  return { ...wrapper, inner };
}

export async function gatherFacts(
  situation: Situation,
  call: ToolCall,
  alongside: readonly ToolCall[],
): Promise<Facts> {
  const hasLimits = situation.policy.limits.length > 0;
  const before = hasLimits ? [...alongside, ...(await callsInEarlierScripts(situation, alongside))] : alongside;
  const literal = isScript(call) ? await scriptCalls(call) : undefined;
  const facts = literal ? await scriptFacts(situation, call, literal, before) : describeCall(situation, call, before);
  const fault = formFault(situation, call, facts);
  return await withChecks(situation, call, facts, fault instanceof Promise ? await fault : fault);
}
