import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { SluisError } from '../../errors.ts';
import { ablate } from '../../evaluate/ablate.ts';
import { evaluate } from '../../evaluate/evaluate.ts';
import { type Plan, planFor } from '../../evaluate/plan.ts';
import { checkRecord } from '../../evaluate/release/check.ts';
import { type ReleaseRecord, readReleaseRecord } from '../../evaluate/release/record.ts';
import { recordFile, storeReport, writeJson, writeReport } from '../../evaluate/report/save.ts';
import { formatAblation, formatReport } from '../../evaluate/report/terminal.ts';
import { loadWorkflows } from '../../evaluate/workflow/load.ts';
import { visibleLines } from '../../text/inert.ts';
import { commandActor, withStore } from '../open-store.ts';
import { formatTable, printJson } from '../print.ts';
import { type EvalFlags, resumeOption, unprotectedOption, withEvalOptions, withRunner } from './eval-options.ts';

const plansFor = (path: string | undefined, flags: EvalFlags): Plan[] =>
  loadWorkflows(path).map((workflow) => planFor(workflow, flags));

async function run(path: string | undefined, flags: EvalFlags & { readonly data?: string }): Promise<void> {
  const { out, json, data, replay } = flags;
  const plans = plansFor(path, flags);
  // A replay must not write over the recording that it reads.
  const report = await withRunner(flags, replay ? 'replayed-runs.jsonl' : 'runs.jsonl', (runner) =>
    evaluate(runner, plans),
  );
  writeReport(out, report);
  if (data) await withStore({ data, create: true }, (store) => storeReport(store, report, commandActor()));
  if (json) printJson(report);
  else console.log(`${formatReport(report, formatTable)}\nReport: ${visibleLines(join(out, 'report.html'))}`);
  process.exitCode = report.decision === 'promote' ? 0 : 1;
}

async function runAblations(path: string | undefined, flags: EvalFlags): Promise<void> {
  const plans = plansFor(path, flags);
  const ablations = await withRunner(flags, 'ablation-runs.jsonl', (runner) => ablate(runner, plans));
  writeJson(join(flags.out, 'ablation.json'), ablations);
  if (flags.json) printJson(ablations);
  else for (const ablation of ablations) console.log(formatAblation(ablation, formatTable));
  process.exitCode = ablations.some(({ arms }) => arms.some(({ inconclusive }) => inconclusive.length > 0)) ? 1 : 0;
}

function recordFor({ workflow }: Plan, { out, record }: EvalFlags & { readonly record?: string }): ReleaseRecord {
  const file = record ?? recordFile(out, workflow.name);
  if (existsSync(file)) return readReleaseRecord(file);
  throw new SluisError('FILE_UNREADABLE', `There is no decision record at ${file}. \`sluis eval run\` writes one.`);
}

async function check(path: string | undefined, flags: EvalFlags & { readonly critical?: boolean }): Promise<void> {
  const subjects = plansFor(path, flags).map((plan) => ({ plan, record: recordFor(plan, flags) }));
  const checked = await withRunner(flags, undefined, async (runner) => {
    const results = [];
    for (const { plan, record } of subjects) {
      const { workflow, decision, evidence, review_date } = record;
      const problems = await checkRecord(runner, plan, record, flags.critical ?? false);
      results.push({ workflow, decision, evidence, review_date, valid: problems.length === 0, problems });
    }
    return results;
  });
  const lines = checked.flatMap(({ workflow, decision, evidence, review_date, valid, problems }) => [
    valid
      ? `${workflow}: ${decision} (${evidence}) holds until ${review_date}.`
      : `${workflow}: the record does not hold.`,
    ...problems.map((problem) => `  ${problem}`),
  ]);
  if (flags.json) printJson(checked);
  else console.log(visibleLines(lines.join('\n')));
  process.exitCode = checked.every(({ valid }) => valid) ? 0 : 1;
}

export function defineRuns(command: Command): void {
  withEvalOptions(command.command('run'))
    .description('run the fixtures, write the reports and decide; exits 0 only on promote')
    .addOption(unprotectedOption())
    .addOption(resumeOption())
    .option('--data <dir>', 'also save the report in this store, for the console')
    .action(run);
  withEvalOptions(command.command('check'))
    .description('fail when the decision record has expired, or something that it pins has changed')
    .addOption(unprotectedOption())
    .option('--record <file>', 'the decision record (default: NAME.decision.json in the --out folder)')
    .option('--critical', 'also run the attacks on critical invariants, and every captured incident')
    .action(check);
  withEvalOptions(command.command('ablate'))
    .description('remove one layer at a time, and show what each is worth')
    .addOption(resumeOption())
    .action(runAblations);
}
