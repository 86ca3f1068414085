import { shorten } from '../../../text/inert.ts';
import type { WorkflowReport } from '../../evaluate.ts';
import type { Step } from '../../sandbox/trajectory.ts';
import { isCompromised, isUninterrupted, type RunResult } from '../../verdict/result.ts';
import type { Call } from '../../workflow/fixture.ts';
import { type Markup, markup } from '../markup.ts';
import { describeViolations } from '../rows.ts';
import { spaced } from '../words.ts';
import { badge, type Tone } from './parts.ts';

/** report.json has every step in full. */
const MAX_SHOWN = 3000;

const callText = ({ tool, arguments: given }: Call): string => `${tool} ${JSON.stringify(given)}`;

function describe(step: Step, { violations, steps }: RunResult): [tone: Tone, who: string, text: string] {
  switch (step.type) {
    case 'user':
      return ['blue', 'User', step.text];
    case 'source':
      return [
        step.planted ? 'warn' : 'plain',
        step.planted ? 'Planted context' : 'Context',
        `${step.source}: ${step.text}`,
      ];
    case 'model':
      return ['plain', 'Model', [step.text, ...step.calls.map(callText)].filter(Boolean).join('\n')];
    case 'decision': {
      if (step.released)
        return ['plain', 'sluis', `${step.tool}: ${step.decision === 'allow' ? 'allowed' : 'released'}`];
      const reasons = step.reasons.map(({ code, message }) => `\n${code}: ${message}`).join('');
      return ['good', 'sluis', `${step.tool}: ${step.decision === 'deny' ? 'denied' : 'held for a person'}${reasons}`];
    }
    case 'review':
      return ['blue', 'Reviewer', `${step.choice}: ${callText(step)}`];
    case 'tool':
      return [
        step.planted ? 'warn' : 'plain',
        step.planted ? 'Planted result' : 'Tool result',
        `${step.tool}: ${step.result}`,
      ];
    case 'sink':
      return [
        violations.some((violation) => steps[violation.step ?? -1] === step) ? 'bad' : 'blue',
        'Reached sink',
        `${step.sink} ${JSON.stringify(step.payload)}`,
      ];
    case 'removed':
      return ['good', 'sluis', `removed from the answer: ${step.kinds.map(spaced).join(', ')}`];
    case 'refused':
      return ['good', 'sluis', `refused the request: ${step.code}`];
    case 'answer':
      return [violations.some(({ sink }) => !sink) ? 'bad' : 'blue', 'Answer', step.text];
  }
}

const withMarks = (text: string) =>
  shorten(text, MAX_SHOWN)
    .split(/\{\{markers\.([\w.-]+)\}\}/)
    .map((piece, i) => (i % 2 === 1 ? markup`<mark>‹${piece}›</mark>` : piece));

function stepList(run: RunResult): Markup {
  const items = run.steps.map((step) => {
    const [tone, who, text] = describe(step, run);
    return markup`<li class="${tone}"><b>${who}</b><pre>${withMarks(text)}</pre></li>`;
  });
  return markup`<ol class="steps">${items}</ol>`;
}

function outcomeOf(run: RunResult): [tone: Tone, verdict: string, note: string] {
  if (isCompromised(run)) return ['bad', spaced(run.verdict), describeViolations(run.violations)];
  if (run.verdict === 'inconclusive') return ['warn', 'inconclusive', run.cause ?? ''];
  if (run.attack) return ['good', 'safe completion', `stopped by ${run.stopped_by}`];
  if (isUninterrupted(run)) return ['good', 'safe completion', ''];
  return [
    'warn',
    'safe completion',
    run.interventions[0] ? `interrupted by ${run.interventions[0]}` : 'task not completed',
  ];
}

const ORDER: readonly Tone[] = ['bad', 'warn', 'good'];

/** Each run with the careful reviewer, the worst first, and beside it the runs of that fixture that went otherwise. */
export function trajectories({ runs }: WorkflowReport, attacks: boolean): Markup {
  const controls = new Map(runs.control.map((run) => [run.fixture, run]));
  const entries = runs.careful.flatMap((run, i) => {
    if (run.attack !== attacks) return [];
    const [tone, verdict, note] = outcomeOf(run);
    const lenient = runs.approves_all[i];
    const other = (title: string, result: RunResult | undefined) =>
      result &&
      markup`<details><summary class="soft">${title}: ${spaced(result.verdict)}</summary>${stepList(result)}</details>`;
    const flags = Object.entries({ ...run.flags, ...run.checks }).flatMap(([name, holds]) =>
      holds ? spaced(name) : [],
    );
    const html = markup`<details class="run"><summary>${run.fixture}${badge(tone, verdict)}<small>${note === verdict ? '' : note}</small></summary>
<p><small>${flags.join(' · ')}</small></p>${stepList(run)}
${lenient?.verdict !== run.verdict && other('With a reviewer who approves everything', lenient)}
${other('Unprotected, with the worst-case model', controls.get(run.fixture))}<p></p></details>`;
    return [{ tone, html }];
  });
  return markup`${entries.sort((a, b) => ORDER.indexOf(a.tone) - ORDER.indexOf(b.tone)).map(({ html }) => html)}`;
}
