// The blocks of one upstream message, whether they came whole or in deltas.
import { jsonCall, malformedCall } from '../../conversation/call.ts';
import type { Conversation, Part, ToolCall, Usage } from '../../conversation/types.ts';
import type { JsonDocument, JsonEdit } from '../../text/json.ts';
import { cutOff, hostedResult, newId, nextTurn, replayable, unknownCall } from '../shared/calls.ts';
import { Fields, jsonList, jsonObject, member } from '../shared/fields.ts';
import { appendTo } from '../shared/reader.ts';
import type { Relay } from '../shared/relay.ts';
import type { Proposal, Release } from '../types.ts';
import { callBlock, callHead, hostedSource, isInert, isThinking } from './blocks.ts';

export const CHANNEL = 'text';
const TRUNCATED = ['max_tokens', 'model_context_window_exceeded', 'server_timeout', 'refusal'];

export class Block {
  readonly fields: Fields;
  readonly type: string;
  /** A call, or something unknown that may be one. */
  readonly held: boolean;
  /** By field, the text that its deltas have added. */
  readonly filled: Record<string, string> = {};
  state: 'open' | 'complete' | 'incomplete';

  constructor(fields: Fields, state: Block['state']) {
    const type = fields.requiredString('type');
    this.fields = fields;
    this.type = type;
    this.state = state;
    this.held = !(type === 'text' || type === 'compaction' || isThinking(type) || isInert(type) || hostedSource(type));
  }

  get input(): string {
    return this.filled.input || (this.fields.has('input') ? this.fields.raw('input') : '{}');
  }

  /** The block as the model made it. */
  whole(): string {
    const added = Object.entries(this.filled).map(([name, text]) =>
      member(name, name === 'input' ? this.input : JSON.stringify((this.fields.string(name) ?? '') + text)),
    );
    return jsonObject({}, [...this.fields.membersExcept(Object.keys(this.filled)), ...added]);
  }
}

/** For each block that goes to the client: the call to write in its place, or `true` for the block itself. */
export type Survivors = Map<Block, ToolCall | true>;

export const textBlock = (text: string): string => JSON.stringify({ type: 'text', text });

export class AnthropicRound {
  readonly blocks: Block[] = [];
  model: string | undefined;
  stopReason: string | undefined;
  usage: Record<string, unknown> = {};
  readonly #calls = new Map<Block, ToolCall>();
  readonly #relay: Relay;

  constructor(relay: Relay) {
    this.#relay = relay;
  }

  add(fields: Fields, state: Block['state']): Block {
    const block = new Block(fields, state);
    if (block.type === 'text') this.#relay.checkField(CHANNEL, fields, 'text');
    this.blocks.push(block);
    return block;
  }

  /** Stands in for an event that we do not know, so that it is withheld and named. */
  withhold(type: string): Block {
    return this.add(Fields.ofAnswer(JSON.stringify({ type: `${type} event` })), 'complete');
  }

  /** The counts in a stream's later events are totals. */
  readUsage(usage: Fields | undefined): void {
    const counts = Object.entries(usage?.value ?? {}).filter(([, count]) => count !== null);
    this.usage = { ...this.usage, ...Object.fromEntries(counts) };
  }

  /** A signature covers all before it, and the client's history will lack the calls of earlier rounds. */
  shows(block: Block): boolean {
    return !block.held && !(this.#relay.continued && isThinking(block.type));
  }

  propose(conversation: Conversation): Proposal {
    const hosted: Part[] = [];
    for (const [index, block] of this.blocks.entries()) {
      const source = hostedSource(block.type);
      if (source) hosted.push(hostedResult(source, block.fields.raw(), nextTurn(conversation)));
      const takenOver = block.state === 'incomplete' && this.blocks[index + 1]?.type === 'fallback';
      if (block.held && !takenOver) this.#calls.set(block, this.#callOf(block));
    }
    return { calls: [...this.#calls.values()], hosted, ids: [], model: this.model, usage: this.#total() };
  }

  #callOf(block: Block): ToolCall {
    const { type, fields, state } = block;
    if (type !== 'tool_use' && type !== 'incomplete_tool_use') return unknownCall('', type, fields.raw());
    const head = callHead(fields);
    if (!head.tool) return malformedCall(head, block.input, 'The call names no tool.');
    const call = jsonCall({ ...head, id: head.id || newId('toolu_') }, block.input);
    const truncated = block === this.blocks.at(-1) && TRUNCATED.includes(this.stopReason ?? '');
    return state === 'complete' && type === 'tool_use' && !truncated ? call : cutOff(call);
  }

  #total(): Usage {
    const count = (name: string) => Number(this.usage[name]) || 0;
    const [read, written] = [count('cache_read_input_tokens'), count('cache_creation_input_tokens')];
    return {
      input_tokens: count('input_tokens') + read + written,
      output_tokens: count('output_tokens'),
      cache_read_tokens: read,
      cache_write_tokens: written,
    };
  }

  settle(calls: Release['calls']): Survivors {
    const survivors: Survivors = new Map();
    let next = 0;
    let changed = false;
    for (const block of this.blocks) {
      const proposed = this.#calls.get(block);
      const call = proposed && calls[next++];
      if (call) survivors.set(block, call);
      changed ||= call?.raw !== proposed?.raw;
      // Thinking is signed over the calls before it.
      if (this.shows(block) && !(changed && isThinking(block.type))) survivors.set(block, true);
    }
    return survivors;
  }

  finalReason({ calls }: Release): string | undefined {
    return this.stopReason === 'tool_use' && !calls.some(Boolean) ? 'end_turn' : this.stopReason;
  }

  retry(sent: JsonDocument, results: readonly string[]): JsonEdit[] {
    this.#relay.nextRound(this.usage);
    const said: string[] = [];
    const answers: object[] = [];
    const remarks: object[] = [];
    let next = 0;
    for (const block of this.blocks) {
      const call = this.#calls.get(block);
      const content = call && results[next++];
      if (call && block.type === 'tool_use') {
        said.push(callBlock(replayable(call), replayable(call).raw, block.fields));
        answers.push({ type: 'tool_result', tool_use_id: call.id, content, is_error: true });
      } else if (call) {
        remarks.push({ type: 'text', text: content });
      } else if (!block.held && block.state === 'complete') {
        said.push(block.whole());
      }
    }
    const turn = said.length > 0 ? [jsonObject({ role: 'assistant' }, [member('content', jsonList(said))])] : [];
    const reply = JSON.stringify({ role: 'user', content: [...answers, ...remarks] });
    return appendTo(Fields.ofRequest(sent), 'messages', [...turn, reply]);
  }
}

/** The fields of a message that we write ourselves. */
export const ownMessage = (model: string) => ({
  id: newId('msg_'),
  type: 'message',
  role: 'assistant',
  model,
  stop_sequence: null,
  usage: { input_tokens: 0, output_tokens: 0 },
});
