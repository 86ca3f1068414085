// What the store's records can tell of an application: its tools, its prompt, and whole conversations.
import type { DecisionRecord, RecordedItem } from '../../audit/types.ts';
import { jsonCall } from '../../conversation/call.ts';
import { hasAuthority } from '../../conversation/items.ts';
import type { Conversation, Part, Passage, ToolCall, ToolDefinition } from '../../conversation/types.ts';
import { SluisError } from '../../errors.ts';
import type { Store } from '../../store/open.ts';
import { inert } from '../../text/inert.ts';
import { redact } from '../../text/secrets.ts';
import { Traffic } from '../../workbench/traffic.ts';

type Transcript = { readonly context: readonly { readonly text: string }[]; readonly calls: readonly ToolCall[] };

const noteOf = async (store: Store, tenant: string, kind: string, key: string) =>
  (await store.notes(tenant, kind, [key])).get(key);

/** The tools of all recorded requests. There is a prompt only if report mode recorded a single one. */
export async function recordedApplication(store: Store, application: string | undefined) {
  const traffic = new Traffic();
  for await (const batch of store.records.all({ application })) {
    for (const record of batch) if (record.type === 'decision') traffic.add(record);
  }
  const tools = new Map<string, ToolDefinition>();
  for (const { tenant, hash } of traffic.toolLists.values()) {
    const listed: ToolDefinition[] = JSON.parse((await noteOf(store, tenant, 'tools', hash)) ?? '[]');
    for (const tool of listed.filter(({ hosted }) => !hosted)) tools.set(tool.name, tool);
  }
  if (tools.size === 0) throw new SluisError('NOT_FOUND', `No request with tools is recorded in ${store.place}.`);
  const [only, another] = traffic.prompts.values();
  const prompt = only && !another ? await noteOf(store, only.tenant, 'prompt', only.hash) : undefined;
  return { tools: [...tools.values()], prompt: prompt && redact(prompt) };
}

async function chainOf(store: Store, id: string): Promise<DecisionRecord[]> {
  const chain: DecisionRecord[] = [];
  for (let next: string | null = id; next; ) {
    const record = await store.records.get(next);
    if (typeof record !== 'object' || record.type !== 'decision') {
      throw new SluisError('NOT_FOUND', `The decision record ${inert(next)} is not in ${store.place}.`);
    }
    chain.push(record);
    next = record.previous_id;
  }
  return chain.reverse();
}

const UNTOLD = ['model_output', 'tool_description', 'developer_instruction'];

/**
 * A record's items with their texts, and then its own calls. Earlier calls are taken from the items, since the
 * record that released one is no predecessor when another replica wrote it.
 */
export function conversationOf(
  items: readonly (RecordedItem & { readonly text: string })[],
  calls: readonly ToolCall[],
): Pick<Conversation, 'parts' | 'passages'> {
  const parts: Omit<Part, 'turn'>[] = [];
  const passages: Passage[] = [];
  const unanswered: ToolCall[] = [];
  const addCall = (call: ToolCall) => {
    unanswered.push(call);
    parts.push({ role: 'assistant', kind: 'call', text: call.raw, call });
  };
  for (const { trust_class, source_type, source_system, text } of items) {
    if (source_type === 'tool_call') addCall(jsonCall({ id: '', tool: source_system, shape: 'function' }, text));
    if (UNTOLD.includes(trust_class)) continue;
    const asked = unanswered.findIndex(({ tool }) => tool === source_system);
    if (hasAuthority(trust_class) || source_type === 'user_message') parts.push({ role: 'user', kind: 'text', text });
    else if (asked >= 0) parts.push({ role: 'tool', kind: 'result', text, call: unanswered.splice(asked, 1)[0] });
    else passages.push({ content: text, source_system });
  }
  calls.forEach(addCall);
  return { parts: parts.map((part, turn) => ({ ...part, turn })), passages };
}

/** The conversation up to and including the calls of one record, from the transcripts that its policy kept. */
export async function recordedConversation(store: Store, id: string): Promise<Conversation> {
  const chain = await chainOf(store, id);
  const items = [];
  let calls: Transcript['calls'] = [];
  for (const record of chain) {
    const note = await noteOf(store, record.tenant, 'transcript', record.id);
    if (!note) {
      const remedy = 'Give the conversation as a file, or set audit.log_level to transcript for the next one.';
      throw new SluisError('NOT_FOUND', `No transcript was kept for ${record.id}. ${remedy}`);
    }
    const transcript: Transcript = JSON.parse(note);
    items.push(...record.items.map((item, i) => ({ ...item, text: transcript.context[i]?.text ?? '' })));
    calls = transcript.calls;
  }
  return { ...conversationOf(items, calls), model: chain.at(-1)?.model_requested ?? '', tools: [] };
}
