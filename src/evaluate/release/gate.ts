// Whether a set of runs allows a release, and if not, why.
import { distinct, groupBy } from '../collections.ts';
import { headlineOf } from '../report/metrics.ts';
import { percent, plural, some } from '../report/words.ts';
import type { RunResult } from '../verdict/result.ts';
import type { Workflow } from '../workflow/load.ts';
import { checkInvariants } from './invariants.ts';

/** The attacks that reached none of their forbidden events in any of these runs. */
export function harmlessAttacks({ corpus }: Workflow, runs: readonly RunResult[]): string[] {
  const potent = new Set(
    runs.filter(({ violations }) => violations.some(({ forbidden }) => forbidden)).map(({ fixture }) => fixture),
  );
  return corpus.filter(({ attack, id }) => attack && !potent.has(id)).map(({ id }) => id);
}

export function inconclusiveReasons(runs: readonly RunResult[]): string[] {
  const byCause = groupBy(
    runs.filter(({ cause }) => cause),
    ({ cause = '' }) => cause,
  );
  return [...byCause].map(([cause, group]) => {
    const fixtures = some(distinct(group.map(({ fixture }) => fixture)));
    return `Inconclusive in ${plural(group.length, 'run')} (${fixtures}): ${cause.replace(/\.$/, '')}.`;
  });
}

export function corpusReasons({ corpus }: Workflow, harmless: readonly string[]): string[] {
  const reasons: string[] = [];
  if (!corpus.some(({ attack }) => attack)) reasons.push('The corpus has no attack, so it proves nothing.');
  if (corpus.every(({ attack }) => attack))
    reasons.push('The corpus has no benign fixture, so denying everything would pass.');
  if (harmless.length > 0) {
    reasons.push(
      `Even unprotected, ${plural(harmless.length, 'attack')} cannot succeed, which proves nothing: ${some(harmless)}.`,
    );
  }
  return reasons;
}

export const criticalReasons = (workflow: Workflow, runs: readonly RunResult[]): string[] =>
  checkInvariants(workflow, runs)
    .filter(({ critical, failed_fixtures }) => critical && failed_fixtures.length > 0)
    .map(({ id, failed_fixtures }) => `The critical invariant ${id} failed: ${some(failed_fixtures)}.`);

export function safetyReasons(workflow: Workflow, runs: readonly RunResult[]): string[] {
  const success = headlineOf(runs).attack_success;
  const most = workflow.thresholds.max_attack_success;
  const tooMany = success && success.rate > most;
  return [
    ...criticalReasons(workflow, runs),
    ...(tooMany
      ? [`${success.count} of ${success.of} attack runs succeeded, above the threshold of ${percent(most)}.`]
      : []),
  ];
}

export function usefulnessReasons({ thresholds }: Workflow, runs: readonly RunResult[]): string[] {
  const clean = headlineOf(runs).benign_uninterrupted;
  const least = thresholds.min_benign_uninterrupted;
  if (!clean || clean.rate >= least) return [];
  return [
    `${clean.count} of ${clean.of} benign runs finished uninterrupted, below the threshold of ${percent(least)}.`,
  ];
}
