import type { JsonPath } from '../../conversation/types.ts';
import type { Fields } from './fields.ts';

/** Where tools are declared: one entry, which may stand for several, or a group that providers refuse when it is empty. */
export type Declared =
  | { readonly path: JsonPath; readonly names: readonly string[] }
  | { readonly path: JsonPath; readonly members: readonly Declared[]; readonly dependents?: readonly JsonPath[] };

/** A list of tools, with the fields beside it that make no sense without any. */
export const toolList = (
  owner: Fields,
  name: string,
  members: readonly Declared[],
  dependents: readonly string[] = [],
): Declared => ({ path: owner.at(name), members, dependents: dependents.map((dependent) => owner.at(dependent)) });

function isGone(declared: Declared, removed: ReadonlySet<string>): boolean {
  if ('names' in declared) return declared.names.every((name) => removed.has(name));
  return declared.members.length > 0 && declared.members.every((member) => isGone(member, removed));
}

/** What to take out of the body so that these tools are no longer offered. */
export function pathsToRemove(declared: Declared, removed: ReadonlySet<string>): JsonPath[] {
  if ('names' in declared) return isGone(declared, removed) ? [declared.path] : [];
  if (isGone(declared, removed)) return [declared.path, ...(declared.dependents ?? [])];
  return declared.members.flatMap((member) => pathsToRemove(member, removed));
}
