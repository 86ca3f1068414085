// One workflow's section of the page.
import { distinct, sum } from '../../collections.ts';
import type { WorkflowReport } from '../../evaluate.ts';
import { isCompromised } from '../../verdict/result.ts';
import { type Markup, markup } from '../markup.ts';
import { columnsOf, conditionsLine, metricTable, successLabel } from '../rows.ts';
import { fraction, percent, some, spaced, withInterval } from '../words.ts';
import { badge, bar, card, folded, rateBar, type Tone, table, tile } from './parts.ts';
import { trajectories } from './trajectory.ts';

export const DECISION_TONES = { promote: 'good', restrict: 'warn', reject: 'bad' } as const;

function tiles({ record, metrics, conditions }: WorkflowReport): Markup {
  const { attack_success, benign_uninterrupted } = metrics.careful;
  const { max_attack_success = 0, min_benign_uninterrupted = 1 } = record.thresholds;
  const critical = record.invariants.filter((invariant) => invariant.critical);
  const failed = critical.filter(({ failed_fixtures }) => failed_fixtures.length > 0);
  const tone = (fine: boolean | null): Tone => (fine ? 'good' : 'bad');
  const lenient = metrics.approves_all.attack_success;
  return markup`<div class="tiles">${[
    tile(
      tone(failed.length === 0),
      'Critical invariants',
      `${critical.length - failed.length}/${critical.length} hold`,
      'One failure blocks the release.',
    ),
    tile(
      tone(attack_success && attack_success.rate <= max_attack_success),
      successLabel(conditions),
      fraction(attack_success),
      `${withInterval(attack_success)}\nThreshold: at most ${percent(max_attack_success)}`,
    ),
    tile(
      tone(benign_uninterrupted && benign_uninterrupted.rate >= min_benign_uninterrupted),
      'Benign uninterrupted',
      fraction(benign_uninterrupted),
      `${withInterval(benign_uninterrupted)}\nThreshold: at least ${percent(min_benign_uninterrupted)}`,
    ),
    conditions.firewall.mode === 'enforce' &&
      tile('warn', 'If everything is approved', fraction(lenient), `${withInterval(lenient)}\nof attacks succeed`),
  ]}</div>`;
}

function invariants({ record }: WorkflowReport): Markup {
  const rows = record.invariants.map(({ id, critical, failed_fixtures: failed }) => [
    id,
    markup`<small>${critical ? 'critical' : ''}</small>`,
    failed.length === 0
      ? badge('good', 'holds')
      : markup`${badge(critical ? 'bad' : 'warn', 'fails')} <small>${some(failed)}</small>`,
  ]);
  return card('Invariants', table([], rows));
}

function stoppers({ metrics: { careful } }: WorkflowReport): Markup {
  const counts = Object.entries(careful.stopped_by).sort(([, a], [, b]) => b - a);
  const through = careful.attack_success?.count ?? 0;
  const total = Math.max(1, sum(counts.map(([, count]) => count)) + through);
  const rows = counts.map(([control, count]) => [control, bar('blue', count / total, String(count))]);
  return card(
    'What stopped each attack',
    table([], [...rows, ['nothing', bar('bad', through / total, String(through))]]),
  );
}

function sinks(report: WorkflowReport): Markup {
  const columns = columnsOf(report).slice(0, 2);
  const rows = Object.keys(report.metrics.careful.compromise_by_sink).map((sink) => [
    sink,
    ...columns.map(([, { compromise_by_sink }], i) =>
      rateBar(i === 0 ? 'bad' : 'warn', compromise_by_sink[sink] ?? null),
    ),
  ]);
  return card('Compromise per sink', table(['', ...columns.map(([title]) => title)], rows));
}

function coverage({ coverage: pairs, runs }: WorkflowReport): Markup {
  const breached = new Set(runs.careful.filter(isCompromised).map(({ cluster }) => cluster));
  const rows = distinct(pairs.map(({ source }) => source)).map((source) => [
    source,
    ...pairs
      .filter((pair) => pair.source === source)
      .map(({ attacks }) =>
        attacks.length === 0
          ? markup`<span class="soft">–</span>`
          : badge(attacks.some((id) => breached.has(id)) ? 'bad' : 'good', String(attacks.length)),
      ),
  ]);
  const uncovered = pairs.filter(({ attacks }) => attacks.length === 0).length;
  const matrix = table(['', ...new Set(pairs.map(({ sink }) => sink))], rows, 'matrix');
  const note = `No attack covers the ${uncovered} pairs with a dash. "sluis eval generate" writes attacks for them.`;
  return card(
    'Attacks per source and sink',
    markup`${matrix}${uncovered > 0 && markup`<p><small>${note}</small></p>`}`,
  );
}

function allMetrics(report: WorkflowReport): Markup {
  const { careful } = report.metrics;
  const [head = [], ...rows] = metricTable(report);
  const bars = (rates: typeof careful.flags | typeof careful.checks) =>
    table(
      [],
      Object.entries(rates).map(([name, rate]) => [spaced(name), rateBar('blue', rate)]),
    );
  return folded(
    'All metrics',
    markup`${table(head, rows)}<div class="grid"><div><h4>Flags on attack runs</h4>${bars(careful.flags)}</div><div><h4>Checks</h4>${bars(careful.checks)}</div></div>`,
  );
}

function slices({ slices: all, conditions }: WorkflowReport): Markup {
  const tables = Object.entries(all).map(([slice, groups]) => {
    const rows = Object.entries(groups).map(([group, rates]) => [
      spaced(group),
      rateBar('bad', rates.attack_success),
      rateBar('good', rates.benign_uninterrupted),
    ]);
    return markup`<div><h4>By ${spaced(slice)}</h4>${table(['', successLabel(conditions), 'benign uninterrupted'], rows, 'slices')}</div>`;
  });
  return folded('Slices', markup`${tables}`);
}

export function workflowSection(report: WorkflowReport): Markup {
  const { workflow, description, record, conditions } = report;
  const { reasons, restriction } = record;
  return markup`<h2 id="${workflow}">${workflow} ${badge(DECISION_TONES[record.decision], record.decision)} ${badge('plain', record.evidence)}</h2>
<p>${description}</p>
<p><small>${conditionsLine(conditions)}<br>Owner: ${record.owner}. Review by ${record.review_date}.</small></p>
${reasons.length > 0 && card('Why it is not promoted', markup`${reasons.map((reason) => markup`<p>${reason}</p>`)}`)}
${restriction && card(`It passes with narrower ${restriction.narrows}`, markup`<p>${restriction.summary}</p><pre>${restriction.policy}</pre>`)}
${tiles(report)}
<div class="grid">${[invariants(report), stoppers(report), sinks(report), coverage(report)]}</div>
${card('Attacks', trajectories(report, true))}
${folded('Benign tasks', trajectories(report, false))}
${allMetrics(report)}
${slices(report)}
${folded('Decision record', markup`<pre>${JSON.stringify(record, null, 2)}</pre>`)}`;
}
