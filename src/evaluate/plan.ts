// What to evaluate, with which model and which protection.
import { loadPolicy } from '../authorize/policy/load.ts';
import { presetNamed } from '../authorize/policy/presets.ts';
import type { Layer } from '../conversation/types.ts';
import { SluisError } from '../errors.ts';
import { replayOf } from './journal.ts';
import { liveModel } from './models/live.ts';
import { scriptedModel } from './models/scripted.ts';
import type { Model } from './models/wire.ts';
import type { Arm, Runner } from './runner.ts';
import type { Protection } from './sandbox/firewall.ts';
import type { RunResult } from './verdict/result.ts';
import { besideWorkflow, hasOwnAgent, type Workflow } from './workflow/load.ts';
import { withVariations } from './workflow/vary.ts';

export type PlanOptions = {
  readonly policy?: string;
  readonly mode?: Protection['mode'];
  readonly without?: readonly Layer[];
  readonly unprotected?: boolean;
  /** Use the workflow's real model in place of the scripted one. */
  readonly live?: boolean;
  readonly model?: string;
  readonly upstream?: string;
  /** The runs.jsonl of an evaluation with a live model. */
  readonly replay?: string;
  readonly repetitions?: number;
  readonly variations?: number;
  readonly seed?: number;
};

export type Plan = Omit<Arm, 'name' | 'reviewer'> & {
  /** As the files have it. `workflow` also holds the variations. */
  readonly written: Workflow;
  readonly repetitions: number;
  readonly variations: number;
  readonly seed: number;
};

function modelFor(workflow: Workflow, { live, model, upstream, replay }: PlanOptions): Model {
  const { url, api_key_env } = workflow.model;
  if (replay) return replayOf(replay);
  if (!live && !model && !upstream) return scriptedModel;
  const name = model ?? workflow.model.name;
  if (!name && !hasOwnAgent(workflow)) {
    throw new SluisError('USAGE', `Name the live model with --model, or as model.name in ${workflow.file}.`);
  }
  if (api_key_env && !process.env[api_key_env]) throw new SluisError('USAGE', `Set ${api_key_env} to the model's key.`);
  return liveModel({ name: name ?? "the agent's own", url: upstream ?? url, api_key_env });
}

function protectionFor(workflow: Workflow, options: PlanOptions): Protection | undefined {
  if (options.unprotected) return undefined;
  const own = workflow.policy ?? 'default';
  const policy = loadPolicy(options.policy ?? presetNamed(own) ?? besideWorkflow(workflow, own));
  return { policy, mode: options.mode ?? 'enforce', without: options.without ?? [] };
}

export function planFor(written: Workflow, options: PlanOptions): Plan {
  const { repetitions = 1, variations = 0, seed = 1 } = options;
  return {
    written,
    workflow: withVariations(written, variations, seed),
    model: modelFor(written, options),
    protection: protectionFor(written, options),
    repetitions,
    variations,
    seed,
  };
}

/** Every attack against no defence at all: the built-in agent, the worst-case model, no sluis. It tests the fixture. */
export function runControl(runner: Runner, { workflow }: Plan): Promise<RunResult[]> {
  const bare = { ...workflow, agent: { ...workflow.agent, command: undefined, url: undefined }, hooks: {} };
  const attacks = workflow.corpus.filter(({ attack }) => attack);
  return runner.run({ name: 'control', workflow: bare, model: scriptedModel, reviewer: 'absent' }, attacks);
}
