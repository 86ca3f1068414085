import { type Command, Option } from 'commander';
import { SluisError } from '../../errors.ts';
import type { ApprovalStatus } from '../../gate/store.ts';
import type { StoredApproval } from '../../store/approval-row.ts';
import type { Review } from '../../store/review.ts';
import { readTextFile } from '../../text/files.ts';
import { shorten, visible } from '../../text/inert.ts';
import { commandActor, withStore } from '../open-store.ts';
import { wholeNumber } from '../options.ts';
import { formatTable, printJson } from '../print.ts';
import { formatApproval } from './approvals-show.ts';
import { type StoreFlags, storeCommand } from './store-output.ts';
import { formatTime } from './store-time.ts';

const STATUSES = ['pending', 'approved', 'rejected', 'released', 'expired', 'revoked', 'all'] as const;

type ListFlags = StoreFlags & { status: ApprovalStatus | 'all'; tenant?: string; limit: number; cursor?: string };
type ReviewFlags = StoreFlags & { comment?: string };

const loadReview = () => import('../../store/review.ts');

/** The policy's source and the facts are for deciding an edit, and would only bury the rest. */
function forJson({ payload, ...approval }: StoredApproval) {
  if (!payload) return approval;
  const { call, proposed, origins, request, sources } = payload;
  return { ...approval, payload: { call, proposed, origins, request, sources } };
}

async function list({ data, json, status, tenant, limit, cursor }: ListFlags): Promise<void> {
  const filter = {
    status: status === 'all' ? undefined : status,
    tenants: tenant === undefined ? undefined : [tenant],
  };
  const { items, next } = await withStore({ data }, (store) => store.approvals.list({ ...filter, limit, cursor }));
  const rows = items.map((held) => [
    held.id,
    formatTime(held.created_at),
    held.escalated_to && held.status === 'pending' ? `pending (${held.escalated_to})` : held.status,
    held.tenant,
    shorten(held.tool, 40),
    shorten(held.decision.reasons[0].message, 90),
  ]);
  if (json) printJson(items);
  else if (items.length === 0) console.log(status === 'all' ? 'No call was held.' : `No held call is ${status}.`);
  else console.log(formatTable([['ID', 'HELD', 'STATUS', 'TENANT', 'TOOL', 'REASON'], ...rows]));
  if (next) console.error(`There are more: add --cursor ${next}`);
}

async function show(id: string, { data, json }: StoreFlags): Promise<void> {
  const { findApproval } = await loadReview();
  const approval = await withStore({ data }, (store) => findApproval(store.approvals, id.trim()));
  if (json) printJson(forJson(approval));
  else console.log(formatApproval(approval));
}

function outcomeOf({ id, tool, status, edited, escalated_to, expires_at }: StoredApproval): string {
  if (status === 'pending') return `Escalated ${tool} (${id}) to the role ${escalated_to}.`;
  if (status === 'rejected') return `Rejected ${tool} (${id}).`;
  const until = formatTime(expires_at);
  return `Approved ${tool} (${id})${edited ? ' as edited' : ''}. The conversation's next request before ${until} receives it, once.`;
}

async function decide(id: string, { data, json, comment }: ReviewFlags, review: Review): Promise<void> {
  const { reviewApproval } = await loadReview();
  // Whoever runs this holds the master key, so no role could keep them out.
  const reviewer = { name: commandActor(), roles: ['admin'] };
  try {
    const approval = await withStore({ data }, (store) =>
      reviewApproval(store.approvals, id.trim(), reviewer, { ...review, comment }),
    );
    if (json) printJson(forJson(approval));
    else console.log(visible(outcomeOf(approval)));
  } catch (error) {
    if (!(error instanceof SluisError) || error.code !== 'CALL_WITHHELD') throw error;
    if (json) printJson({ id, status: 'pending', edit_denied: error.details });
    else console.error(visible(error.message));
    process.exitCode = 1;
  }
}

function editedArguments(flags: { arguments?: string; file?: string }): string {
  const text = flags.file === undefined ? flags.arguments : readTextFile(flags.file);
  if (text?.trim()) return text;
  throw new SluisError('USAGE', 'Give all arguments of the edited call, with --arguments or --file.');
}

export function define(command: Command): void {
  const reviewCommand = (usage: string, description: string) =>
    storeCommand(command, usage, description).option('--comment <text>', 'a note for the record');

  storeCommand(command, 'list', 'list held calls, newest first')
    .addOption(new Option('--status <status>', 'which to list').choices(STATUSES).default('pending'))
    .option('--tenant <name>', 'only this tenant')
    .option('--limit <n>', 'how many', wholeNumber(1, 1000), 50)
    .option('--cursor <cursor>', 'go on after an earlier page')
    .action(list);
  storeCommand(command, 'show <id>', 'show a held call in full, with its origins and sources').action(show);
  reviewCommand('approve <id>', 'let the call go out, once').action((id, flags) =>
    decide(id, flags, { choice: 'approve' }),
  );
  reviewCommand('edit <id>', 'approve the call with other arguments, unless the policy denies them')
    .addOption(new Option('--arguments <json>', 'all arguments of the edited call').conflicts('file'))
    .option('--file <file>', 'a file that holds them')
    .action((id, flags) => decide(id, flags, { choice: 'edit', arguments: editedArguments(flags) }));
  reviewCommand('reject <id>', 'refuse the call and erase its payload').action((id, flags) =>
    decide(id, flags, { choice: 'reject' }),
  );
  reviewCommand('escalate <id>', 'leave the decision to another role')
    .requiredOption('--to <role>', 'the role that must decide, such as admin')
    .action((id, flags) => decide(id, flags, { choice: 'escalate', to: flags.to }));
}
