// Writes the events of the client's stream, whose indexes and sequence numbers count only what it gets.
import { type Fields, jsonList, jsonObject, member } from '../shared/fields.ts';
import { frame, type Relay } from '../shared/relay.ts';
import type { Item } from './item.ts';
import { messageItem, outputText } from './output.ts';
import type { CallItem } from './shapes.ts';

export class ItemWriter {
  readonly #relay: Relay;
  /** What the client has, in its order: upstream items, and the text of those that we wrote. */
  readonly #output: (Item | string)[] = [];
  readonly #indexes = new Map<Item, number>();
  #sequence = 0;

  constructor(relay: Relay) {
    this.#relay = relay;
  }

  get started(): boolean {
    return this.#sequence > 0;
  }

  /** Passes on an upstream event, of an item or of the whole response. */
  pass(event: Fields, type: string, item?: Item): void {
    if (item) {
      const index = this.include(item);
      if (event.has('output_index')) event.set('output_index', index);
    }
    const sequence = event.number('sequence_number');
    // Servers start counting at 0 or at 1.
    if (!this.started) this.#sequence = sequence ?? 0;
    if (sequence !== undefined) event.set('sequence_number', this.#sequence);
    this.#sequence++;
    this.#relay.sendEvent(event, type);
  }

  /** Gives an item its place in the client's output. */
  include(item: Item): number {
    const index = this.#indexes.get(item) ?? this.#output.push(item) - 1;
    this.#indexes.set(item, index);
    return index;
  }

  /** To be called in its turn, when the items' text has been checked. */
  output(): string {
    return jsonList(this.#output.map((item) => (typeof item === 'string' ? item : item.fields.json())));
  }

  wire(type: string, fields: object = {}, members: readonly string[] = []): string {
    return frame(jsonObject({ type, ...fields, sequence_number: this.#sequence++ }, members), type);
  }

  event(type: string, fields?: object, members?: readonly string[]): void {
    this.#relay.outlet.send(this.wire(type, fields, members));
  }

  message(id: string, text: string): void {
    const item = messageItem(id, text);
    const output_index = this.#output.push(JSON.stringify(item)) - 1;
    const at = { item_id: id, output_index, content_index: 0 };
    this.event('response.output_item.added', { output_index, item: { ...item, status: 'in_progress', content: [] } });
    this.event('response.content_part.added', { ...at, part: outputText('') });
    this.event('response.output_text.delta', { ...at, delta: text, logprobs: [] });
    this.event('response.output_text.done', { ...at, text, logprobs: [] });
    this.event('response.content_part.done', { ...at, part: outputText(text) });
    this.event('response.output_item.done', { output_index, item });
  }

  call({ id, started, done, streamed }: CallItem): void {
    const output_index = this.#output.push(done) - 1;
    this.event('response.output_item.added', { output_index }, [member('item', started)]);
    if (streamed) {
      const { events, field, name, text } = streamed;
      this.event(`response.${events}.delta`, { item_id: id, output_index, delta: text });
      this.event(`response.${events}.done`, { item_id: id, output_index, name, [field]: text });
    }
    this.event('response.output_item.done', { output_index }, [member('item', done)]);
  }
}
