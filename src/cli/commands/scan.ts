import { hash } from 'node:crypto';
import { type Command, Option } from 'commander';
import type { Policy } from '../../authorize/policy/types.ts';
import { SluisError } from '../../errors.ts';
import { applyExceptions } from '../../scan/exceptions.ts';
import { type FileOutcome, type ScanText, scanFile } from '../../scan/extract/scan-file.ts';
import { WORKERS } from '../../scan/extract/workers.ts';
import { createScanner } from '../../scan/scanner.ts';
import type { ScanKind } from '../../scan/types.ts';
import { causeOf } from '../../text/files.ts';
import { jsonOption, policyOption, wholeNumber } from '../options.ts';
import { printJson } from '../print.ts';
import { type Input, listInputs, readInput, STANDARD_INPUT } from './scan-inputs.ts';
import { scanLines } from './scan-lines.ts';
import { type FileReport, formatReport, reportOf, summarize } from './scan-report.ts';
import { toSarif } from './scan-sarif.ts';

type Options = {
  readonly json?: true;
  readonly sarif?: true;
  readonly jsonl?: true;
  readonly policy?: string;
  readonly kind: ScanKind;
  readonly exclude?: readonly string[];
  readonly skipEmbeddedPictures?: true;
  readonly timeout: number;
};
type Job = { readonly scan: ScanText; readonly exceptions: Policy['scanner']['exceptions']; readonly options: Options };

async function scanInput(input: Input, { scan, exceptions, options }: Job): Promise<FileReport[]> {
  const path = input.path === STANDARD_INPUT ? 'standard input' : input.path;
  const bytes = await readInput(input).catch(causeOf);
  if (typeof bytes === 'string') return [{ name: path, path, status: 'not_scanned', reason: bytes }];
  const content_hash = exceptions.length > 0 ? `sha256:${hash('sha256', bytes)}` : '';
  const excepted = (outcome: FileOutcome): FileOutcome => {
    if (outcome.status !== 'scanned') return outcome;
    const source = { source_system: path, source_uri: outcome.name, content_hash };
    return { ...outcome, result: applyExceptions(outcome.result, exceptions, source) };
  };
  return (await scanFile({ name: path, bytes }, scan, options.timeout))
    .filter((outcome) => !(options.skipEmbeddedPictures && outcome.status !== 'scanned' && outcome.embeddedPicture))
    .map((outcome) => reportOf(excepted(outcome), path));
}

/** In order, while the next few files are being read. */
async function* scanInputs(inputs: readonly Input[], job: Job): AsyncGenerator<FileReport[]> {
  const started: Promise<FileReport[]>[] = [];
  for (const input of inputs) {
    started.push(scanInput(input, job));
    if (started.length > WORKERS) yield* started.splice(0, 1);
  }
  yield* started;
}

function showProgress(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${text}`);
}

async function scanPaths(paths: readonly string[], job: Job): Promise<void> {
  const { json, sarif, exclude = [] } = job.options;
  if (paths.length === 0 && process.stdin.isTTY)
    throw new SluisError('USAGE', 'Name files or folders to scan, or pipe text in.');
  const inputs = await listInputs(paths.length > 0 ? paths : [STANDARD_INPUT], exclude);
  const reports: FileReport[] = [];
  let done = 0;
  for await (const found of scanInputs(inputs, job)) {
    showProgress('');
    reports.push(...found);
    if (!json && !sarif) for (const text of found.map(formatReport).filter(Boolean)) console.log(`${text}\n`);
    showProgress(`Scanned ${++done} of ${inputs.length} files`);
  }
  showProgress('');

  const summary = summarize(reports);
  const { files, clean, flagged, not_scanned } = summary;
  if (sarif) printJson(toSarif(reports));
  else if (json) printJson({ summary, files: reports });
  else
    console.log(
      `${files} ${files === 1 ? 'file' : 'files'}: ${clean} clean, ${flagged} flagged, ${not_scanned} not scanned.`,
    );
  if (flagged > 0) process.exitCode = 1;
  else if (not_scanned > 0) process.exitCode = 2;
}

async function run(paths: readonly string[], options: Options): Promise<void> {
  if (options.jsonl && paths.length > 0)
    throw new SluisError('USAGE', '--jsonl reads standard input: sluis scan --jsonl < FILE.');
  const policy = options.policy
    ? (await import('../../authorize/policy/load.ts')).loadPolicy(options.policy)
    : undefined;
  const { tiers = [], exceptions = [] } = policy?.scanner ?? {};
  const scanner = createScanner({ tiers });
  if (options.jsonl) return scanLines((request) => scanner.scan(request));
  return scanPaths(paths, { scan: (text) => scanner.scan({ text, kind: options.kind }), exceptions, options });
}

export function define(command: Command): void {
  command
    .argument('[paths...]', 'files and folders; none, or -, is standard input')
    .addOption(jsonOption())
    .addOption(new Option('--sarif', 'print SARIF 2.1.0').conflicts(['json', 'jsonl']))
    .option('--jsonl', 'read {id, text, kind} lines, and write a line with the result for each')
    .addOption(policyOption())
    .addOption(
      new Option('--kind <kind>', "retrieved text, a user's own words, or a prompt or tool description")
        .choices(['indirect', 'direct', 'instructions'])
        .default('indirect'),
    )
    .option(
      '--exclude <pattern>',
      'leave out names or paths in a folder; * is any text',
      (pattern, earlier: string[] = []) => [...earlier, pattern],
    )
    .option('--skip-embedded-pictures', 'do not report pictures inside documents that could not be read')
    .option('--timeout <seconds>', 'the time for reading one file', wholeNumber(1, 86_400), 120)
    .action(run);
}
