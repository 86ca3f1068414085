// The bundle file: what goes into a bundle, the evidence for it, and whose traffic it is for.
import { existsSync } from 'node:fs';
import { z } from 'zod';
import { loadPolicy, parsePolicy } from '../authorize/policy/load.ts';
import { presetNamed } from '../authorize/policy/presets.ts';
import type { Policy } from '../authorize/policy/types.ts';
import { DEFAULT_CALLER } from '../conversation/types.ts';
import { SluisError } from '../errors.ts';
import { AUTONOMY, type ReleaseRecord, readReleaseRecord } from '../evaluate/release/record.ts';
import { readToolList } from '../evaluate/workflow/draft.ts';
import { besideWorkflow, loadWorkflow, toolDefinitions, type Workflow } from '../evaluate/workflow/load.ts';
import { modelRoutes } from '../gateway/config.ts';
import { readTextFile } from '../text/files.ts';
import { matchesPattern } from '../text/pattern.ts';
import { parseYamlFile, suggest } from '../text/yaml-file.ts';
import { type Bundle, bundleOf } from './bundle.ts';
import { type Settings, settingsSchema } from './settings.ts';
import { toolsOfSinks } from './sinks.ts';
import type { Release, Target } from './state.ts';

const label = z
  .string()
  .regex(/^[^\s/](?:[^\p{C}/]*[^\s/])?$/u, 'expected a name as `sluis keys` has it, without a /.');

const manifestSchema = settingsSchema.extend({
  application: label.default(DEFAULT_CALLER.application),
  environment: label.optional(),
  workflow: z.string(),
  record: z.string(),
  policy: z.string().optional(),
  tools: z.string().optional(),
  models: modelRoutes.default({}),
  autonomy: z.enum(AUTONOMY).optional(),
});

export type Manifest = {
  readonly target: Target;
  readonly bundle: Bundle;
  readonly workflow: Workflow;
  readonly record: ReleaseRecord;
  readonly autonomy?: (typeof AUTONOMY)[number];
  readonly sinks: Release['sinks'];
  readonly settings: Settings;
};

const policyBeside = (owner: { readonly file: string }, policy: string): Policy =>
  loadPolicy(presetNamed(policy) ?? besideWorkflow(owner, policy));

/** A `restrict` decision lets only its narrower policy ship, so that takes the place of the one that failed. */
function allowedBy({ restriction, pins }: ReleaseRecord, policy: Policy): Policy {
  if (!restriction || policy.version !== pins.policy_version) return policy;
  return parsePolicy(restriction.policy, "the record's restriction");
}

function readRecord(file: string): ReleaseRecord {
  if (existsSync(file)) return readReleaseRecord(file);
  throw new SluisError('FILE_UNREADABLE', `There is no decision record at ${file}. \`sluis eval run\` writes one.`);
}

/** Paths in the file are relative to it. The policy and the tools are the workflow's, unless it names others. */
export function readManifest(file: string): Manifest {
  const given = parseYamlFile(manifestSchema, { text: readTextFile(file), file, code: 'CONFIG_INVALID' });
  const { application, environment, models, autonomy, canary, cohort, monitors, rollback } = given;
  const beside = (path: string) => besideWorkflow({ file }, path);
  const workflow = loadWorkflow(beside(given.workflow));
  const record = readRecord(beside(given.record));
  const policy = given.policy
    ? policyBeside({ file }, given.policy)
    : policyBeside(workflow, workflow.policy ?? 'default');
  const toolFile = given.tools && beside(given.tools);
  const tools = toolFile ? readToolList(readTextFile(toolFile), toolFile) : toolDefinitions(workflow);

  const names = tools.map(({ name }) => name);
  const sinks = Object.fromEntries(
    Object.entries(workflow.sinks).flatMap(([name, { tool }]) => (tool ? [[name, tool]] : [])),
  );
  const stray = cohort.tools?.find((pattern) => !names.some((name) => matchesPattern(pattern, name)));
  if (stray !== undefined) {
    throw new SluisError(
      'CONFIG_INVALID',
      `${file}: cohort.tools: the bundle has no tool "${stray}".${suggest(stray, names)}`,
    );
  }
  const disable = toolsOfSinks(rollback.disable, sinks, names, `${file}: rollback.disable`);
  return {
    target: { application, environment },
    bundle: bundleOf({ policy: allowedBy(record, policy), models, tools }),
    workflow,
    record,
    autonomy,
    sinks,
    settings: { canary, cohort, monitors, rollback: { ...rollback, disable } },
  };
}
