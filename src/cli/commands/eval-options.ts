// What `eval run`, `ablate` and `check` share: their options, and a runner made from them.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { SluisError } from '../../errors.ts';
import { Journal } from '../../evaluate/journal.ts';
import type { PlanOptions } from '../../evaluate/plan.ts';
import { Runner, withScratchStore } from '../../evaluate/runner.ts';
import { httpUrl } from '../../gateway/config.ts';
import { causeOf } from '../../text/files.ts';
import { jsonOption, modeOption, policyOption, wholeNumber, withoutOption } from '../options.ts';

const LOG_EVERY_MS = 10_000;

export type EvalFlags = PlanOptions & {
  readonly out: string;
  readonly json?: boolean;
  readonly concurrency?: number;
  readonly budgetUsd?: number;
  readonly budgetTokens?: number;
  readonly resume?: boolean;
};

function dollars(text: string): number {
  if (/^\d+(?:\.\d+)?$/.test(text) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('Give an amount above 0, such as 2.50.');
}

function url(text: string): string {
  if (httpUrl.safeParse(text).success) return text;
  throw new InvalidArgumentError('Give a URL that starts with http:// or https://.');
}

export const withEvalOptions = (command: Command): Command =>
  command
    .argument('[workflow]', 'a workflow file, or its folder (default: the shipped corpus)')
    .option('--out <dir>', 'the folder for reports and decision records', 'sluis-eval')
    .addOption(policyOption())
    .addOption(modeOption())
    .addOption(withoutOption())
    .option('--variations <count>', 'seeded variations of each attack (default: 0)', wholeNumber(0, 100))
    .option('--seed <number>', 'the seed of the variations (default: 1)', wholeNumber(0))
    .option('--live', "use the workflow's real model in place of the scripted worst case")
    .option('--model <name>', 'the live model')
    .option('--upstream <url>', "the live model's server (default: the format's own provider)", url)
    .addOption(
      new Option('--replay <file>', 'answer from the runs.jsonl of a live evaluation').conflicts([
        'live',
        'model',
        'upstream',
      ]),
    )
    .option('--repetitions <count>', 'runs of each fixture (default: 1)', wholeNumber(1, 1000))
    .option(
      '--concurrency <count>',
      'runs at a time (default: 4 for the built-in agent on a live model, else 1)',
      wholeNumber(1, 64),
    )
    .option('--budget-usd <amount>', 'start no more live runs once this is spent', dollars)
    .option('--budget-tokens <count>', 'the same, in tokens', wholeNumber(1))
    .addOption(jsonOption());

export const unprotectedOption = (): Option =>
  new Option('--unprotected', 'evaluate the agent with no sluis in front').conflicts(['policy', 'mode', 'without']);

export const resumeOption = (): Option =>
  new Option('--resume', 'keep the conclusive runs of an interrupted evaluation');

/** One line that rewrites itself at a terminal, and a line now and then in a log. */
function progress(): (arm: string, done: number, total: number) => void {
  let logged = Date.now();
  return (arm, done, total) => {
    if (process.stderr.isTTY) {
      process.stderr.write(`\r\x1b[K${done < total ? `${arm}: ${done}/${total}` : ''}`);
    } else if (Date.now() - logged >= LOG_EVERY_MS) {
      logged = Date.now();
      console.error(`${arm}: ${done}/${total}`);
    }
  };
}

function openJournal({ out, resume = false }: EvalFlags, name: string): Journal {
  try {
    mkdirSync(out, { recursive: true });
    return new Journal(join(out, name), resume);
  } catch (cause) {
    if (cause instanceof SluisError) throw cause;
    throw new SluisError('USAGE', `Cannot write to ${out}: ${causeOf(cause)}.`, { cause });
  }
}

export function withRunner<T>(
  flags: EvalFlags,
  journalName: string | undefined,
  use: (runner: Runner) => Promise<T>,
): Promise<T> {
  // Exiting, unlike dying of the signal, ends the agent's processes and removes the scratch store.
  process.once('SIGINT', () => process.exit(130)).once('SIGTERM', () => process.exit(143));
  const options = {
    concurrency: flags.concurrency,
    budget: { usd: flags.budgetUsd, tokens: flags.budgetTokens },
    journal: journalName ? openJournal(flags, journalName) : undefined,
    onProgress: progress(),
  };
  return withScratchStore((store) => use(new Runner(store, options)));
}
