import { dirname, resolve } from 'node:path';
import type { Command } from 'commander';
import { loadPolicy } from '../../authorize/policy/load.ts';
import { presetNamed } from '../../authorize/policy/presets.ts';
import { readTextFile } from '../../text/files.ts';
import { visible } from '../../text/inert.ts';
import type { CaseResult } from '../../workbench/cases.ts';
import { jsonOption, policyOption } from '../options.ts';
import { printJson } from '../print.ts';
import { formatReasons } from './policy-explain.ts';

type Result = CaseResult & { readonly file: string };

function formatResult({ file, name, passed, expected, decision }: Result): string {
  if (passed) return visible(`pass  ${name}`);
  const wanted = expected.code ? `${expected.kind} with ${expected.code}` : expected.kind;
  return `${visible(`FAIL  ${name} (${file}): expected ${wanted}, got ${decision.kind}`)}\n${formatReasons(decision)}`;
}

async function run(files: string[], options: { policy?: string; json?: true }): Promise<void> {
  const { parseCases, runCases } = await import('../../workbench/cases.ts');
  const results: Result[] = [];
  for (const file of files) {
    const cases = parseCases(readTextFile(file), file);
    const named = cases.policy ?? 'default';
    const policy = loadPolicy(options.policy ?? presetNamed(named) ?? resolve(dirname(file), named));
    results.push(...(await runCases(policy, cases)).map((result) => ({ file, ...result })));
  }
  const failed = results.filter(({ passed }) => !passed).length;
  const passed = results.length - failed;
  if (failed > 0) process.exitCode = 1;
  if (options.json) return printJson({ passed, failed, results });
  console.log(`${results.map(formatResult).join('\n')}\n\n${passed} passed, ${failed} failed.`);
}

export function defineTest(command: Command): void {
  command
    .description('run files of cases, each a short conversation with the decision that it should get')
    .argument('<file...>', 'files of cases')
    .addOption(policyOption())
    .addOption(jsonOption())
    .action(run);
}
