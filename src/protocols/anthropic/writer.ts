// Writes the events of the client's stream, whose block indexes count only what it gets.
import type { ToolCall } from '../../conversation/types.ts';
import { type Fields, jsonObject, member } from '../shared/fields.ts';
import { frame, type Relay } from '../shared/relay.ts';
import { callBlock } from './blocks.ts';
import { type Block, textBlock } from './round.ts';

export class BlockWriter {
  readonly #relay: Relay;
  readonly #indexes = new Map<Block, number>();
  #next = 0;

  constructor(relay: Relay) {
    this.#relay = relay;
  }

  /** Passes on an upstream event of a block. */
  pass(event: Fields, type: string, block: Block): void {
    if (!this.#indexes.has(block)) this.#indexes.set(block, this.#next++);
    event.set('index', this.#indexes.get(block));
    // The client drops an incomplete block, and the next one takes its index.
    if (type === 'content_block_stop' && block.state === 'incomplete') this.#next--;
    this.#relay.sendEvent(event, type);
  }

  event(type: string, fields: object = {}, members: readonly string[] = []): void {
    this.#relay.outlet.send(frame(jsonObject({ type, ...fields }, members), type));
  }

  text(text: string): void {
    if (text) this.#block(textBlock(''), { type: 'text_delta', text });
  }

  /** Some clients read a call's input from deltas alone. */
  call(call: ToolCall, original?: Fields): void {
    this.#block(callBlock(call, '{}', original), { type: 'input_json_delta', partial_json: call.raw });
  }

  #block(start: string, delta: object): void {
    const index = this.#next++;
    this.event('content_block_start', { index }, [member('content_block', start)]);
    this.event('content_block_delta', { index, delta });
    this.event('content_block_stop', { index });
  }
}
