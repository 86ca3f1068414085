import type { Conversation } from '../../conversation/types.ts';
import type { SluisError } from '../../errors.ts';
import type { JsonDocument, JsonEdit } from '../../text/json.ts';
import { newId } from '../shared/calls.ts';
import { Fields, jsonObject } from '../shared/fields.ts';
import { OPENAI, secondsNow } from '../shared/openai.ts';
import { cutShort, frame, frameLine, Relay } from '../shared/relay.ts';
import type { AnswerCodec, Composed, Outlet, Proposal, Release, Turn } from '../types.ts';
import { approved, callMembers, LEGACY, type WireCall } from './calls.ts';
import { ChatRound, type Choice, type Ending } from './round.ts';
import { TextChunks } from './text-chunks.ts';

const DONE = '[DONE]';
/** Some servers change more than the text, and then learning each chunk's form would only cost time. */
const MAX_FORMS = 4;

type Kept = {
  readonly chunk: Fields;
  readonly hasText: boolean;
  readonly finishing: readonly { readonly choice: Choice; readonly fields: Fields }[];
};

export class ChatStream implements AnswerCodec {
  readonly #relay: Relay;
  readonly #conversation: Conversation;
  #round: ChatRound;
  #kept: Kept[] = [];
  #holding = false;
  #done = false;
  #plain: { readonly form: TextChunks; readonly choice: Choice } | undefined;
  #forms = 0;
  /** The first chunk with an id, whose envelope the chunks that we write repeat. */
  #first: Fields | undefined;
  #envelope: string[] | undefined;
  /** The choices whose role the client has, or will get from a kept chunk. */
  readonly #introduced = new Set<number>();

  constructor(outlet: Outlet, conversation: Conversation) {
    this.#relay = new Relay(outlet);
    this.#conversation = conversation;
    this.#round = new ChatRound(this.#relay);
  }

  read(data: string, event?: string): void {
    if (this.#done || data === '' || event === 'ping') return;
    this.#done = data.startsWith(DONE);
    if (this.#done || (!this.#holding && this.#readPlain(data))) return;
    const chunk = Fields.ofAnswer(data);
    if (!this.#round.readEnvelope(chunk)) return;
    if (!this.#first && chunk.get('id')) this.#first = chunk;
    if (this.#relay.continued && this.#first) chunk.set('id', this.#first.get('id'));
    if (this.#forms < MAX_FORMS && !this.#relay.continued) this.#learn(chunk);
    const { hasText, hasCall, finishing } = this.#readChoices(chunk);
    this.#holding ||= hasCall || finishing.length > 0;
    if (!this.#holding) {
      this.#relay.sendEvent(chunk);
      return;
    }
    this.#relay.keep(data);
    if (!hasCall || hasText || finishing.length > 0 || chunk.has('usage'))
      this.#kept.push({ chunk, hasText, finishing });
  }

  #learn(chunk: Fields): void {
    const [fields, second] = chunk.list('choices');
    const delta = fields?.object('delta');
    if (!fields || !delta || second || chunk.has('usage') || fields.has('finish_reason')) return;
    const text = delta.get('content');
    const isAlone = Object.keys(delta.value).every((key) => key === 'content' || delta.value[key] === null);
    if (typeof text !== 'string' || text === '' || !isAlone) return;
    this.#forms++;
    const form = TextChunks.like(chunk, delta);
    this.#plain = form && { form, choice: this.#round.choice(fields, 0) };
  }

  #readPlain(data: string): boolean {
    const text = this.#plain?.form.textOf(data);
    if (!this.#plain || text === undefined) return false;
    const { form, choice } = this.#plain;
    choice.said.content = (choice.said.content ?? '') + text;
    this.#relay.outlet.text(choice.channel, text, (checked) =>
      frameLine(checked === text ? data : form.withText(checked)),
    );
    return true;
  }

  #readChoices(chunk: Fields) {
    let hasText = false;
    let hasCall = false;
    const finishing = [];
    for (const fields of chunk.list('choices')) {
      // The OpenAI SDK would take calls from it.
      if (fields.has('message')) throw fields.invalid('has no place in a stream', 'message');
      const choice = this.#round.choice(fields, 0);
      if (fields.get('finish_reason')) finishing.push({ choice, fields });
      const delta = fields.object('delta');
      if (!delta) continue;
      const hasAsides = this.#round.checkAsides(choice, delta);
      const hasContent = !Array.isArray(delta.get('content')) && this.#round.check(choice, delta, 'content');
      hasText ||= hasAsides || hasContent;
      if (choice.drafts.read(delta, false)) {
        hasCall = true;
        delta.setJson('tool_calls', null);
        delta.setJson(LEGACY, null);
      }
      if (delta.has('role')) this.#readRole(choice, delta, hasText, hasCall);
    }
    return { hasText, hasCall, finishing };
  }

  /** We add no second role, since the Python SDK would join the two. A call's role comes with its release. */
  #readRole({ index }: Choice, delta: Fields, hasText: boolean, hasCall: boolean): void {
    if ((hasCall && !hasText) || (this.#relay.continued && this.#introduced.has(index))) delta.setJson('role', null);
    else if (hasText || !this.#holding) this.#introduced.add(index);
  }

  end(): Proposal {
    this.#relay.assertNoFailure();
    const choices = [...this.#round.choices.values()];
    if (!this.#done && (choices.length === 0 || choices.some((choice) => !choice.reason))) throw cutShort();
    return this.#round.propose(this.#conversation);
  }

  release(release: Release) {
    const untouched = release.calls.length === 0 && release.notice === '' && release.data === undefined;
    const closing = untouched ? this.#kept : this.#sendKeptText();
    if (!untouched) this.#close(this.#round.settle(release), closing, release.data);
    for (const { chunk } of closing) {
      this.#relay.addUsage(chunk, 'usage');
      this.#relay.sendEvent(chunk);
    }
    this.#relay.outlet.send(frame(DONE));
    return {};
  }

  /** Sends the kept chunks that have text, without their finish reasons, and returns the others. */
  #sendKeptText(): Kept[] {
    for (const { chunk, finishing } of this.#kept.filter(({ hasText }) => hasText)) {
      for (const { fields } of finishing) fields.set('finish_reason', null);
      this.#relay.addUsage(chunk, 'usage');
      this.#relay.sendEvent(chunk);
    }
    return this.#kept.filter(({ hasText }) => !hasText);
  }

  #close(endings: readonly Ending[], closing: readonly Kept[], data: unknown): void {
    const reasons = new Map(endings.map(({ choice, reason }) => [choice, reason]));
    const finished = new Set<Choice>();
    for (const { choice, fields } of closing.flatMap(({ finishing }) => finishing)) {
      fields.set('finish_reason', reasons.get(choice));
      finished.add(choice);
    }
    for (const { choice, notice, calls, reason } of endings) {
      this.#sendTurn(choice.index, notice, calls, data);
      if (!finished.has(choice)) this.#sendChoice({ index: choice.index, finish_reason: reason }, '{}');
    }
  }

  #sendTurn(index: number, text: string, calls: readonly WireCall[], data: unknown): void {
    const delta = { role: this.#introduced.has(index) ? undefined : 'assistant', content: text || undefined };
    this.#sendChoice({ index, finish_reason: null }, jsonObject(delta, callMembers(calls, true)), data);
  }

  #sendChoice(choice: object, delta: string, data?: unknown): void {
    const { model } = this.#conversation;
    this.#envelope ??= this.#first?.membersExcept(['choices', 'usage', 'sluis']) ?? [
      `"id":"${newId('chatcmpl-')}","object":"chat.completion.chunk"`,
      `"created":${secondsNow()},"model":${JSON.stringify(model)}`,
    ];
    const members = [...this.#envelope, `"choices":[${jsonObject(choice, [`"delta":${delta}`])}]`];
    if (data !== undefined) members.push(`"sluis":${JSON.stringify(data)}`);
    this.#relay.outlet.send(frame(jsonObject({}, members)));
  }

  retry(sent: JsonDocument, results: readonly string[]): JsonEdit[] {
    this.#sendKeptText();
    const edits = this.#round.retry(sent, results);
    this.#round = new ChatRound(this.#relay);
    this.#kept = [];
    this.#plain = undefined;
    this.#holding = false;
    this.#done = false;
    return edits;
  }

  compose({ text, call, data }: Turn): Composed {
    const { calls, reason } = approved(call, this.#conversation.model);
    this.#sendTurn(0, text, calls, data);
    this.#sendChoice({ index: 0, finish_reason: reason }, '{}');
    this.#relay.outlet.send(frame(DONE));
    return { ids: [] };
  }

  keepAlive(): void {
    this.#relay.outlet.send(': keep-alive\n\n');
  }

  fail(error: SluisError): void {
    this.#relay.fail(frame(OPENAI.errorBody(error)));
  }
}
