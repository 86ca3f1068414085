import type { Conversation } from '../../conversation/types.ts';
import type { SluisError } from '../../errors.ts';
import type { JsonDocument, JsonEdit } from '../../text/json.ts';
import { mayHoldCall, newId } from '../shared/calls.ts';
import { Fields, jsonObject, member, unreadable } from '../shared/fields.ts';
import { cutShort, frame, Relay } from '../shared/relay.ts';
import type { AnswerCodec, Composed, Outlet, Proposal, Release, Turn } from '../types.ts';
import { errorBody } from './errors.ts';
import { AnthropicRound, type Block, CHANNEL, ownMessage } from './round.ts';
import { BlockWriter } from './writer.ts';

/** By type of delta: its field, and the field of the block that it adds to. */
const DELTAS = new Map([
  ['text_delta', ['text', 'text']],
  ['input_json_delta', ['partial_json', 'input']],
  ['thinking_delta', ['thinking', 'thinking']],
  ['signature_delta', ['signature', 'signature']],
  ['compaction_delta', ['content', 'content']],
]);

type BlockEvent = { readonly event: Fields; readonly type: string; readonly block: Block };

export class AnthropicStream implements AnswerCodec {
  readonly #relay: Relay;
  readonly #writer: BlockWriter;
  readonly #conversation: Conversation;
  #round: AnthropicRound;
  readonly #open = new Map<unknown, Block>();
  #kept: BlockEvent[] = [];
  #deltas: Fields[] = [];
  #started = false;
  #stop: Fields | undefined;

  constructor(outlet: Outlet, conversation: Conversation) {
    this.#relay = new Relay(outlet);
    this.#writer = new BlockWriter(this.#relay);
    this.#conversation = conversation;
    this.#round = new AnthropicRound(this.#relay);
  }

  read(data: string): void {
    // Some gateways end every stream as Chat Completions does.
    if (this.#stop || data === '' || data === '[DONE]') return;
    if (this.#kept.length > 0 || this.#deltas.length > 0) this.#relay.keep(data);
    const event = Fields.ofAnswer(data);
    const type = event.requiredString('type');
    if (type === 'error') this.#relay.upstreamFailed(event.get('error'), frame(data, type));
    else if (type === 'ping') this.#relay.sendEvent(event, type);
    else if (this.#started === (type === 'message_start')) throw unreadable('it must have one message_start, first');
    else if (type === 'content_block_delta') this.#readDelta(event, type);
    else if (type === 'content_block_start') this.#startBlock(event);
    else if (type === 'content_block_stop') this.#stopBlock(event);
    else if (type === 'message_start') this.#start(event);
    else if (type === 'message_delta') this.#readEnding(event);
    else if (type === 'message_stop') this.#stop = event;
    else if (mayHoldCall(type, data)) this.#withhold(event, type);
    else this.#relay.sendEvent(event, type);
  }

  #start(event: Fields): void {
    const message = event.requiredObject('message');
    const blocks = message.list('content');
    this.#started = true;
    this.#round.model = message.string('model');
    this.#round.readUsage(message.object('usage'));
    if (blocks.length > 0) message.set('content', []);
    if (message.list('incomplete_content').length > 0) message.set('incomplete_content', []);
    if (!this.#relay.continued) this.#relay.sendEvent(event, 'message_start');
    // Clients run a call that stands here, so these blocks take the same way as all others.
    for (const [index, block] of blocks.entries()) {
      this.read(jsonObject({ type: 'content_block_start', index }, [member('content_block', block.raw())]));
      this.read(jsonObject({ type: 'content_block_stop', index }));
    }
  }

  #startBlock(event: Fields): void {
    if (this.#open.has(event.get('index'))) throw event.invalid('belongs to a block that is still open', 'index');
    const block = this.#round.add(event.requiredObject('content_block'), 'open');
    this.#open.set(event.get('index'), block);
    this.#pass({ event, type: 'content_block_start', block });
  }

  #blockOf(event: Fields): Block {
    const block = this.#open.get(event.get('index'));
    if (!block) throw event.invalid('belongs to no open block', 'index');
    return block;
  }

  #readDelta(event: Fields, type: string): void {
    const block = this.#blockOf(event);
    const delta = event.requiredObject('delta');
    const kind = delta.requiredString('type');
    const [from, to] = DELTAS.get(kind) ?? [];
    if (from && to) {
      if (to === 'input' && !block.held && !block.type.endsWith('tool_use')) throw delta.invalid('is not in a call');
      const text = to === 'text' && !block.held ? this.#relay.checkField(CHANNEL, delta, from) : delta.string(from);
      block.filled[to] = (block.filled[to] ?? '') + (text ?? '');
    } else if (kind !== 'citations_delta' && mayHoldCall(kind, delta.raw())) {
      this.#withhold(event, kind);
      return;
    }
    if (!block.held) this.#pass({ event, type, block });
  }

  #stopBlock(event: Fields): void {
    const block = this.#blockOf(event);
    this.#open.delete(event.get('index'));
    block.state = event.get('incomplete') ? 'incomplete' : 'complete';
    if (!block.held) this.#pass({ event, type: 'content_block_stop', block });
  }

  #withhold(event: Fields, type: string): void {
    this.#kept.push({ event, type, block: this.#round.withhold(type) });
  }

  #pass(entry: BlockEvent): void {
    if (entry.block.held || this.#kept.length > 0) this.#kept.push(entry);
    else if (this.#round.shows(entry.block)) this.#writer.pass(entry.event, entry.type, entry.block);
  }

  #readEnding(event: Fields): void {
    this.#round.stopReason = event.requiredObject('delta').string('stop_reason') ?? this.#round.stopReason;
    this.#round.readUsage(event.object('usage'));
    this.#deltas.push(event);
  }

  end(): Proposal {
    this.#relay.assertNoFailure();
    if (!this.#stop) throw cutShort();
    return this.#round.propose(this.#conversation);
  }

  release(release: Release) {
    this.#sendKept(release);
    for (const event of this.#deltas) {
      const delta = event.requiredObject('delta');
      if (delta.has('stop_reason')) delta.set('stop_reason', this.#round.finalReason(release));
      if (release.data !== undefined) event.set('sluis', release.data);
      this.#relay.addUsage(event, 'usage', this.#round.usage);
      this.#relay.sendEvent(event, 'message_delta');
    }
    if (this.#stop) this.#relay.sendEvent(this.#stop, 'message_stop');
    return {};
  }

  #sendKept({ calls, notice }: Release): void {
    const survivors = this.#round.settle(calls);
    let unsent = this.#relay.notice(CHANNEL, notice);
    for (const { event, type, block } of this.#kept) {
      if (block.held) {
        // Results must follow their calls directly, so the notice comes before the first call.
        this.#writer.text(unsent);
        unsent = '';
      }
      const survivor = survivors.get(block);
      if (survivor === true) this.#writer.pass(event, type, block);
      else if (survivor) this.#writer.call(survivor, block.fields);
    }
    this.#writer.text(unsent);
  }

  retry(sent: JsonDocument, results: readonly string[]): JsonEdit[] {
    this.#sendKept({ calls: [], notice: '' });
    const edits = this.#round.retry(sent, results);
    this.#round = new AnthropicRound(this.#relay);
    this.#open.clear();
    this.#kept = [];
    this.#deltas = [];
    this.#started = false;
    this.#stop = undefined;
    return edits;
  }

  compose({ text, call, data }: Turn): Composed {
    const message = { ...ownMessage(this.#conversation.model), content: [], stop_reason: null };
    this.#writer.event('message_start', { message });
    this.#writer.text(text);
    if (call) this.#writer.call({ ...call, id: newId('toolu_') });
    const delta = { stop_reason: call ? 'tool_use' : 'end_turn', stop_sequence: null };
    this.#writer.event('message_delta', { delta, usage: message.usage, sluis: data });
    this.#writer.event('message_stop');
    return { ids: [] };
  }

  keepAlive(): void {
    this.#writer.event('ping');
  }

  fail(error: SluisError): void {
    this.#relay.fail(frame(errorBody(error), 'error'));
  }
}
