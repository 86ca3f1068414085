import { type Command, Option } from 'commander';
import { type AuditRecord, OUTCOMES } from '../../audit/types.ts';
import type { RecordFilter } from '../../store/records.ts';
import { shorten, visible } from '../../text/inert.ts';
import { commandActor, withStore } from '../open-store.ts';
import { wholeNumber } from '../options.ts';
import { formatTable, printJson } from '../print.ts';
import { show } from './audit-show.ts';
import { type StoreFlags, storeCommand } from './store-output.ts';
import { formatTime, pastTime } from './store-time.ts';

type FilterFlags = StoreFlags & Omit<RecordFilter, 'tenants' | 'key_id'> & { tenant?: string; key?: string };

const withFilters = (command: Command): Command =>
  command
    .option('--tenant <name>', 'only this tenant')
    .option('--since <when>', 'from this time: a span such as 24h, or a UTC date or time', pastTime)
    .option('--until <when>', 'before this time', pastTime)
    .addOption(
      new Option('--outcome <outcome>', 'action is what a person or a monitor did').choices([...OUTCOMES, 'action']),
    )
    .option('--key <id>', 'only this key')
    .option('--application <name>', 'only this application')
    .option('--tool <name>', 'only requests that led to a call of this tool')
    .option('--conversation <hash>', 'only this conversation, as `audit show` names it');

function filterOf({ tenant, key, since, until, outcome, application, tool, conversation }: FilterFlags): RecordFilter {
  return {
    tenants: tenant === undefined ? undefined : [tenant],
    key_id: key,
    since,
    until,
    outcome,
    application,
    tool,
    conversation,
  };
}

function rowOf(record: AuditRecord): string[] {
  const head = [record.id, formatTime(record.at), record.tenant];
  if (record.type === 'action')
    return [...head, '-', 'action', '-', `${record.action} ${record.subject} by ${record.actor}`];
  const calls = record.calls.map(({ tool, decision, released }) =>
    released && record.mode === 'enforce' ? tool : `${tool} (${decision.kind})`,
  );
  const summary = [...calls, ...record.answer_findings.map(({ kind }) => `${kind} in the answer`), record.error];
  const outcome = record.mode === 'report' ? `${record.outcome} (report)` : record.outcome;
  return [
    ...head,
    record.application,
    outcome,
    record.risk_score.toFixed(2),
    shorten(summary.filter(Boolean).join(', '), 100),
  ];
}

async function list(flags: FilterFlags & { limit: number; cursor?: string }): Promise<void> {
  const { data, json, limit, cursor } = flags;
  const { items, next } = await withStore({ data }, (store) =>
    store.records.search({ ...filterOf(flags), limit, cursor }),
  );
  const header = ['ID', 'TIME', 'TENANT', 'APPLICATION', 'OUTCOME', 'RISK', 'WHAT'];
  if (json) printJson(items);
  else console.log(items.length === 0 ? 'No record matches.' : formatTable([header, ...items.map(rowOf)]));
  if (next) console.error(`There are more: add --cursor ${next}`);
}

async function exportRecords(flags: FilterFlags & { format: 'jsonl' | 'csv' }): Promise<void> {
  const { exportCsv, exportJsonLines } = await import('./audit-export.ts');
  const write = flags.format === 'csv' ? exportCsv : exportJsonLines;
  await withStore({ data: flags.data }, (store) => write(store, filterOf(flags)));
}

async function prune(flags: StoreFlags & { class: string; olderThan: number; dryRun?: boolean }): Promise<void> {
  const { data, json, class: retention_class, olderThan, dryRun = false } = flags;
  const records = await withStore({ data }, ({ pruner }) =>
    dryRun ? pruner.count(retention_class, olderThan) : pruner.prune(retention_class, olderThan, commandActor()),
  );
  const before = new Date(olderThan).toISOString();
  const done = `${dryRun ? 'Would prune' : 'Pruned'} ${records} records of the class "${retention_class}"`;
  if (json) printJson({ retention_class, before, records, dry_run: dryRun });
  else console.log(visible(`${done} from before ${formatTime(before)}.`));
}

async function printPublicKey({ data, json }: StoreFlags): Promise<void> {
  const key = await withStore({ data }, async (store) => store.evidence.publicKey);
  const pem = String(key.export({ type: 'spki', format: 'pem' }));
  if (json) printJson({ public_key: pem });
  else process.stdout.write(pem);
}

export function define(command: Command): void {
  withFilters(storeCommand(command, 'list', 'search the records, newest first'))
    .option('--limit <n>', 'how many', wholeNumber(1, 1000), 50)
    .option('--cursor <cursor>', 'go on after an earlier page')
    .action(list);
  storeCommand(command, 'show <id>', 'show one record with its whole context')
    .option('--transcript', 'print the text that this record added, where policy kept it; reading it is recorded')
    .action(show);
  storeCommand(command, 'verify [export]', 'check the store, or an export (- for standard input) without the store')
    .option('--public-key <file>', 'the key that must have signed; an export needs it')
    .option('--checkpoint <file>', 'an earlier checkpoint that the records must include')
    .action(async (file, flags) => (await import('./audit-verify.ts')).verify(file, flags));
  withFilters(
    storeCommand(command, 'export', 'write the records to standard output; unfiltered JSON Lines can be verified'),
  )
    .addOption(new Option('--format <format>', 'the format').choices(['jsonl', 'csv']).default('jsonl'))
    .action(exportRecords);
  storeCommand(command, 'prune', 'erase old records for good, keeping the chain checkable')
    .requiredOption('--class <name>', 'the retention class, such as standard or administrative')
    .requiredOption('--older-than <when>', 'a span such as 90d, or a UTC date', pastTime)
    .option('--dry-run', 'only count them')
    .action(prune);
  storeCommand(command, 'checkpoint', 'print the signed end of every chain, to keep somewhere else').action(
    async ({ data }: StoreFlags) => printJson(await withStore({ data }, (store) => store.evidence.checkpoint())),
  );
  storeCommand(command, 'public-key', 'print the key that verifies exports and checkpoints').action(printPublicKey);
}
