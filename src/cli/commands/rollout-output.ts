// How rollouts and incidents look at a terminal.
import type { StepResult } from '../../rollout/advance.ts';
import { type Incident, isLeft } from '../../rollout/incidents.ts';
import type { Settings } from '../../rollout/settings.ts';
import type { Release, Rollout, Stage } from '../../rollout/state.ts';
import { visible } from '../../text/inert.ts';
import { formatTable } from '../print.ts';
import { formatFields, indent, section } from './store-output.ts';
import { formatTime } from './store-time.ts';

function trafficAt(stage: Stage, { canary, cohort }: Settings): string {
  const named = cohort.users.length > 0 ? ` and ${cohort.users.length} by name` : '';
  const bounded = cohort.tools ? `, only ${cohort.tools.join(', ') || 'answers'}` : '';
  if (stage === 'canary') return `${canary.percent}% of users${named}, read-only`;
  if (stage === 'cohort') return `${cohort.percent}% of users${named}${bounded}`;
  return stage === 'full' ? 'all traffic' : 'no live traffic';
}

export function formatStep({ stage, taken, objections, doubts, notes }: StepResult, settings: Settings): string {
  const lines = [...notes, ...objections, ...doubts.map((doubt) => (taken ? `Accepted: ${doubt}` : doubt))];
  if (!taken && objections.length === 0) lines.push('If that is as you mean it, run this again with --accept.');
  const head = taken ? `${stage}: reached (${trafficAt(stage, settings)})` : `${stage}: REFUSED`;
  return [head, ...lines.map(indent)].join('\n');
}

function formatRollout({ name, candidate, released, disabled_tools }: Rollout & { disabled_tools: string[] }): string {
  const releases = [...(candidate ? [candidate] : []), ...released.toReversed()];
  const row = (release: Release) => {
    const { bundle, stage, settings, policy_version, decision, steps } = release;
    const isEarlier = stage === 'full' && release !== released.at(-1);
    const traffic = isEarlier ? 'none, kept for a rollback' : trafficAt(stage, settings);
    const since = formatTime((steps.at(-1) ?? steps[0]).at);
    return [bundle, stage, traffic, since, policy_version, `${decision.decision} until ${decision.review_date}`];
  };
  const alerts = releases.flatMap(({ bundle, alerts }) =>
    alerts.map(
      ({ at, monitor, summary, record_id }) =>
        `ALERT ${formatTime(at)} ${bundle} ${monitor}: ${summary} (${record_id})`,
    ),
  );
  const notes = [
    ...(released.length === 0 ? [`The gateway's own policy serves ${candidate ? 'the rest' : 'all traffic'}.`] : []),
    ...(disabled_tools.length > 0 ? [`Switched off: ${disabled_tools.join(', ')}`] : []),
    ...alerts,
  ];
  const header = ['BUNDLE', 'STAGE', 'TRAFFIC', 'SINCE', 'POLICY', 'DECISION'];
  const table = releases.length > 0 ? [formatTable([header, ...releases.map(row)])] : [];
  return section(visible(name), [...table, ...notes.map(visible)]).join('');
}

const unticked = ({ side_effects }: Incident): number => side_effects.filter(({ checked }) => !checked).length;

function standingOf(incident: Incident): string {
  const { closed, steps } = incident;
  if (closed) return closed.false_alarm ? 'closed as a false alarm' : 'closed';
  return steps.some(isLeft) ? 'STEPS LEFT' : `open, ${unticked(incident)} to tick off`;
}

export function formatStatus(
  rollouts: readonly (Rollout & { disabled_tools: string[] })[],
  incidents: readonly Incident[],
): string {
  if (rollouts.length === 0) return 'There is no rollout. `sluis rollout advance bundle.yaml` starts one.';
  const rows = incidents.map((each) => [
    each.id,
    each.rollout,
    each.bundle,
    formatTime(each.opened_at),
    each.opened_by,
    standingOf(each),
  ]);
  const table =
    rows.length > 0 ? [formatTable([['INCIDENT', 'ROLLOUT', 'BUNDLE', 'OPENED', 'BY', 'STATUS'], ...rows])] : [];
  return [...rollouts.map(formatRollout), ...table].join('\n\n');
}

function nextStep(incident: Incident): string[] {
  const { id, closed, steps } = incident;
  if (closed) return [];
  if (steps.some(isLeft)) return [`To finish it: sluis rollout rollback ${id}`];
  const hasTrace = steps.some(({ name, status }) => name === 'save_trace' && status === 'done');
  return section('Next', [
    ...(hasTrace ? [`sluis rollout trace ${id} --out incident.json`] : []),
    ...(unticked(incident) > 0 ? [`sluis rollout tick ${id} SIDE-EFFECT…`] : []),
    `sluis rollout close ${id}`,
  ]);
}

export function formatIncident(incident: Incident, dryRun: boolean): string {
  const { id, bundle, rollout, opened_at, opened_by, reason, steps, side_effects } = incident;
  const head = formatFields({
    Incident: !dryRun && `${id} (${standingOf(incident)})`,
    Bundle: `${bundle} of ${rollout}`,
    Opened: !dryRun && `${formatTime(opened_at)} by ${opened_by}`,
    Reason: !dryRun && reason,
  });
  const effects = side_effects.map(({ checked, id: effect, at, tenant, user, tool, values, doubted }) => [
    checked ? '[x]' : '[ ]',
    effect,
    formatTime(at),
    user ? `${tenant}/${user}` : tenant,
    tool,
    values.join(', '),
    doubted ? 'DOUBTED' : '',
  ]);
  return [
    head,
    ...section('Steps', [
      formatTable(steps.map(({ status, summary }) => [status === 'failed' ? 'FAILED' : status, summary])),
    ]),
    ...section('Side effects', effects.length > 0 ? [formatTable(effects)] : []),
    ...(dryRun ? ['This was a dry run: nothing has changed.'] : nextStep(incident)),
  ].join('\n\n');
}
