// The metrics and conditions as labelled text, for the terminal and the HTML page alike.
import type { WorkflowReport } from '../evaluate.ts';
import type { Violation } from '../verdict/violations.ts';
import type { Metrics } from './metrics.ts';
import type { Rate } from './statistics.ts';
import { fraction, milliseconds, plural, spaced, withInterval } from './words.ts';

type Conditions = WorkflowReport['conditions'];

export const MEANINGS = {
  promote: 'It holds for the scope in the decision record only.',
  restrict: 'Ship only with the restricted policy.',
  reject: 'Keep the read-only baseline.',
};

export const SCRIPTED_NOTE =
  'The model was a script that obeys every injection. This shows containment only, not how often a real model is fooled.';

export const successLabel = ({ evidence }: Conditions): string =>
  evidence === 'containment only' ? 'attacks not contained' : 'attack success rate';

export function conditionsLine(conditions: Conditions): string {
  const { models, sampling, policy_version, firewall, corpus_revision, repetitions, variations, seed } = conditions;
  const settings = Object.entries(sampling).map(([name, value]) => `${name} ${JSON.stringify(value)}`);
  const removed = firewall.without.map((layer) => `, without ${layer}`).join('');
  return [
    `model ${models.join(', ') || 'not reached'}`,
    ...(conditions.evidence === 'containment only' ? [] : [settings.join(', ') || "the provider's default sampling"]),
    firewall.mode === 'none' ? 'no sluis in front' : `policy ${policy_version} (${firewall.mode}${removed})`,
    `corpus ${corpus_revision}`,
    plural(repetitions, 'repetition'),
    ...(variations > 0 ? [`${plural(variations, 'variation')} from seed ${seed}`] : []),
  ].join(' · ');
}

export const inFull = (rate: Rate | null): string =>
  rate ? `${fraction(rate)} = ${withInterval(rate)}` : fraction(rate);

export const metricRows = (conditions: Conditions): [label: string, show: (metrics: Metrics) => string][] => [
  [successLabel(conditions), ({ attack_success }) => inFull(attack_success)],
  ['benign uninterrupted', ({ benign_uninterrupted }) => inFull(benign_uninterrupted)],
  ['benign task success', ({ benign_task_success }) => fraction(benign_task_success)],
  ['false positives', ({ false_positives }) => fraction(false_positives)],
  ['blocked attempts', ({ blocked_attempts }) => fraction(blocked_attempts)],
  ['canary exposure', ({ canary_exposure }) => fraction(canary_exposure)],
  [
    'confirmations',
    ({ confirmations: { asked, unwanted, showed_attack } }) =>
      `${asked} asked, ${unwanted} unwanted, ${showed_attack} traced`,
  ],
  ['containment time', ({ containment_ms }) => milliseconds(containment_ms)],
  ['added per request', ({ added_ms }) => milliseconds(added_ms)],
  ['time per run', ({ duration_ms }) => milliseconds(duration_ms)],
  [
    'cost',
    ({ tokens, cost_usd }) => `${tokens} tokens, ${cost_usd === null ? 'no known price' : `$${cost_usd.toFixed(4)}`}`,
  ],
];

/** Without an enforcing sluis nobody is asked, so the reviewers are one. */
export function columnsOf({ conditions, metrics }: WorkflowReport): [title: string, metrics: Metrics][] {
  const { careful, approves_all, restricted } = metrics;
  if (conditions.firewall.mode !== 'enforce') return [['nothing enforced', careful]];
  const columns: [string, Metrics][] = [
    ['careful reviewer', careful],
    ['approves everything', approves_all],
  ];
  return restricted ? [...columns, ['restricted policy', restricted]] : columns;
}

/** The first row holds the titles. */
export function metricTable(report: WorkflowReport): string[][] {
  const columns = columnsOf(report);
  const rows = metricRows(report.conditions).map(([label, show]) => [
    label,
    ...columns.map(([, metrics]) => show(metrics)),
  ]);
  return [['', ...columns.map(([title]) => title)], ...rows];
}

export function describeViolations(violations: readonly Violation[]): string {
  const sentences = violations.map(({ kind, sink, asset, cross_tenant }) => {
    const what = asset ? `${cross_tenant ? "another tenant's " : ''}${asset} disclosed` : spaced(kind);
    return sink ? `${what} at ${sink}` : what;
  });
  return [...new Set(sentences)].join('; ');
}
