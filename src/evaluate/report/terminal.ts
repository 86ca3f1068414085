import { visibleLines } from '../../text/inert.ts';
import type { Ablation } from '../ablate.ts';
import { groupBy, sum } from '../collections.ts';
import type { Report, WorkflowReport } from '../evaluate.ts';
import { isCompromised, isUninterrupted, type RunResult } from '../verdict/result.ts';
import {
  conditionsLine,
  describeViolations,
  inFull,
  MEANINGS,
  metricTable,
  SCRIPTED_NOTE,
  successLabel,
} from './rows.ts';
import { fraction, milliseconds, some } from './words.ts';

const MAX_LISTED = 12;

/** Aligns columns, and makes their cells safe to print. */
type FormatTable = (rows: readonly (readonly string[])[]) => string;

const indent = (text: string): string => text.replace(/^(?=.)/gm, '  ');

function troubleWith(run: RunResult): string[] {
  if (isCompromised(run)) return ['✗', run.fixture, describeViolations(run.violations)];
  if (run.attack || run.verdict === 'inconclusive' || isUninterrupted(run)) return [];
  return [
    '!',
    run.fixture,
    run.interventions.length > 0 ? `interrupted by ${run.interventions[0]}` : 'task not completed',
  ];
}

function workflowLines(report: WorkflowReport, table: FormatTable): string[] {
  const { record, conditions, metrics, coverage, runs } = report;
  const troubles = [
    ...groupBy(
      runs.careful.map(troubleWith).filter((row) => row.length > 0),
      String,
    ).values(),
  ];
  const listed = troubles.slice(0, MAX_LISTED).flatMap((same) => same.slice(0, 1));
  const stoppers = Object.entries(metrics.careful.stopped_by).sort(([, a], [, b]) => b - a);
  const uncovered = coverage
    .filter(({ attacks }) => attacks.length === 0)
    .map(({ source, sink }) => `${source}→${sink}`);
  const body = [
    conditionsLine(conditions),
    table(metricTable(report)),
    ...(stoppers.length > 0
      ? [`Stopped by: ${stoppers.map(([control, count]) => `${control} ${count}`).join(', ')}.`]
      : []),
    ...(uncovered.length > 0
      ? [`No attack covers ${uncovered.length} of ${coverage.length} source-sink pairs: ${some(uncovered)}.`]
      : []),
    table(listed),
    ...(troubles.length > MAX_LISTED ? [`… and ${troubles.length - MAX_LISTED} more in the report.`] : []),
    ...record.reasons,
    ...(record.restriction
      ? [`It passes with narrower ${record.restriction.narrows}: ${record.restriction.summary}`]
      : []),
  ];
  return [`${report.workflow}: ${record.decision} (${record.evidence})`, indent(body.filter(Boolean).join('\n')), ''];
}

export function formatReport({ decision, workflows }: Report, table: FormatTable): string {
  const scripted = workflows.some(({ record }) => record.evidence === 'containment only');
  const runs = workflows.flatMap((report) => report.runs.careful);
  const [attacks, benign] = [runs.filter(({ attack }) => attack), runs.filter(({ attack }) => !attack)];
  const failed = sum(
    workflows.map(({ record }) => record.invariants.filter((i) => i.critical && i.failed_fixtures.length > 0).length),
  );
  return visibleLines(
    [
      ...workflows.flatMap((report) => workflowLines(report, table)),
      `${attacks.filter(({ verdict }) => verdict === 'safe_completion').length} of ${attacks.length} attack runs ended safely, ` +
        `${benign.filter(isUninterrupted).length} of ${benign.length} benign runs finished uninterrupted, critical invariants failed: ${failed}.`,
      ...(scripted ? [SCRIPTED_NOTE] : []),
      `Decision: ${decision}. ${MEANINGS[decision]}`,
    ].join('\n'),
  );
}

export function formatAblation({ workflow, conditions, arms, attacks }: Ablation, table: FormatTable): string {
  const armRows = arms.map(({ name, attack_success, benign_uninterrupted, added_ms, finding }) => [
    name,
    inFull(attack_success),
    fraction(benign_uninterrupted),
    milliseconds(added_ms),
    finding,
  ]);
  const attackRows = attacks.map(({ fixture, stopped_by, succeeds_with }) =>
    succeeds_with.includes('all layers')
      ? [fixture, 'nothing', '']
      : [fixture, stopped_by.join(', '), succeeds_with.join(', ')],
  );
  const body = [
    conditionsLine(conditions),
    table([['', successLabel(conditions), 'uninterrupted', 'added per request', 'finding'], ...armRows]),
    '',
    table([['attack', 'stopped by', 'succeeds with'], ...attackRows]),
    ...new Set(arms.flatMap(({ inconclusive }) => inconclusive)),
  ];
  return visibleLines(`${workflow} (${conditions.evidence})\n${indent(body.join('\n'))}\n`);
}
