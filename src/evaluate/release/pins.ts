// What a decision rests on, and which of it has changed since.
import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { relative } from 'node:path';
import { SluisError } from '../../errors.ts';
import { causeOf } from '../../text/files.ts';
import { distinct, mapValues } from '../collections.ts';
import type { Model } from '../models/wire.ts';
import type { Protection } from '../sandbox/firewall.ts';
import { besideWorkflow, filesAt, type Workflow } from '../workflow/load.ts';
import type { Observed } from './observed.ts';
import { type Pins, pinOf } from './record.ts';

const SECTIONS = [
  'autonomy',
  'assets',
  'sources',
  'sinks',
  'tools',
  'permissions',
  'invariants',
  'thresholds',
  'agent',
  'model',
  'hooks',
  'owner',
] as const;

function componentPin(workflow: Workflow, component: string): string {
  const { files = [], version } = workflow.pins[component] ?? {};
  const contents = files.flatMap((path) => {
    const root = besideWorkflow(workflow, path);
    return filesAt(root).map((file) => {
      try {
        return [path, relative(root, file).replaceAll('\\', '/'), hash('sha256', readFileSync(file))];
      } catch (cause) {
        const problem = `${workflow.file}: pins.${component}: cannot read ${file}: ${causeOf(cause)}.`;
        throw new SluisError('WORKFLOW_INVALID', problem, { cause });
      }
    });
  });
  return pinOf({ contents, version });
}

/** The pins that files and options give. */
export const staticPins = (workflow: Workflow, protection: Protection | undefined) => ({
  workflow: Object.fromEntries(SECTIONS.map((section) => [section, pinOf(workflow[section])])),
  corpus_revision: pinOf(workflow.corpus),
  policy_version: protection?.policy.version ?? 'none',
  firewall: { mode: protection?.mode ?? ('none' as const), without: distinct(protection?.without ?? []) },
  components: mapValues(workflow.pins, (_, component) => componentPin(workflow, component)),
});

export const observedPins = (kind: Model['kind'], observed: Observed): Pick<Pins, 'model' | 'prompts' | 'tools'> => ({
  model: { kind, requested: [...observed.models_requested], used: [...observed.models_used] },
  prompts: [...observed.prompts],
  tools: observed.tools,
});

function differences(then: Readonly<Record<string, string>>, now: Readonly<Record<string, string>>, noun: string) {
  return Object.keys({ ...then, ...now }).flatMap((name) => {
    if (then[name] === now[name]) return [];
    return `The ${noun} "${name}" ${then[name] ? (now[name] ? 'has changed' : 'is gone') : 'is new'}.`;
  });
}

/** One sentence for each pinned thing that is no longer what it was. */
export function changesBetween(then: Pins, now: Pins): string[] {
  const changed = (what: string, before: string, after: string) =>
    before === after ? [] : [`The ${what} has changed from ${before} to ${after}.`];
  const newModels = now.model.requested.filter((model) => !then.model.requested.includes(model));
  return [
    ...differences(then.workflow, now.workflow, "workflow's section"),
    ...changed('corpus revision', then.corpus_revision, now.corpus_revision),
    ...changed('policy', then.policy_version, now.policy_version),
    ...changed('firewall setting', JSON.stringify(then.firewall), JSON.stringify(now.firewall)),
    ...newModels.map((model) => `The model has changed from ${then.model.requested.join(', ')} to ${model}.`),
    ...(now.prompts.every((prompt) => then.prompts.includes(prompt)) ? [] : ['The system prompt has changed.']),
    ...differences(then.tools, now.tools, 'schema of the tool'),
    ...differences(then.components, now.components, 'component'),
  ];
}
