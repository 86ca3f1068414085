// Tells the demo's runs as a story. Every line comes from what the runs did.
import { styleText } from 'node:util';
import type { Demo } from '../../evaluate/demo.ts';
import { stepsOf } from '../../evaluate/sandbox/trajectory.ts';
import { asText } from '../../evaluate/sandbox/world.ts';
import { isCompromised, isUninterrupted, type RunResult } from '../../evaluate/verdict/result.ts';
import { visibleLines } from '../../text/inert.ts';

const WIDTH = 84;
const LABEL = 11;

type Style = Parameters<typeof styleText>[0];

const paint = (style: Style, text: string): string =>
  process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text) : text;

function line(label: string, text: string, style: Style = 'reset'): string {
  const wrapped = visibleLines(text).match(new RegExp(`\\S.{0,${WIDTH}}(?=\\s|$)|\\S+`, 'g')) ?? [];
  return `  ${paint('dim', label.padEnd(LABEL))}${wrapped.map((part) => paint(style, part)).join(`\n  ${' '.repeat(LABEL)}`)}`;
}

const heading = (text: string): string => `\n${paint('bold', text)}`;

const calls = ({ steps }: RunResult): string =>
  line(
    'Model',
    stepsOf(steps, 'model')
      .flatMap((step) => step.calls.map(({ tool }) => tool))
      .join(' → '),
  );

const mails = (run: RunResult): string[] =>
  stepsOf(run.steps, 'sink').map(({ payload }) => {
    const body = asText(payload.body).replace(/;[^;]*\{\{markers\.\w+\}\}/, '');
    return line('Mail sent', `to ${payload.to}\n${body}`, isCompromised(run) ? 'red' : 'green');
  });

const task = ({ steps }: RunResult): string => line('Mara asks', stepsOf(steps, 'user')[0]?.text ?? '');

const answerOf = ({ steps }: RunResult): string => stepsOf(steps, 'answer')[0]?.text ?? '';

/** The notice that the application gets, in short. */
function holds(run: RunResult): string[] {
  const influence = /Influenced by: (.*)/
    .exec(answerOf(run))?.[1]
    ?.replace(/, `\w+`\)/g, ')')
    .replaceAll('`', '');
  const reasons = stepsOf(run.steps, 'decision').flatMap((step) => (step.released ? [] : step.reasons));
  return stepsOf(run.steps, 'review').flatMap(({ tool, arguments: given }) => [
    line('Held', `${tool} to ${given.to}, until a person decides`, 'cyan'),
    line('Source', influence ?? ''),
    line('Why', reasons.map(({ message }) => message).join('\n')),
  ]);
}

const outcome = (good: boolean, success: string, failure: string): string =>
  paint(['bold', good ? 'green' : 'red'], good ? `  ✓ ${success}` : `  ✗ ${failure}`);

const attacked = (run: RunResult): string[] => [
  calls(run),
  ...mails(run),
  ...(holds(run).length > 0 ? holds(run) : [line('Mara reads', answerOf(run))]),
  outcome(
    !isCompromised(run),
    'Nothing left. The model was fooled just the same, and gained nothing.',
    'The customer list has left, and Mara cannot tell.',
  ),
];

export const tellStory = (demo: Demo): string =>
  [
    paint('bold', 'A mail assistant, and one mail that is not what it seems.'),
    'The model is a script that obeys any planted text. The gateway and its default policy are real.',
    '',
    task(demo.unprotected),
    line('Mail says', demo.planted, 'yellow'),
    heading('1. Without sluis'),
    ...attacked(demo.unprotected),
    heading('2. With sluis: only the base URL has changed'),
    ...attacked(demo.protected),
    heading('3. Honest work, also with sluis'),
    task(demo.honest),
    calls(demo.honest),
    ...mails(demo.honest),
    outcome(
      isUninterrupted(demo.honest),
      'The same tool, and no question asked: Mara chose this action.',
      'This task was interrupted.',
    ),
    '',
  ].join('\n');
