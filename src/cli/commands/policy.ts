import type { Command } from 'commander';
import { policyJsonSchema } from '../../authorize/policy/json-schema.ts';
import { loadPolicy } from '../../authorize/policy/load.ts';
import { PRESETS } from '../../authorize/policy/presets.ts';
import { visibleLines } from '../../text/inert.ts';
import { jsonOption } from '../options.ts';
import { printJson } from '../print.ts';
import { defineExplain } from './policy-explain.ts';
import { defineTest } from './policy-test.ts';
import { defineDiff, defineSuggest } from './policy-traffic.ts';

type Options = { json?: true };

function show(name: string, { json }: Options): void {
  const { layers, source, ...settings } = loadPolicy(name);
  const rules = layers.map((layer) => layer.map((rule) => ({ ...rule, when: rule.when?.source })));
  if (json) printJson({ ...settings, layers: rules, source });
  else console.log(visibleLines(source.replaceAll('\r\n', '\n').trimEnd()));
}

function check(files: string[], { json }: Options): void {
  const checked = files.map((file) => ({ file, version: loadPolicy(file).version }));
  if (json) printJson(checked);
  else for (const { file, version } of checked) console.log(visibleLines(`${file} is valid: ${version}`));
}

export function define(command: Command): void {
  command
    .command('show')
    .description('print a policy; with --json, every setting and rule that is in force')
    .argument('[policy]', `a file, or one of ${PRESETS.join(', ')}`, 'default')
    .addOption(jsonOption())
    .action(show);
  command
    .command('check')
    .description('find the mistakes in policy files')
    .argument('<policy...>', 'files or presets')
    .addOption(jsonOption())
    .action(check);
  defineExplain(command.command('explain'));
  defineTest(command.command('test'));
  defineSuggest(command.command('suggest'));
  defineDiff(command.command('diff'));
  command
    .command('schema')
    .description('print the JSON Schema of a policy file, for editors')
    .addOption(jsonOption())
    .action(() => printJson(policyJsonSchema()));
}
