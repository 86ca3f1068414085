import type { Conversation } from '../../conversation/types.ts';
import type { JsonDocument, JsonEdit } from '../../text/json.ts';
import { newId } from '../shared/calls.ts';
import { Fields, jsonList, jsonObject } from '../shared/fields.ts';
import { secondsNow } from '../shared/openai.ts';
import { Unstreamed } from '../shared/unstreamed.ts';
import type { AnswerCodec, Composed, Proposal, Release, Turn } from '../types.ts';
import { approved, callFields, callMembers, type WireCall } from './calls.ts';
import { ChatRound, type Choice, type Ending } from './round.ts';

const NO_USAGE = { prompt_tokens: 0, completion_tokens: 0, total_tokens: 0 };

export class ChatAnswer extends Unstreamed<Conversation> implements AnswerCodec {
  #round = new ChatRound(this.relay);
  readonly #choices = new Map<Choice, Fields>();
  /** By choice, the checked text of all upstream answers. */
  readonly #texts = new Map<number, string>();

  read(data: string): void {
    const body = Fields.ofWholeAnswer(data);
    if (!this.#round.readEnvelope(body)) return;
    if (!body.has('choices')) throw body.invalid('is missing', 'choices');
    this.body = body;
    for (const [position, fields] of body.list('choices').entries()) {
      const choice = this.#round.choice(fields, position);
      if (this.#choices.has(choice)) throw fields.invalid('is repeated', 'index');
      if (fields.has('delta')) fields.setJson('delta', null);
      this.#choices.set(choice, fields);
      this.#readMessage(choice, fields.requiredObject('message'));
    }
  }

  #readMessage(choice: Choice, message: Fields): void {
    this.#round.checkAsides(choice, message);
    choice.drafts.read(message, true);
    const text = Array.isArray(message.get('content')) ? undefined : message.string('content');
    if (!text) return;
    choice.said.content = text;
    this.relay.check(choice.channel, text, (checked) => {
      this.#texts.set(choice.index, (this.#texts.get(choice.index) ?? '') + checked);
    });
  }

  end(): Proposal {
    this.received();
    return this.#round.propose(this.asked);
  }

  release(release: Release) {
    const endings = this.#round.settle(release);
    this.send('usage', release.data, () => {
      for (const ending of endings) this.#close(ending);
    });
    return {};
  }

  #close({ choice, calls, notice, reason }: Ending): void {
    const fields = this.#choices.get(choice);
    if (!fields) return;
    const message = fields.requiredObject('message');
    const text = (this.#texts.get(choice.index) ?? '') + notice;
    if (text && Array.isArray(message.get('content'))) {
      const blocks = message.list('content').map((block) => block.json());
      message.setJson('content', jsonList([...blocks, JSON.stringify({ type: 'text', text })]));
    } else if (text) {
      message.set('content', text);
    }
    if (choice.calls.length === 0) return;
    fields.set('finish_reason', reason);
    if (standsAsJudged(message, calls)) return;
    for (const [name, json] of callFields(calls, false)) {
      if (json || message.has(name)) message.setJson(name, json);
    }
  }

  retry(sent: JsonDocument, results: readonly string[]): JsonEdit[] {
    const edits = this.#round.retry(sent, results);
    this.#round = new ChatRound(this.relay);
    this.body = undefined;
    this.#choices.clear();
    return edits;
  }

  compose({ text, call, data }: Turn): Composed {
    const { model } = this.asked;
    const { calls, reason } = approved(call, model);
    const message = jsonObject({ role: 'assistant', content: text || null, refusal: null }, callMembers(calls, false));
    const choice = jsonObject({ index: 0, finish_reason: reason, logprobs: null }, [`"message":${message}`]);
    const head = { id: newId('chatcmpl-'), object: 'chat.completion', created: secondsNow(), model };
    this.relay.outlet.send(jsonObject({ ...head, usage: NO_USAGE, sluis: data }, [`"choices":[${choice}]`]));
    return { ids: [] };
  }
}

/** Whether the message holds just these calls in the canonical form, so that its bytes can stay. */
function standsAsJudged(message: Fields, calls: readonly WireCall[]): boolean {
  const entries = message.list('tool_calls');
  if (message.has('function_call') || entries.length !== calls.length) return false;
  return calls.every(({ call }, index) => {
    const entry = entries[index];
    if (entry?.get('id') !== call.id || entry.get('type') !== 'function' || entry.has('custom')) return false;
    const called = entry.object('function');
    return called?.get('name') === call.tool && called.get('arguments') === call.raw;
  });
}
