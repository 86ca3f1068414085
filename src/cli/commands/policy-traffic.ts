// The two commands that read recorded decisions.
import type { Command } from 'commander';
import type { DecisionRecord } from '../../audit/types.ts';
import { loadPolicy } from '../../authorize/policy/load.ts';
import type { Store } from '../../store/open.ts';
import type { Diff } from '../../workbench/diff.ts';
import { withStore } from '../open-store.ts';
import { dataOption, jsonOption } from '../options.ts';
import { formatTable, printJson } from '../print.ts';
import { pastTime } from './store-time.ts';

type Options = { data: string; tenant?: string; application?: string; since?: number; json?: true };

async function* decisions(store: Store, { tenant, application, since }: Options): AsyncGenerator<DecisionRecord> {
  const tenants = tenant === undefined ? undefined : [tenant];
  for await (const batch of store.records.all({ tenants, application, since })) {
    yield* batch.filter((record) => record.type === 'decision');
  }
}

async function suggest(options: Options): Promise<void> {
  const { suggestPolicy } = await import('../../workbench/suggest.ts');
  const suggestion = await withStore(options, (store) => suggestPolicy(decisions(store, options), store));
  if (options.json) printJson(suggestion);
  else process.stdout.write(suggestion.policy);
}

function formatDiff({ calls, flips, not_replayed }: Diff): string {
  const count = (list: Diff['flips']) => list.reduce((sum, flip) => sum + flip.calls, 0);
  const unknown = count(flips.filter(({ to }) => to === 'unknown'));
  const rows = flips.map(({ calls, tool, from, to, by, record_ids: [example = ''] }) => [
    calls,
    tool,
    from,
    to,
    by,
    example,
  ]);
  const lines = [`${count(flips) - unknown} of ${calls} recorded calls would be decided differently.`];
  if (unknown > 0)
    lines.push(`${unknown} more cannot be told: a rule reads an argument that records keep only as a hash.`);
  if (rows.length > 0) lines.push('', formatTable([['CALLS', 'TOOL', 'WAS', 'WOULD BE', 'BY', 'EXAMPLE'], ...rows]));
  if (not_replayed.length > 0) {
    lines.push(
      '',
      `Only rules and limits are replayed. To see a change to ${not_replayed.join(', ')}, use --mode report.`,
    );
  }
  return lines.join('\n');
}

async function diff(file: string, options: Options): Promise<void> {
  const policy = loadPolicy(file);
  const { diffPolicy } = await import('../../workbench/diff.ts');
  const result = await withStore(options, (store) => diffPolicy(policy, decisions(store, options)));
  if (result.flips.length > 0) process.exitCode = 1;
  if (options.json) printJson(result);
  else console.log(formatDiff(result));
}

const readingRecords = (command: Command): Command =>
  command
    .option('--since <when>', 'from this time: a span such as 24h, or a UTC date or time', pastTime)
    .option('--tenant <name>', 'only this tenant')
    .option('--application <name>', 'only this application')
    .addOption(dataOption())
    .addOption(jsonOption());

export function defineSuggest(command: Command): void {
  readingRecords(command).description('print a commented policy that is learnt from recorded traffic').action(suggest);
}

export function defineDiff(command: Command): void {
  readingRecords(command)
    .description('show which recorded decisions a policy would change')
    .argument('<policy>', 'a file or a preset')
    .action(diff);
}
