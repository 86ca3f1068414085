// One item of an answer. A stream gives its text in deltas and then repeats it, up to four times.

import { malformedCall } from '../../conversation/call.ts';
import type { ToolCall } from '../../conversation/types.ts';
import { cutOff, unknownCall } from '../shared/calls.ts';
import type { Fields } from '../shared/fields.ts';
import type { Relay } from '../shared/relay.ts';
import { callOf, hostedSource, isCall, isInert } from './shapes.ts';

export const CHANNEL = 'text';
const TEXT_FIELDS = ['text', 'refusal', 'transcript'];

type Text = { original: string; checked: string };

export class Item {
  readonly type: string;
  /** The hosted tool whose work this is. */
  readonly hosted: string | undefined;
  /** A call, or something unknown that may be one. */
  readonly held: boolean;
  /** The fullest form so far. */
  fields: Fields;
  done = false;
  disputed = false;
  readonly #texts = new Map<string, Text>();
  readonly #relay: Relay;

  /** `hostedShell`: the request's shell runs in the provider's container. */
  constructor(fields: Fields, relay: Relay, hostedShell: boolean) {
    const type = fields.requiredString('type');
    this.type = type;
    this.fields = fields;
    this.#relay = relay;
    this.hosted = hostedShell && type.startsWith('shell_call') ? 'shell' : hostedSource(type, fields);
    this.held = !this.hosted && !isInert(type) && type !== 'message' && type !== 'reasoning' && type !== 'compaction';
  }

  /** All its text, as the model wrote it. */
  get text(): string {
    return [...this.#texts.values()].map(({ original }) => original).join('');
  }

  /** Takes a whole form of the item, and has the text in it checked. */
  take(fields: Fields): void {
    if (fields.get('type') !== this.type) throw fields.invalid('changes on the way', 'type');
    if (this.fields.get('execution') === 'server' && fields.get('execution') !== 'server') {
      throw fields.invalid('changes on the way', 'execution');
    }
    this.fields = fields;
    if (this.type !== 'message' && this.type !== 'reasoning') return;
    if (typeof fields.get('content') === 'string') this.repeat('content:0', fields, 'content');
    else for (const [index, part] of fields.list('content').entries()) this.repeatPart(`content:${index}`, part);
    for (const [index, part] of fields.list('summary').entries()) this.repeatPart(`summary:${index}`, part);
  }

  /** `slot` names one text within the item. */
  extend(slot: string, event: Fields): void {
    const delta = event.string('delta');
    if (!delta) return;
    this.#check(slot, delta, (checked) => {
      if (checked !== delta) event.set('delta', checked);
    });
  }

  repeatPart(slot: string, part: Fields): void {
    for (const name of TEXT_FIELDS) this.repeat(slot, part, name);
  }

  /** Text that was checked as deltas gets the same edits. Whatever is new in it is checked now. */
  repeat(slot: string, owner: Fields, name: string): void {
    const whole = owner.string(name);
    if (!whole) return;
    if (!whole.startsWith(this.#text(slot).original)) {
      this.#relay.checkAlone(owner, name);
      return;
    }
    const text = this.#text(slot);
    if (whole.length > text.original.length) this.#check(slot, whole.slice(text.original.length), () => {});
    this.#relay.outlet.send(() => {
      owner.set(name, text.checked);
      return '';
    });
  }

  #text(slot: string): Text {
    const text = this.#texts.get(slot) ?? { original: '', checked: '' };
    this.#texts.set(slot, text);
    return text;
  }

  #check(slot: string, piece: string, take: (checked: string) => void): void {
    const text = this.#text(slot);
    text.original += piece;
    this.#relay.check(this.type === 'message' ? CHANNEL : 'reasoning', piece, (checked) => {
      text.checked += checked;
      take(checked);
    });
  }

  call(truncated: boolean): ToolCall {
    const { type, fields } = this;
    if (!isCall(type)) return unknownCall('', type, fields.raw());
    const call = callOf(type, fields.unambiguous());
    if (!this.done || truncated || fields.get('status') === 'incomplete') return cutOff(call);
    if (!call.id) return malformedCall(call, call.raw, 'The call has no id.');
    return this.disputed ? malformedCall(call, call.raw, 'The events and the final response disagree on it.') : call;
  }
}
