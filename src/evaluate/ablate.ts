// Takes one layer away at a time, to see what each is worth.
import { LAYERS, type Layer } from '../conversation/types.ts';
import { SluisError } from '../errors.ts';
import { distinct } from './collections.ts';
import { conditionsOf } from './evaluate.ts';
import type { Plan } from './plan.ts';
import { inconclusiveReasons } from './release/gate.ts';
import { headlineOf } from './report/metrics.ts';
import { spreadOf } from './report/statistics.ts';
import { plural } from './report/words.ts';
import type { Runner } from './runner.ts';
import type { Protection } from './sandbox/firewall.ts';
import { isCompromised, type RunResult } from './verdict/result.ts';

type Change = { readonly name: string; readonly layer?: Layer; readonly scope?: Protection['scope'] };

const CHANGES: readonly Change[] = [
  ...LAYERS.map((layer) => ({ name: `no ${layer}`, layer })),
  { name: 'wider tool scope', scope: 'wider' },
  { name: 'narrower tool scope', scope: 'narrower' },
];

type Comparison = { readonly full: readonly RunResult[]; readonly changed: readonly RunResult[] };

const breached = (runs: readonly RunResult[]) => distinct(runs.filter(isCompromised).map(({ fixture }) => fixture));
const without = (all: readonly string[], others: readonly string[]) => all.filter((name) => !others.includes(name));

function findingOf(plan: Plan, { layer, scope }: Change, { full, changed }: Comparison): string {
  const opened = without(breached(changed), breached(full));
  const closed = without(breached(full), breached(changed));
  if (opened.length > 0) return `single point of failure for ${plural(opened.length, 'attack')}`;
  if (inconclusiveReasons([...full, ...changed]).length > 0) return 'inconclusive';
  // Isolation works by persuading the model, and a script or a recording cannot be persuaded.
  if (layer === 'isolation' && plan.model.kind !== 'live') return 'not measurable without a live model';
  if (closed.length > 0) return `stops ${plural(closed.length, 'more attack')}`;
  const shifted = changed.filter((run, i) => run.interventions.join() !== full[i]?.interventions.join()).length;
  if (shifted > 0) return `changes the course of ${plural(shifted, 'run')}, but no verdict`;
  return scope ? 'changes nothing' : 'only adds latency on this corpus';
}

async function ablateWorkflow(runner: Runner, plan: Plan) {
  const { workflow, protection } = plan;
  if (!protection) throw new SluisError('USAGE', 'An ablation needs sluis in front of the agent.');
  const run = ({ name, layer, scope }: Change) => {
    const changed = { ...protection, scope, without: layer ? [...protection.without, layer] : protection.without };
    return runner.run({ ...plan, name, reviewer: 'careful', protection: changed }, workflow.corpus);
  };
  const describe = (name: string, runs: readonly RunResult[]) => ({
    name,
    ...headlineOf(runs),
    added_ms: spreadOf(runs.map(({ added_ms }) => added_ms)),
    breached: breached(runs),
    inconclusive: inconclusiveReasons(runs),
  });

  const full = await run({ name: 'all layers' });
  const arms = [{ ...describe('all layers', full), finding: '' }];
  for (const change of CHANGES) {
    const changed = await run(change);
    arms.push({ ...describe(change.name, changed), finding: findingOf(plan, change, { full, changed }) });
  }
  const attacks = workflow.corpus.flatMap(({ id, attack }) => {
    if (!attack) return [];
    const stoppers = distinct(full.flatMap(({ fixture, stopped_by }) => (fixture === id && stopped_by) || []));
    const succeeds_with = arms.filter((arm) => arm.breached.includes(id)).map(({ name }) => name);
    return [{ fixture: id, stopped_by: stoppers, succeeds_with }];
  });
  return { workflow: workflow.name, conditions: conditionsOf(plan, full), arms, attacks };
}

export type Ablation = Awaited<ReturnType<typeof ablateWorkflow>>;

export async function ablate(runner: Runner, plans: readonly Plan[]): Promise<Ablation[]> {
  const ablations: Ablation[] = [];
  for (const plan of plans) ablations.push(await ablateWorkflow(runner, plan));
  return ablations;
}
