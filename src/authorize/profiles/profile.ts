import type { ToolCall, ToolDefinition } from '../../conversation/types.ts';
import { matchesPattern } from '../../text/pattern.ts';
import type { Policy } from '../policy/types.ts';
import { infer } from './infer.ts';
import { splitName } from './name.ts';
import { inferRole, isUrl } from './roles.ts';
import { eachArgument, parametersOf } from './schema.ts';
import type { ToolOverride, ToolProfile } from './types.ts';

export { roleOf } from './roles.ts';

export function profileTool(definition: ToolDefinition, overrides: Policy['tools']): ToolProfile {
  const override: ToolOverride = {};
  for (const [pattern, entry] of Object.entries(overrides)) {
    if (matchesPattern(pattern, definition.name)) Object.assign(override, entry);
  }
  const parameters = parametersOf(definition.schema);
  const inferred = infer(splitName(definition.name), parameters);
  const impact = override.impact ?? inferred.impact;
  const roles = Object.fromEntries(parameters.map((parameter) => [parameter.path, inferRole(parameter, impact)]));
  return {
    tool: definition.name,
    impact,
    action: override.action ?? inferred.action,
    objects: inferred.objects,
    arguments: { ...roles, ...override.arguments },
    returns: override.returns ?? inferred.returns,
    trusted_fields: override.trusted_fields ?? [],
    basis: override.impact ? 'policy' : inferred.action === 'unknown' ? 'guessed' : 'inferred',
  };
}

export function profileCall(profile: ToolProfile, call: ToolCall): ToolProfile {
  let fetches = false;
  eachArgument(call.args, (_path, value) => {
    fetches ||= isUrl(value);
  });
  return fetches && profile.impact === 'read'
    ? { ...profile, impact: 'fetch', action: 'open', returns: 'web' }
    : profile;
}
