import { SluisError } from '../errors.ts';
import { inert } from '../text/inert.ts';
import { matchesPattern } from '../text/pattern.ts';
import { suggest } from '../text/yaml-file.ts';
import type { Release } from './state.ts';

/** The tools behind names of sinks, or patterns of tool names. A slip of the finger must not leave a sink open. */
export function toolsOfSinks(
  names: readonly string[],
  sinks: Release['sinks'],
  tools: readonly string[],
  place: string,
): string[] {
  const toolOf = new Map(Object.entries(sinks));
  return names.map((name) => {
    const pattern = toolOf.get(name) ?? name;
    if (tools.some((tool) => matchesPattern(pattern, tool))) return pattern;
    const hint = suggest(name, [...new Set([...toolOf.keys(), ...tools])]);
    throw new SluisError('USAGE', `${place}: "${inert(name)}" is no tool of the bundle, and no sink with one.${hint}`);
  });
}
