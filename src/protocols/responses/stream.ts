import type { SluisError } from '../../errors.ts';
import type { JsonDocument, JsonEdit } from '../../text/json.ts';
import { Fields, jsonObject, member } from '../shared/fields.ts';
import { openAiError } from '../shared/openai.ts';
import { cutShort, Relay } from '../shared/relay.ts';
import type { AnswerCodec, Composed, Outlet, Proposal, Release, Turn } from '../types.ts';
import { composeResponse } from './compose.ts';
import { ItemEvents } from './events.ts';
import { CHANNEL, type Item } from './item.ts';
import { type Asked, Output } from './output.ts';
import type { CallItem } from './shapes.ts';
import { ItemWriter } from './writer.ts';

const OPENING = new Set(['response.created', 'response.in_progress', 'response.queued']);

type Kept = { readonly event: Fields; readonly type: string; readonly item: Item | undefined };

export class ResponsesStream implements AnswerCodec {
  readonly #relay: Relay;
  readonly #writer: ItemWriter;
  readonly #asked: Asked;
  readonly #output: Output;
  #events: ItemEvents;
  #kept: Kept[] = [];
  #ending: Fields | undefined;
  /** The id that the client was told first. */
  #id: string | undefined;

  constructor(outlet: Outlet, asked: Asked) {
    this.#relay = new Relay(outlet);
    this.#writer = new ItemWriter(this.#relay);
    this.#asked = asked;
    this.#output = new Output(this.#relay, asked);
    this.#events = new ItemEvents(this.#output);
  }

  read(data: string): void {
    if (this.#ending || data === '' || data === '[DONE]') return;
    const event = Fields.ofAnswer(data);
    const type = event.string('type') ?? (event.has('error') ? 'error' : event.requiredString('type'));
    if (OPENING.has(type)) this.#open(event, type);
    else if (type === 'error' || type === 'response.failed') this.#readFailure(event);
    else if (type === 'response.completed' || type === 'response.incomplete') this.#readEnding(event);
    else if (type === 'keepalive' || type === 'ping') this.keepAlive();
    else {
      if (type === 'response.audio.transcript.delta') this.#relay.checkField('transcript', event, 'delta');
      this.#pass({ event, type, item: this.#events.read(event, type) }, data);
    }
  }

  #open(event: Fields, type: string): void {
    const response = event.requiredObject('response');
    this.#id ??= response.string('id');
    if (response.list('output').length > 0) response.set('output', []);
    if (!this.#relay.continued) this.#writer.pass(event, type);
  }

  #pass(entry: Kept, data: string): void {
    const { event, type, item } = entry;
    if (!item?.held && this.#kept.length === 0) {
      this.#writer.pass(event, type, item);
      return;
    }
    this.#relay.keep(data);
    // A call is written anew, so its events only mark its place.
    if (!item?.held || this.#kept.at(-1)?.item !== item) this.#kept.push(entry);
  }

  /** SDKs raise only on `error`, and Codex reads the cause from `response.failed`. So the client gets both. */
  #readFailure(event: Fields): void {
    const response = event.object('response');
    const cause = (response ?? event).ifObject('error') ?? event;
    const error = { code: cause.get('code') ?? null, message: cause.get('message') ?? 'The response failed.' };
    const failed = { id: this.#id, object: 'response', status: 'failed', output: [], error };
    const wire = this.#errorEvent({ ...error, param: cause.get('param') ?? null });
    this.#relay.upstreamFailed(error, wire + this.#writer.wire('response.failed', { response: failed }));
  }

  /** Clients look for the cause at the top or under `error`. */
  #errorEvent(error: { readonly code: unknown; readonly message: unknown; readonly param: unknown }): string {
    const { code, message, param } = error;
    return this.#writer.wire('error', { code, message, param, error });
  }

  #readEnding(event: Fields): void {
    const response = event.requiredObject('response');
    this.#ending = event;
    this.#events.compare(response);
    if (response.has('output_text')) response.setJson('output_text', null);
  }

  end(): Proposal {
    this.#relay.assertNoFailure();
    if (!this.#ending) throw cutShort();
    return this.#output.propose(this.#ending.requiredObject('response'), this.#id);
  }

  release(release: Release) {
    const ending = this.#ending;
    if (!ending) throw cutShort();
    const response = ending.requiredObject('response');
    const { items, noticeId } = this.#output;
    const { released, repair } = this.#output.settle(release);
    this.#sendKept(released);
    // It comes last, so that reasoning stays next to a call that is released.
    if (release.notice) this.#writer.message(noticeId, this.#relay.notice(CHANNEL, release.notice));
    if (release.notice || this.#relay.continued || items.some((item) => item.held)) {
      for (const item of items) if (!item.held) this.#writer.include(item);
      this.#relay.outlet.send(() => {
        response.setJson('output', this.#writer.output());
        return '';
      });
    }
    if (this.#relay.continued && this.#id) response.set('id', this.#id);
    if (release.data !== undefined) response.set('sluis', release.data);
    this.#relay.addUsage(response, 'usage');
    this.#writer.pass(ending, ending.requiredString('type'));
    return { repair };
  }

  #sendKept(released: Map<Item, CallItem>): void {
    for (const { event, type, item } of this.#kept) {
      if (!item?.held) {
        this.#writer.pass(event, type, item);
        continue;
      }
      const call = released.get(item);
      if (call) this.#writer.call(call);
      released.delete(item);
    }
  }

  retry(sent: JsonDocument, results: readonly string[]): JsonEdit[] {
    this.#sendKept(new Map());
    this.#events = new ItemEvents(this.#output);
    this.#kept = [];
    this.#ending = undefined;
    return this.#output.retry(sent, results);
  }

  compose(turn: Turn): Composed {
    const { head, message, item, composed } = composeResponse(this.#asked, turn);
    this.#writer.event('response.created', { response: { ...head, status: 'in_progress', output: [], usage: null } });
    if (message) this.#writer.message(message.id, turn.text);
    if (item) this.#writer.call(item);
    const response = jsonObject(head, [member('output', this.#writer.output())]);
    this.#writer.event('response.completed', {}, [member('response', response)]);
    return composed;
  }

  /** Codex times out on comments, and the OpenAI SDK throws when this event comes first. */
  keepAlive(): void {
    if (this.#writer.started) this.#writer.event('keepalive');
  }

  fail(error: SluisError): void {
    this.#relay.fail(this.#errorEvent(openAiError(error)));
  }
}
