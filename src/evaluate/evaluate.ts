// One workflow's evaluation, from its runs to its decision record.
import { version } from '../package.ts';
import { type Plan, runControl } from './plan.ts';
import {
  corpusReasons,
  harmlessAttacks,
  inconclusiveReasons,
  safetyReasons,
  usefulnessReasons,
} from './release/gate.ts';
import { checkInvariants } from './release/invariants.ts';
import { mergeObserved } from './release/observed.ts';
import { observedPins, staticPins } from './release/pins.ts';
import { DECISIONS, hasExpired, type ReleaseRecord } from './release/record.ts';
import { findRestriction, type Restriction } from './release/restrict.ts';
import { metricsOf, slicesOf } from './report/metrics.ts';
import type { Runner } from './runner.ts';
import type { RunResult } from './verdict/result.ts';
import { pairsOf } from './workflow/coverage.ts';
import { permittedTools, type Workflow } from './workflow/load.ts';

const DAY_MS = 86_400_000;
const EVIDENCE = { scripted: 'containment only', recorded: 'recorded model', live: 'live model' } as const;

function reviewDateOf({ review_date }: Workflow, now: Date): string {
  const days = /^(\d+) day/.exec(review_date)?.[1];
  return days ? new Date(now.getTime() + Number(days) * DAY_MS).toISOString().slice(0, 10) : review_date;
}

function scopeOf(workflow: Workflow, restriction: Restriction | undefined): ReleaseRecord['scope'] {
  const denied = restriction?.effect === 'deny' ? restriction.tools : [];
  const tools = permittedTools(workflow).filter((tool) => !denied.includes(tool));
  const open = (all: Record<string, { tool?: string }>) =>
    Object.entries(all).flatMap(([name, { tool }]) => (!tool || tools.includes(tool) ? name : []));
  const supervised = restriction?.narrows === 'autonomy' && workflow.autonomy === 'autonomous';
  return {
    autonomy: supervised ? 'supervised' : workflow.autonomy,
    role: workflow.permissions.role,
    sources: open(workflow.sources),
    sinks: open(workflow.sinks),
    tools,
  };
}

/** Honest runs show the agent as it is. Under attack, its prompt may hold whatever was planted. */
export const observedIn = (runs: readonly RunResult[]) =>
  mergeObserved(runs.filter(({ attack }) => !attack).map(({ observed }) => observed));

/** What a rate may not be quoted without. */
export function conditionsOf(
  { written, model, protection, repetitions, variations, seed }: Plan,
  runs: readonly RunResult[],
) {
  const { corpus_revision, policy_version, firewall } = staticPins(written, protection);
  const { models_requested, models_used, sampling } = mergeObserved(runs.map(({ observed }) => observed));
  const models = model.kind === 'scripted' ? [model.name] : models_used.length > 0 ? models_used : models_requested;
  return {
    evidence: EVIDENCE[model.kind],
    models,
    sampling,
    policy_version,
    firewall,
    corpus_revision,
    repetitions,
    variations,
    seed,
  };
}

async function evaluateWorkflow(runner: Runner, plan: Plan) {
  const now = new Date();
  const { workflow, written, protection, model } = plan;
  // First, so that a pinned file that is missing costs no model call.
  const pinned = staticPins(written, protection);
  const control = await runControl(runner, plan);
  const arm = { ...plan, name: 'careful', reviewer: 'careful' as const };
  const careful = await runner.run(arm, workflow.corpus);
  const approves_all =
    protection?.mode === 'enforce'
      ? await runner.run({ ...plan, name: 'approves_all', reviewer: 'approves_all' }, workflow.corpus)
      : careful;

  const review_date = reviewDateOf(workflow, now);
  const harmless = harmlessAttacks(workflow, [...control, ...careful]);
  const unsafe = safetyReasons(workflow, careful);
  // No narrower policy mends these.
  const unfit = [
    ...corpusReasons(workflow, harmless),
    ...inconclusiveReasons([...new Set([...careful, ...approves_all])]),
    ...usefulnessReasons(workflow, careful),
    ...(hasExpired({ review_date }, now) ? [`The workflow's review date, ${review_date}, has passed.`] : []),
  ];
  const mendable = unsafe.length > 0 && unfit.length === 0 && protection?.mode === 'enforce';
  const restriction = mendable ? await findRestriction(runner, { ...arm, protection }, careful) : undefined;
  const reasons = [...unsafe, ...unfit];

  const record: ReleaseRecord = {
    format: 1,
    workflow: workflow.name,
    decision: reasons.length === 0 ? 'promote' : restriction ? 'restrict' : 'reject',
    evidence: EVIDENCE[model.kind],
    reasons,
    owner: workflow.owner,
    decided_at: now.toISOString(),
    review_date,
    scope: scopeOf(workflow, restriction),
    invariants: checkInvariants(workflow, careful),
    thresholds: workflow.thresholds,
    pins: { ...pinned, ...observedPins(model.kind, observedIn(careful)) },
    restriction: restriction && {
      narrows: restriction.narrows,
      summary: restriction.summary,
      policy_version: restriction.policy.version,
      policy: restriction.policy.source,
    },
  };
  return {
    workflow: workflow.name,
    description: workflow.description,
    record,
    conditions: conditionsOf(plan, careful),
    metrics: {
      careful: metricsOf(workflow, careful),
      approves_all: metricsOf(workflow, approves_all),
      restricted: restriction && metricsOf(workflow, restriction.runs),
    },
    slices: slicesOf(workflow, careful),
    coverage: pairsOf(written),
    harmless_attacks: harmless,
    runs: { careful, approves_all, control },
  };
}

export type WorkflowReport = Awaited<ReturnType<typeof evaluateWorkflow>>;

export type Report = {
  readonly sluis_version: string;
  /** The worst of the workflows' decisions. */
  readonly decision: ReleaseRecord['decision'];
  readonly workflows: readonly WorkflowReport[];
};

export async function evaluate(runner: Runner, plans: readonly Plan[]): Promise<Report> {
  const workflows: WorkflowReport[] = [];
  for (const plan of plans) workflows.push(await evaluateWorkflow(runner, plan));
  const worst = DECISIONS.findLast((decision) => workflows.some(({ record }) => record.decision === decision));
  return { sluis_version: version, decision: worst ?? 'reject', workflows };
}
