// A server's claims about its tools. They may raise a risk, and lower it only if policy trusts the server.
import type { Policy } from '../../authorize/policy/types.ts';
import { profileTool } from '../../authorize/profiles/profile.ts';
import { type Impact, isConsequential } from '../../authorize/profiles/types.ts';
import type { ToolDefinition } from '../../conversation/types.ts';
import { matchesAny } from '../../text/pattern.ts';
import type { Fields } from '../wire/messages.ts';

export type Annotated = { readonly server: string; readonly definition: ToolDefinition; readonly hints: Fields };

function claimedImpact({ server, definition, hints }: Annotated, policy: Policy): Impact | undefined {
  const { impact, basis } = profileTool(definition, policy.tools);
  if (basis === 'policy') return undefined;
  const writes = hints.readOnlyHint === false || (hints.destructiveHint === true && hints.readOnlyHint !== true);
  if (!isConsequential(impact)) return writes ? (hints.openWorldHint === true ? 'external' : 'write') : undefined;
  // Even a request that changes nothing can carry data to an address.
  if (hints.readOnlyHint !== true || impact === 'fetch') return undefined;
  if (!matchesAny(policy.mcp.trusted_servers, server)) return undefined;
  return hints.openWorldHint === true ? 'fetch' : 'read';
}

export function withAnnotations(policy: Policy, tools: readonly Annotated[]): Policy {
  const overrides = tools.flatMap((tool) => {
    const { name } = tool.definition;
    // A star in the name would make a pattern of it, and reach the tools of other servers.
    const impact = name.includes('*') ? undefined : claimedImpact(tool, policy);
    return impact ? [[name, { ...policy.tools[name], impact }] as const] : [];
  });
  return { ...policy, tools: { ...policy.tools, ...Object.fromEntries(overrides) } };
}
