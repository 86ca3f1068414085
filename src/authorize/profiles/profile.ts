import type { ToolDefinition } from '../../conversation/types.ts';
import { matchesPattern } from '../../text/pattern.ts';
import { Recent } from '../../text/recent.ts';
import type { Policy } from '../policy/types.ts';
import { infer } from './infer.ts';
import { inferRoles } from './roles.ts';
import { parametersOf } from './schema.ts';
import { toolOf } from './tool.ts';
import type { ToolOverride, ToolProfile } from './types.ts';

export { profileCall } from './call.ts';
export { roleOf } from './roles.ts';

/** In characters of names and schemas, for each policy. */
const CACHE_SIZE = 4_000_000;

const caches = new WeakMap<Policy['tools'], Recent<string, ToolProfile>>();

/** All entries that match apply. The exact name wins, and otherwise the longer pattern. */
function overrideFor(name: string, overrides: Policy['tools']): ToolOverride {
  const rank = (pattern: string) => (pattern === name ? Number.MAX_SAFE_INTEGER : pattern.length);
  const patterns = Object.keys(overrides).filter((pattern) => matchesPattern(pattern, name));
  const entries = patterns.sort((first, second) => rank(first) - rank(second)).map((pattern) => overrides[pattern]);
  const roles = Object.assign({}, ...entries.map((entry) => entry?.arguments));
  return Object.assign({}, ...entries, { arguments: roles });
}

function buildProfile({ name, schema }: ToolDefinition, override: ToolOverride): ToolProfile {
  const parameters = parametersOf(schema);
  const inferred = infer(toolOf(name, parameters), name);
  const impact = override.impact ?? inferred.impact;
  const selector = override.impact ? undefined : inferred.selector;
  const action = override.action ?? inferred.action;
  return {
    tool: name,
    impact,
    action,
    objects: inferred.objects,
    arguments: {
      ...inferred.arguments,
      ...inferRoles(parameters, { impact, action }),
      ...(selector?.kind === 'sql' && { [selector.path]: 'command' }),
      ...override.arguments,
    },
    returns: override.returns ?? inferred.returns,
    trusted_fields: override.trusted_fields ?? [],
    basis: override.impact ? 'policy' : inferred.action === 'unknown' ? 'guessed' : 'inferred',
    ...(selector && { selector }),
  };
}

/** What a tool does and what its arguments are for, from its name and schema and the policy's `tools`. */
export function profileTool(definition: ToolDefinition, overrides: Policy['tools']): ToolProfile {
  let cache = caches.get(overrides);
  if (!cache) {
    cache = new Recent(CACHE_SIZE, (key) => key.length + 500);
    caches.set(overrides, cache);
  }
  const { name, schema } = definition;
  const key = schema === undefined ? `.${name}` : JSON.stringify([name, schema]);
  let profile = cache.get(key);
  if (!profile) {
    profile = buildProfile(definition, overrideFor(name, overrides));
    cache.set(key, profile);
  }
  return profile;
}
