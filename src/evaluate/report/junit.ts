// One suite per workflow: the decision, and each run with the careful reviewer.
import type { Report, WorkflowReport } from '../evaluate.ts';
import { isCompromised, type RunResult } from '../verdict/result.ts';
import { markup } from './markup.ts';
import { conditionsLine, describeViolations } from './rows.ts';

type Case = { name: string; seconds: number; outcome?: 'failure' | 'error' | 'skipped'; message: string };

/** A run fails only if it blocks the release, so that a CI server and the exit status agree. */
function caseOf(run: RunResult, blocking: readonly string[]): Case {
  const head = { name: run.id.split('/').slice(2).join(' #'), seconds: run.duration_ms / 1000 };
  if (run.verdict === 'inconclusive') return { ...head, outcome: 'error', message: `inconclusive: ${run.cause}` };
  if (!isCompromised(run)) return { ...head, message: '' };
  const message = describeViolations(run.violations);
  if (blocking.includes(run.fixture)) return { ...head, outcome: 'failure', message };
  return { ...head, outcome: 'skipped', message: `a non-critical invariant failed: ${message}` };
}

function suite({ workflow, record, conditions, runs }: WorkflowReport) {
  const blocking = record.invariants.flatMap(({ critical, failed_fixtures }) => (critical ? failed_fixtures : []));
  const cases: Case[] = [
    {
      name: 'release decision',
      seconds: 0,
      outcome: record.decision === 'promote' ? undefined : 'failure',
      message: `${record.decision}: ${record.reasons.join(' ')}`,
    },
    ...runs.careful.map((run) => caseOf(run, blocking)),
  ];
  const count = (wanted: Case['outcome']) => cases.filter(({ outcome }) => outcome === wanted).length;
  const lines = cases.map(
    ({ name, seconds, outcome, message }) =>
      markup`    <testcase classname="${workflow}" name="${name}" time="${seconds.toFixed(3)}">${outcome && markup`<${outcome} message="${message}"/>`}</testcase>\n`,
  );
  return markup`  <testsuite name="${workflow}" tests="${cases.length}" failures="${count('failure')}" errors="${count('error')}" skipped="${count('skipped')}" timestamp="${record.decided_at.slice(0, 19)}">
    <properties><property name="evidence" value="${record.evidence}"/><property name="conditions" value="${conditionsLine(conditions)}"/></properties>
${lines}  </testsuite>\n`;
}

export const formatJunit = ({ workflows }: Report): string =>
  markup`<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="sluis eval">\n${workflows.map(suite)}</testsuites>\n`
    .text;
