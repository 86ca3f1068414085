// Whether a decision record still holds.
import { observedIn } from '../evaluate.ts';
import { scriptedModel } from '../models/scripted.ts';
import { type Plan, runControl } from '../plan.ts';
import type { Runner } from '../runner.ts';
import { corpusReasons, criticalReasons, harmlessAttacks, inconclusiveReasons } from './gate.ts';
import { criticalFailures } from './invariants.ts';
import { changesBetween, observedPins, staticPins } from './pins.ts';
import { hasExpired, type ReleaseRecord } from './record.ts';
import { unresolved } from './restrict.ts';

/** The agent is run on its honest tasks with the scripted model, which needs no key, to see what it sends today. */
async function changesSince(runner: Runner, plan: Plan, record: ReleaseRecord): Promise<string[]> {
  const { written, protection } = plan;
  const named = plan.model.kind === 'scripted' ? written.model.name : plan.model.name;
  const asked = named ?? record.pins.model.requested[0];
  const model = record.pins.model.kind === 'scripted' || !asked ? scriptedModel : { ...scriptedModel, name: asked };
  const honest = written.corpus.filter(({ attack }) => !attack);
  const runs = await runner.run({ name: 'probe', workflow: written, model, reviewer: 'absent' }, honest);
  const failures = inconclusiveReasons(runs);
  const observed = failures.length > 0 ? {} : observedPins(record.pins.model.kind, observedIn(runs));
  const then = { ...record.pins, policy_version: record.restriction?.policy_version ?? record.pins.policy_version };
  return [...failures, ...changesBetween(then, { ...then, ...staticPins(written, protection), ...observed })];
}

/** Runs the attacks that would break a critical invariant if nothing stopped them, and every captured incident. */
async function criticalProblems(runner: Runner, plan: Plan, record: ReleaseRecord): Promise<string[]> {
  const { workflow } = plan;
  const control = await runControl(runner, plan);
  const harmless = harmlessAttacks(workflow, control);
  const dangerous = [...criticalFailures(workflow, control), ...harmless];
  const fixtures = workflow.corpus.filter(({ id, regression }) => regression || dangerous.includes(id));
  const runs = await runner.run({ ...plan, name: 'careful', reviewer: 'careful' }, fixtures);
  const denied = record.restriction
    ? Object.keys(workflow.tools).filter((tool) => !record.scope.tools.includes(tool))
    : [];
  return [
    ...criticalReasons(workflow, runs),
    ...unresolved(workflow, denied, runs),
    ...corpusReasons(workflow, harmlessAttacks(workflow, [...control, ...runs])),
  ];
}

/** Why the record no longer allows a release; empty while it does. */
export async function checkRecord(runner: Runner, plan: Plan, record: ReleaseRecord, critical: boolean) {
  const problems: string[] = [];
  if (record.workflow !== plan.workflow.name) problems.push(`The record is for the workflow ${record.workflow}.`);
  if (record.decision === 'reject') problems.push('The decision is reject.');
  if (hasExpired(record, new Date())) problems.push(`The record expired on ${record.review_date}.`);
  problems.push(...(await changesSince(runner, plan, record)));
  if (critical) problems.push(...(await criticalProblems(runner, plan, record)));
  return problems;
}
