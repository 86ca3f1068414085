import type { Layer, ToolCall, ToolDefinition } from '../conversation/types.ts';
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
  // Several checks ask about the call that is being judged.
  let last: { readonly call: ToolCall; readonly profile: ToolProfile } | undefined;
  return {
    policy,
    caller,
    model,
    items,
    tools,
    without: without ?? NO_LAYERS,
    now: now ?? Date.now(),
    profileOf(call) {
      if (last?.call === call) return last.profile;
      const name = call.tool;
      const profile = profiles.get(name) ?? profileTool(definitionOf(tools, name) ?? { name }, policy.tools);
      profiles.set(name, profile);
      last = { call, profile: profileCall(profile, call) };
      return last.profile;
    },
  };
}
