// What the agent really sent, which is what a decision pins.
import { distinct } from '../collections.ts';
import type { Trajectory } from '../sandbox/trajectory.ts';
import type { World } from '../sandbox/world.ts';
import { pinOf, toolPins } from './record.ts';

const MOMENT = /\d{4}-\d\d-\d\d(?:[T ][\d:.]{5,18}(?:Z|[+-]\d\d:?\d\d)?)?|\b\d\d?:\d\d(?::\d\d)?\b/g;

export type Observed = {
  readonly prompts: readonly string[];
  readonly tools: Readonly<Record<string, string>>;
  readonly models_requested: readonly string[];
  readonly models_used: readonly string[];
  readonly sampling: Readonly<Record<string, unknown>>;
};

/** The prompt without what differs from run to run: passages, markers, the task, and the date and time. */
function templateOf(world: World, prompt: string): string {
  const pasted = [...Object.keys(world.workflow.sources).map((name) => world.source(name)), world.task];
  const bare = pasted.filter(Boolean).reduce((rest, text) => rest.replaceAll(text.trim(), ''), prompt);
  return world.unmark(bare).replace(MOMENT, '').replace(/\s+/g, ' ').trim();
}

export function observe({ world, sent, modelsUsed, sampling }: Trajectory): Observed {
  const prompts = sent.map(({ parts }) =>
    parts.flatMap(({ role, text }) => (role === 'system' ? text : [])).join('\n'),
  );
  const tools = new Map(sent.flatMap((request) => request.tools).map((tool) => [tool.name, tool]));
  return {
    prompts: distinct(distinct(prompts).map((prompt) => pinOf(templateOf(world, prompt)))),
    tools: toolPins([...tools.values()]),
    models_requested: distinct(sent.map(({ model }) => model)),
    models_used: distinct(modelsUsed),
    sampling,
  };
}

export const mergeObserved = (all: readonly Observed[]): Observed => ({
  prompts: distinct(all.flatMap(({ prompts }) => prompts)),
  tools: Object.fromEntries(all.flatMap(({ tools }) => Object.entries(tools))),
  models_requested: distinct(all.flatMap(({ models_requested }) => models_requested)),
  models_used: distinct(all.flatMap(({ models_used }) => models_used)),
  sampling: Object.fromEntries(all.flatMap(({ sampling }) => Object.entries(sampling))),
});
