// Sorts the events of one upstream stream to their items, and compares these with the final response.
import { mayHoldCall } from '../shared/calls.ts';
import { Fields } from '../shared/fields.ts';
import type { Item } from './item.ts';
import type { Output } from './output.ts';
import { argumentsOf, callHead, isCall } from './shapes.ts';

/** By the middle of an event's type, the list in the item that its text belongs to. */
const TEXT_EVENTS = new Map([
  ['output_text', 'content'],
  ['refusal', 'content'],
  ['reasoning_text', 'content'],
  ['content_part', 'content'],
  ['reasoning_summary_text', 'summary'],
  ['reasoning_summary_part', 'summary'],
]);
const CALL_EVENTS = /^(?:function_call_arguments|custom_tool_call_input)$/;

export class ItemEvents {
  readonly #output: Output;
  /** By output index and by id. Not every server sends both. */
  readonly #items = new Map<unknown, Item>();
  #latest: Item | undefined;

  constructor(output: Output) {
    this.#output = output;
  }

  /** Returns the item of an event, and undefined for one about the whole response. */
  read(event: Fields, type: string): Item | undefined {
    const [, subject = '', step] = type.split('.');
    if (subject === 'output_item') return this.#readItem(event, step === 'done');
    const list = TEXT_EVENTS.get(subject);
    const key = event.get('output_index') ?? event.get('item_id');
    const item = key === undefined && list ? this.#latest : this.#items.get(key);
    if (item?.held || (item?.hosted && !list && !CALL_EVENTS.test(subject))) return item;
    if (!list) return mayHoldCall(type, event.raw()) ? this.#withhold(type) : item;
    if (!item) throw event.invalid('belongs to no item', 'output_index');
    const slot = `${list}:${event.number(`${list}_index`) ?? 0}`;
    if (step === 'delta') item.extend(slot, event);
    else item.repeatPart(slot, event.object('part') ?? event);
    return item;
  }

  #readItem(event: Fields, done: boolean): Item {
    const fields = event.requiredObject('item');
    const keys = [event.get('output_index'), fields.get('id')].filter((key) => key !== undefined);
    const known = keys.length > 0 ? this.#items.get(keys[0]) : this.#latest;
    const item = done && known && !known.done ? known : this.#output.add(fields);
    for (const key of keys) this.#items.set(key, item);
    this.#latest = item;
    item.take(fields);
    item.done = done;
    return item;
  }

  /** Stands in for an event that we do not know, so that it is withheld and named. */
  #withhold(type: string): Item {
    const name = `${type} event`;
    const item = this.#items.get(name) ?? this.#output.add(Fields.ofAnswer(JSON.stringify({ type: name })));
    this.#items.set(name, item);
    return item;
  }

  /** Some clients act on the events and some on the final response, so a call has to be the same in both. */
  compare(response: Fields): void {
    const snapshot = response.list('output');
    // Some servers leave the list empty to save bytes.
    const unconfirmed = new Set(snapshot.length > 0 ? this.#output.items : []);
    for (const [index, fields] of snapshot.entries()) {
      const streamed = this.#items.get(fields.get('id')) ?? this.#items.get(index);
      const known = streamed && streamed.type === fields.get('type') && unconfirmed.delete(streamed);
      const item = known ? streamed : this.#output.add(fields);
      if (!known || !item.held) item.take(fields);
      item.done ||= !known;
      item.disputed = !known || (item.held && !sameCall(item, fields));
    }
    for (const item of unconfirmed) item.disputed = true;
  }
}

function sameCall({ type, fields }: Item, other: Fields): boolean {
  const identity = (item: Fields) => JSON.stringify([callHead(type, item), argumentsOf(type, item)]);
  return isCall(type) && identity(fields) === identity(other);
}
