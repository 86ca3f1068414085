// The output of one client answer, over all its upstream answers, and what the provider stores of it.
import type { Conversation, Part, ToolCall } from '../../conversation/types.ts';
import type { JsonDocument, JsonEdit } from '../../text/json.ts';
import { hostedResult, newId, nextTurn, replayable } from '../shared/calls.ts';
import { Fields, jsonList } from '../shared/fields.ts';
import { readUsage } from '../shared/openai.ts';
import type { Relay } from '../shared/relay.ts';
import type { Proposal, Release } from '../types.ts';
import { conversationId } from './input.ts';
import { Item } from './item.ts';
import { inputOf, plainMessage, type Repair, WITHHELD, withoutId } from './repair.ts';
import { type CallItem, callItem, refusalItem } from './shapes.ts';

export type Asked = {
  readonly body: Fields;
  readonly conversation: Conversation;
  readonly namespaces: ReadonlyMap<string, string>;
};

export const outputText = (text: string) => ({ type: 'output_text', text, annotations: [] });

export const messageItem = (id: string, text: string) => ({
  id,
  type: 'message',
  status: 'completed',
  role: 'assistant',
  content: [outputText(text)],
});

export const storedIds = ({ body }: Asked, responseId: string | undefined): string[] =>
  [responseId, conversationId(body)].filter((id) => id !== undefined);

export class Output {
  /** Of the present upstream answer. */
  items: Item[] = [];
  readonly noticeId = newId('msg_');
  #calls = new Map<Item, ToolCall>();
  #response: Fields | undefined;
  #knownId: string | undefined;
  readonly #stored = new Map<string, readonly Part[]>();
  readonly #relay: Relay;
  readonly #asked: Asked;

  constructor(relay: Relay, asked: Asked) {
    this.#relay = relay;
    this.#asked = asked;
  }

  add(fields: Fields): Item {
    const shells = fields.string('type')?.startsWith('shell') ? this.#asked.conversation.tools.filter(isShell) : [];
    const item = new Item(fields, this.#relay, shells.length > 0 && shells.every((shell) => shell.hosted));
    this.items.push(item);
    return item;
  }

  /** `knownId` is the id that the client has for this answer. */
  propose(response: Fields, knownId = response.string('id')): Proposal {
    this.#response = response;
    this.#knownId = knownId;
    const turn = nextTurn(this.#asked.conversation);
    const hosted: Part[] = [];
    for (const item of this.items) {
      if (item.held) this.#calls.set(item, this.#callOf(item, response));
      const parts = this.#partsOf(item, turn);
      if (item.hosted) hosted.push(...parts);
      const id = item.fields.string('id');
      // A compaction stands for the whole conversation, so its id stays unknown and thereby untrusted.
      if (id && item.type !== 'compaction') this.#stored.set(id, parts);
    }
    return {
      calls: [...this.#calls.values()],
      hosted,
      ids: storedIds(this.#asked, knownId),
      items: this.#stored,
      model: response.string('model'),
      usage: readUsage(response.object('usage'), 'input_tokens', 'output_tokens'),
    };
  }

  #callOf(item: Item, response: Fields): ToolCall {
    const call = item.call(item === this.items.at(-1) && response.get('status') === 'incomplete');
    // `functions` is the namespace of a call that names none.
    const inDefault = `functions.${call.tool}`;
    const { namespaces, conversation } = this.#asked;
    const meant = namespaces.has(inDefault) && !conversation.tools.some(({ name }) => name === call.tool);
    return meant ? { ...call, tool: inDefault } : call;
  }

  #partsOf(item: Item, turn: number): Part[] {
    const call = this.#calls.get(item);
    if (call) return [{ role: 'assistant', kind: 'call', text: call.raw, turn, call }];
    if (item.hosted) return [hostedResult(item.hosted, item.fields.raw(), turn)];
    return item.type === 'message' ? [{ role: 'assistant', kind: 'text', text: item.text, turn }] : [];
  }

  settle({ calls, notice }: Release): { released: Map<Item, CallItem>; repair?: string } {
    const released = new Map<Item, CallItem>();
    const missing: string[] = [];
    for (const [index, [item, proposed]] of [...this.#calls].entries()) {
      const call = calls[index];
      const refusal = call ? undefined : refusalItem(proposed, notice || WITHHELD);
      if (call) released.set(item, callItem(call, item.fields));
      if (refusal) missing.push(refusal);
    }
    // A client that sends items back by reference carries the approval's id only in this one.
    const turn = nextTurn(this.#asked.conversation);
    if (notice) this.#stored.set(this.noticeId, [{ role: 'assistant', kind: 'text', text: notice, turn }]);
    const lastId = this.#response?.string('id');
    if (!notice && missing.length === 0 && lastId === this.#knownId) return { released };
    const ours = { [this.noticeId]: plainMessage('assistant', notice) };
    const repair: Repair = { previous: lastId === this.#knownId ? undefined : lastId, missing, ours };
    return { released, repair: JSON.stringify(repair) };
  }

  retry(sent: JsonDocument, results: readonly string[]): JsonEdit[] {
    this.#relay.nextRound(this.#response?.get('usage'));
    const body = Fields.ofRequest(sent);
    const replies = [...this.#calls.values()].map((call, index) => {
      const text = results[index] ?? '';
      return refusalItem(call, text) ?? plainMessage('user', text);
    });
    // A stored conversation has this turn already.
    const input = body.has('conversation') ? replies : [...inputOf(body), ...this.#replay(body), ...replies];
    this.items = [];
    this.#calls = new Map();
    return [{ op: 'set', path: ['input'], json: jsonList(input) }];
  }

  #replay(body: Fields): string[] {
    const stored = body.get('store') !== false;
    return this.items.flatMap((item) => {
      const { type, fields } = item;
      if (type === 'reasoning') return stored || fields.has('encrypted_content') ? [fields.raw()] : [];
      const call = this.#calls.get(item);
      if (call && !refusalItem(call, '')) return [];
      const whole = call ? Fields.ofAnswer(callItem(replayable(call), fields).done) : fields;
      return [stored || item.hosted ? whole.raw() : withoutId(whole)];
    });
  }
}

const isShell = ({ name }: { name: string }): boolean => name === 'shell';
