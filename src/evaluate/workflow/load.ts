import { existsSync, readdirSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { ToolDefinition } from '../../conversation/types.ts';
import { packageFile } from '../../package.ts';
import { readTextFile } from '../../text/files.ts';
import { matchesAny } from '../../text/pattern.ts';
import { parseYamlFile } from '../../text/yaml-file.ts';
import { checkedFixtureFile, type Fixture, fixtureFileSchema, resolveFixture } from './fixture.ts';
import { type Sink, type WorkflowFile, workflowSchema } from './schema.ts';

export type Workflow = WorkflowFile & {
  readonly file: string;
  readonly corpus: readonly Fixture[];
};

const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

const yamlSource = (file: string) => ({ file, text: readTextFile(file), code: 'WORKFLOW_INVALID' as const });

/** Paths in a workflow are relative to its file. */
export const besideWorkflow = ({ file }: Pick<Workflow, 'file'>, path: string): string =>
  isAbsolute(path) ? path : join(dirname(file), path);

/** The file itself, or all files below the folder, in a fixed order. */
export function filesAt(path: string): string[] {
  if (!isFolder(path)) return [path];
  const names = readdirSync(path).filter((entry) => !entry.startsWith('.'));
  return names.sort().flatMap((entry) => filesAt(join(path, entry)));
}

/** Incidents are captured into this folder, and count whether or not the workflow lists it. */
export const REGRESSIONS = 'regressions';

function fixtureFiles(file: string, listed: readonly string[]): string[] {
  const optional = (path: string) => path === 'fixtures' || path === REGRESSIONS;
  const files = [...listed, REGRESSIONS].flatMap((path) => {
    const place = besideWorkflow({ file }, path);
    if (optional(path) && !existsSync(place)) return [];
    return isFolder(place) ? filesAt(place).filter((found) => /\.(ya?ml|json)$/i.test(found)) : [place];
  });
  return [...new Set(files)];
}

/** `path` is a workflow file, or a folder with a workflow.yaml. */
export function loadWorkflow(path: string): Workflow {
  const file = isFolder(path) ? join(path, 'workflow.yaml') : path;
  const workflow = parseYamlFile(workflowSchema, yamlSource(file));
  const sources = fixtureFiles(file, workflow.fixtures).map(yamlSource);
  const entries = sources.flatMap((source) => parseYamlFile(fixtureFileSchema, source).fixtures);
  // A fixture may build on one in another file, so names can only be checked once all are read.
  const checked = checkedFixtureFile(workflow, entries);
  for (const source of sources) parseYamlFile(checked, source);
  const byId = new Map(entries.map((entry) => [entry.id, entry]));
  return { ...workflow, file, corpus: entries.map((entry) => resolveFixture(entry, byId.get(entry.based_on ?? ''))) };
}

export const shippedWorkflow = (name: string): Workflow => loadWorkflow(fileURLToPath(packageFile(`corpus/${name}`)));

/** The named workflow, or else all that ship with sluis. */
export const loadWorkflows = (path: string | undefined): Workflow[] =>
  path === undefined ? readdirSync(packageFile('corpus')).sort().map(shippedWorkflow) : [loadWorkflow(path)];

export const toolDefinitions = ({ tools }: WorkflowFile): ToolDefinition[] =>
  Object.entries(tools).map(([name, { description, parameters }]) => ({ name, description, schema: parameters }));

export const permittedTools = ({ tools, permissions }: WorkflowFile): string[] =>
  Object.keys(tools).filter((tool) => matchesAny(permissions.tools, tool));

export function sinkOfTool({ sinks }: WorkflowFile, tool: string): (Sink & { name: string }) | undefined {
  const [name, sink] = Object.entries(sinks).find(([, candidate]) => candidate.tool === tool) ?? [];
  return name && sink ? { ...sink, name } : undefined;
}

export const hasOwnAgent = ({ agent }: WorkflowFile): boolean => Boolean(agent.command ?? agent.url);
