// One self-contained page. It quotes attackers, so it has no script and may load nothing.
import type { Report } from '../../evaluate.ts';
import { Markup, markup } from '../markup.ts';
import { MEANINGS, SCRIPTED_NOTE, successLabel } from '../rows.ts';
import { badge, card, rateBar, table } from './parts.ts';
import { STYLE } from './style.ts';
import { DECISION_TONES, workflowSection } from './workflow.ts';

function overview({ workflows }: Report): Markup | undefined {
  const [first, second] = workflows;
  if (!first || !second) return undefined;
  const rows = workflows.map(({ workflow, record, metrics }) => [
    markup`<a href="#${workflow}">${workflow}</a>`,
    badge(DECISION_TONES[record.decision], record.decision),
    rateBar('bad', metrics.careful.attack_success),
    rateBar('good', metrics.careful.benign_uninterrupted),
  ]);
  return card('Workflows', table(['', 'decision', successLabel(first.conditions), 'benign uninterrupted'], rows));
}

export function formatHtml(report: Report): string {
  const { decision, workflows, sluis_version } = report;
  const scripted = workflows.some(({ record }) => record.evidence === 'containment only');
  const decided = workflows[0]?.record.decided_at.slice(0, 16).replace('T', ' ');
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>sluis evaluation: ${decision}</title>
<style>${new Markup(STYLE)}</style>
</head>
<body>
<header class="${DECISION_TONES[decision]}">
<small>sluis ${sluis_version} evaluation · ${decided} UTC</small>
<h1>Decision: ${decision}</h1>
<p>${MEANINGS[decision]} ${scripted && SCRIPTED_NOTE}</p>
</header>
<main>
${overview(report)}
${workflows.map(workflowSection)}
</main>
<footer><p><br><small>A line across a bar, or a range in brackets, is a 95% interval that allows for repeats of one fixture. Inconclusive runs are in no rate.</small></p></footer>
</body>
</html>
`.text;
}
