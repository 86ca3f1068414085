import type { Layer, ToolDefinition } from '../conversation/types.ts';
import type { Situation } from './origins/types.ts';
import { profileCall, profileTool } from './profiles/profile.ts';
import type { ToolProfile } from './profiles/types.ts';

type Setting = Omit<Situation, 'profileOf' | 'without' | 'now'> & { without?: ReadonlySet<Layer>; now?: number };

const NO_LAYERS: ReadonlySet<Layer> = new Set();

/** Of two tools with one name the client's own counts, since hosted ones are checked less. */
export const definitionOf = (tools: readonly ToolDefinition[], name: string): ToolDefinition | undefined =>
  tools.find((tool) => tool.name === name && !tool.hosted) ?? tools.find((tool) => tool.name === name);

/** Does no work until a call is judged. */
export function situate({ policy, caller, model, items, tools, without, now }: Setting): Situation {
  const profiles = new Map<string, ToolProfile>();
  return {
    policy,
    caller,
    model,
    items,
    tools,
    without: without ?? NO_LAYERS,
    now: now ?? Date.now(),
    profileOf(call) {
      const name = call.tool;
      const profile = profiles.get(name) ?? profileTool(definitionOf(tools, name) ?? { name }, policy.tools);
      profiles.set(name, profile);
      return profileCall(profile, call);
    },
  };
}
