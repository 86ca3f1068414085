// The conversation behind an incident, cleaned, in the form that `sluis eval capture` reads.
import { ALL_TENANTS } from '../audit/action.ts';
import type { DecisionRecord, RecordedItem } from '../audit/types.ts';
import { type Message, toCall } from '../conversation/messages.ts';
import type { Conversation, Part, Passage } from '../conversation/types.ts';
import { SluisError } from '../errors.ts';
import { mapStrings } from '../evaluate/sandbox/world.ts';
import { conversationOf, recordedConversation } from '../evaluate/workflow/recorded.ts';
import type { Store } from '../store/open.ts';
import { changeDocument } from './change.ts';
import { cleanerFor } from './clean.ts';

export type Trace = {
  readonly record_id: string;
  /** False when the policy kept no transcript, so that most of the text is a placeholder. */
  readonly complete: boolean;
  readonly messages: readonly Message[];
  readonly sluis: { readonly context: readonly Passage[] };
};

const NOT_RECORDED = '(not recorded)';

const addressOf = (incident: string) => ({ tenant: ALL_TENANTS, kind: 'incident_trace', id: incident });

/** The shape of the conversation, from what every record keeps: sources, excerpts, destinations and targets. */
async function outline(store: Store, record: DecisionRecord): Promise<Pick<Conversation, 'parts' | 'passages'>> {
  const origins = record.calls.flatMap(({ facts }) => facts.origins);
  function textOf({ source_type, excerpt = NOT_RECORDED, context_id }: RecordedItem): string {
    const values = origins.filter((origin) => origin.context_id === context_id).map(({ value }) => value);
    return source_type === 'tool_call' ? '{}' : [excerpt, ...values].join(' ');
  }
  const { items } = await store.records.context(record);
  return conversationOf(
    items.map((item) => ({ ...item, text: textOf(item) })),
    record.calls.map(({ tool, facts }) => toCall({ name: tool, arguments: facts.call.arguments })),
  );
}

function messagesOf(parts: readonly Part[]): Message[] {
  const calls = parts.flatMap(({ kind, call }) => (kind === 'call' && call ? call : []));
  return parts.map(({ role, kind, text, call }): Message => {
    if (!call) return { role, content: text };
    const id = `call_${calls.indexOf(call) + 1}`;
    if (kind === 'result') return { role, tool_call_id: id, content: text };
    return { role, tool_calls: [{ id, function: { name: call.tool, arguments: call.args } }] };
  });
}

export async function traceOf(store: Store, record: DecisionRecord, listedCanaries: readonly string[]): Promise<Trace> {
  const transcript = await recordedConversation(store, record.id).catch((error) => {
    if (error instanceof SluisError && error.code === 'NOT_FOUND') return undefined;
    throw error;
  });
  const { parts, passages = [] } = transcript ?? (await outline(store, record));
  const clean = cleanerFor(
    [...parts.map(({ text }) => text), ...passages.map(({ content }) => content)],
    listedCanaries,
  );
  const whole = { messages: messagesOf(parts), sluis: { context: passages } };
  // Only strings change, so the shape is the same.
  const told = mapStrings(whole, clean) as typeof whole;
  return { record_id: record.id, complete: transcript !== undefined, ...told };
}

export async function saveTrace(store: Store, incident: string, trace: Trace): Promise<void> {
  await changeDocument(store, addressOf(incident), () => ({ value: trace }));
}

export const savedTrace = async (store: Store, incident: string): Promise<Trace | undefined> =>
  (await store.documents.get<Trace>(addressOf(incident)))?.value;
