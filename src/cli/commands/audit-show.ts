import type { ActionRecord, AuditRecord, DecisionRecord, RecordedCall, RecordedItem } from '../../audit/types.ts';
import { SluisError } from '../../errors.ts';
import type { Store } from '../../store/open.ts';
import type { Context } from '../../store/records.ts';
import { visible } from '../../text/inert.ts';
import { commandActor, withStore } from '../open-store.ts';
import { printJson } from '../print.ts';
import {
  formatFields,
  formatFlows,
  formatOrigins,
  formatReasons,
  indent,
  quote,
  type StoreFlags,
  section,
  sourceName,
} from './store-output.ts';
import { formatTime } from './store-time.ts';

function formatItem(item: RecordedItem): string {
  const scan =
    item.scan === 'skipped' ? [] : [item.risk_score > 0 ? `${item.scan} ${item.risk_score.toFixed(2)}` : item.scan];
  const notes = [...scan, ...item.indicators, ...(item.isolated ? ['isolated'] : [])].join(', ');
  const line = visible(`${item.context_id}  ${item.trust_class}  ${sourceName(item)}${notes && `  [${notes}]`}`);
  return item.excerpt ? `${line}\n${indent(quote(item.excerpt))}` : line;
}

function formatApprovalState({ approval }: RecordedCall, states: ReadonlyMap<string, string>): string[] {
  if (!approval) return [];
  const then =
    approval.decided_by && `${approval.edited ? 'edited and approved' : 'approved'} by ${approval.decided_by}`;
  return [visible(`Approval ${approval.id}: ${then ?? states.get(approval.id) ?? 'no longer stored'}`)];
}

function formatCall(call: RecordedCall, states: ReadonlyMap<string, string>): string {
  const { tool, decision, facts, released } = call;
  const details = [
    ...formatReasons(decision),
    facts.requested ? 'The user asked for this kind of action.' : 'The user did not ask for this kind of action.',
    ...formatOrigins(facts.origins),
    ...formatFlows(facts.flows),
    ...formatApprovalState(call, states),
  ];
  const title = `${tool} (${facts.call.impact}): ${decision.kind}, ${released ? 'released' : 'withheld'}`;
  return `${visible(title)}\n${indent(details.join('\n'))}`;
}

function formatDecision(record: DecisionRecord, context: Context, states: ReadonlyMap<string, string>): string {
  const { usage, model_requested, model_used } = record;
  const fields = formatFields({
    Outcome: record.mode === 'report' ? `${record.outcome} if enforced; report mode changed nothing` : record.outcome,
    Error: record.error,
    Time: formatTime(record.at),
    Tenant: record.tenant,
    Application: `${record.application} (${record.environment})`,
    User: record.user,
    Key: record.key_id,
    Conversation: record.conversation,
    Route: [record.route, record.provider].filter(Boolean).join(' to '),
    Model:
      model_used && model_used !== model_requested ? `${model_used} (asked for ${model_requested})` : model_requested,
    Policy: record.policy_version,
    Bundle: record.bundle,
    'Layers removed': record.without.join(', '),
    Risk: record.risk_score.toFixed(2),
    Tokens: usage && `${usage.input_tokens} in, ${usage.output_tokens} out`,
    Cost: record.cost_usd !== null && `$${record.cost_usd.toFixed(6)}`,
  });
  const gap = context.missing ? [`(Earlier items are gone with record ${context.missing}.)`] : [];
  return [
    `Record ${record.id}\n${indent(fields)}`,
    ...section('Context', [...gap, ...context.items.map(formatItem)]),
    ...section(
      'Calls',
      record.calls.map((call) => formatCall(call, states)),
    ),
    ...section(
      'Found in the answer',
      record.answer_findings.map(({ kind, host }) => visible(host ? `${kind} to ${host}` : kind)),
    ),
  ].join('\n\n');
}

function formatAction({ id, at, tenant, actor, action, subject, details }: ActionRecord): string {
  const fields = formatFields({ Action: action, Subject: subject, By: actor, Time: formatTime(at), Tenant: tenant });
  const lines = Object.entries(details).map(([name, value]) => visible(`${name}: ${JSON.stringify(value)}`));
  return [`Record ${id}\n${indent(fields)}`, ...section('Details', lines)].join('\n\n');
}

/** What became of the calls that this record held. */
async function approvalStates(store: Store, { tenant, calls }: DecisionRecord): Promise<Map<string, string>> {
  const states = new Map<string, string>();
  for (const id of calls.flatMap(({ approval }) => approval?.id ?? [])) {
    const held = await store.approval(tenant, id);
    if (held) states.set(id, `now ${held.status}${held.decided_by ? `, decided by ${held.decided_by}` : ''}`);
  }
  return states;
}

async function findRecord(store: Store, id: string): Promise<AuditRecord> {
  const record = await store.records.get(id);
  if (record === 'pruned')
    throw new SluisError('NOT_FOUND', `Record ${id} was pruned. Only its place in the chain is left.`);
  if (!record) throw new SluisError('NOT_FOUND', 'There is no record with this id. See `sluis audit list`.');
  return record;
}

async function readTranscript(store: Store, { tenant, id }: AuditRecord): Promise<unknown> {
  const text = (await store.notes(tenant, 'transcript', [id])).get(id);
  if (text === undefined) {
    throw new SluisError(
      'NOT_FOUND',
      `Record ${id} has no transcript. One is kept only where policy sets audit.log_level to transcript.`,
    );
  }
  await store.recordAction({ tenant, actor: commandActor(), action: 'transcript.read', subject: id });
  return JSON.parse(text);
}

export function show(id: string, { data, json, transcript }: StoreFlags & { transcript?: boolean }): Promise<void> {
  return withStore({ data }, async (store) => {
    const record = await findRecord(store, id.trim());
    if (transcript) return printJson(await readTranscript(store, record));
    if (record.type === 'action') return json ? printJson(record) : console.log(formatAction(record));
    const context = await store.records.context(record);
    if (json) printJson({ ...record, context });
    else console.log(formatDecision(record, context, await approvalStates(store, record)));
  });
}
