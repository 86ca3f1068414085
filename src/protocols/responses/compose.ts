// A response that no model wrote, and that the provider therefore does not know.
import type { Part } from '../../conversation/types.ts';
import { newId, nextTurn } from '../shared/calls.ts';
import { Fields } from '../shared/fields.ts';
import { secondsNow } from '../shared/openai.ts';
import type { Composed, Turn } from '../types.ts';
import { type Asked, messageItem, storedIds } from './output.ts';
import { inputOf, plainMessage, type Repair, withoutId } from './repair.ts';
import { callItem } from './shapes.ts';

const NO_USAGE = {
  input_tokens: 0,
  input_tokens_details: { cached_tokens: 0 },
  output_tokens: 0,
  output_tokens_details: { reasoning_tokens: 0 },
  total_tokens: 0,
};

export function composeResponse(asked: Asked, { text, call: approved, data, sent }: Turn) {
  const turn = nextTurn(asked.conversation);
  const message = text ? messageItem(newId('msg_'), text) : undefined;
  // The provider knows an approval request by its id, so that one stays.
  const call = approved && {
    ...approved,
    id: approved.shape === 'mcp_approval_request' ? approved.id : newId('call_'),
  };
  const item = call && callItem(call, { namespace: asked.namespaces.get(call.tool) });
  const ours: Record<string, string> = {};
  const items = new Map<string, Part[]>();
  if (message) {
    ours[message.id] = plainMessage('assistant', text);
    items.set(message.id, [{ role: 'assistant', kind: 'text', text, turn }]);
  }
  if (call && item) {
    ours[item.id] = withoutId(Fields.ofAnswer(item.done));
    items.set(item.id, [{ role: 'assistant', kind: 'call', text: call.raw, turn, call }]);
  }
  const body = sent ? Fields.ofRequest(sent) : asked.body;
  const previous = body.string('previous_response_id') ?? null;
  const repair: Repair = { previous, missing: [...inputOf(body), ...Object.values(ours)], ours };
  const head = {
    id: newId('resp_'),
    object: 'response',
    created_at: secondsNow(),
    status: 'completed',
    error: null,
    incomplete_details: null,
    model: asked.conversation.model,
    usage: NO_USAGE,
    sluis: data,
  };
  const composed: Composed = { ids: storedIds(asked, head.id), items, repair: JSON.stringify(repair) };
  return { head, message, item, composed };
}
