// One upstream answer. A whole message and a stream's delta have the same fields, so both are read here.
import type { Conversation } from '../../conversation/types.ts';
import type { JsonDocument, JsonEdit } from '../../text/json.ts';
import { cutOff, hostedResult, nextTurn, replayable } from '../shared/calls.ts';
import { Fields, jsonObject } from '../shared/fields.ts';
import { readUsage } from '../shared/openai.ts';
import { appendTo } from '../shared/reader.ts';
import { frame, type Relay } from '../shared/relay.ts';
import type { Proposal, Release } from '../types.ts';
import { CallDrafts, callMembers, finishReason, LEGACY, type WireCall } from './calls.ts';

const REASONING = ['reasoning_content', 'reasoning'];

export class Choice {
  readonly index: number;
  readonly channel: string;
  readonly drafts = new CallDrafts();
  calls: WireCall[] = [];
  reason: string | undefined;
  /** The model's own words and reasoning, for when it is asked again. */
  readonly said: Record<string, string> = {};
  readonly reasoningDetails: unknown[] = [];

  constructor(index: number) {
    this.index = index;
    this.channel = `text:${index}`;
  }
}

/** What a choice ends with once the calls are decided. */
export type Ending = {
  readonly choice: Choice;
  readonly calls: readonly WireCall[];
  readonly notice: string;
  readonly reason: string;
};

export class ChatRound {
  readonly choices = new Map<number, Choice>();
  usage: Fields | undefined;
  #model: string | undefined;
  readonly #citations: unknown[] = [];
  readonly #relay: Relay;

  constructor(relay: Relay) {
    this.#relay = relay;
  }

  /** Returns false for an error in place of an answer. */
  readEnvelope(envelope: Fields): boolean {
    if (envelope.get('error')) {
      this.#relay.upstreamFailed(envelope.get('error'), frame(`{"error":${envelope.raw('error')}}`));
      return false;
    }
    this.#model ||= envelope.string('model');
    this.usage = envelope.object('usage') ?? this.usage;
    return true;
  }

  choice(fields: Fields, position: number): Choice {
    const index = fields.number('index') ?? position;
    const choice = this.choices.get(index) ?? new Choice(index);
    this.choices.set(index, choice);
    choice.reason = fields.string('finish_reason') || choice.reason;
    return choice;
  }

  /** Has all that a client may render checked, apart from `content` as a string. Returns whether there was any. */
  checkAsides(choice: Choice, message: Fields): boolean {
    let found = this.#checkBlocks(choice, message, 'content', choice.channel);
    for (const name of REASONING) {
      if (typeof message.get(name) === 'string') found = this.check(choice, message, name) || found;
    }
    found = this.check(choice, message, 'refusal') || found;
    const audio = message.object('audio');
    if (audio) this.#relay.checkField(choice.channel, audio, 'transcript');
    const details = message.list('reasoning_details');
    for (const detail of details) this.#checkDetail(choice, detail);
    const citations = message.list('annotations');
    for (const citation of citations) this.#citations.push(citation.value);
    return found || audio !== undefined || details.length > 0 || citations.length > 0;
  }

  check(choice: Choice, message: Fields, name: string): boolean {
    if (!message.get(name)) return false;
    const channel = name === 'content' ? choice.channel : `${name}:${choice.index}`;
    choice.said[name] = (choice.said[name] ?? '') + this.#relay.checkField(channel, message, name);
    return true;
  }

  /** Mistral's content is a list of text and thinking blocks. */
  #checkBlocks(choice: Choice, owner: Fields, name: string, channel: string): boolean {
    if (!Array.isArray(owner.get(name))) return false;
    for (const block of owner.list(name)) {
      const type = block.get('type');
      if (type === 'text') this.#relay.checkField(channel, block, 'text');
      else if (type === 'thinking' && name !== type) this.#checkBlocks(choice, block, type, `thinking:${choice.index}`);
      else if (type !== 'reference') throw block.invalid('is a kind of content that sluis does not know');
    }
    return true;
  }

  #checkDetail(choice: Choice, detail: Fields): void {
    choice.reasoningDetails.push(detail.value);
    // A stream brings the signature after the text, so the format has to tell that one will come.
    if (detail.get('signature') || detail.string('format')?.startsWith('anthropic')) return;
    for (const name of ['text', 'summary']) this.#relay.checkField(`details:${choice.index}`, detail, name);
  }

  propose(conversation: Conversation): Proposal {
    const calls = [];
    const together: number[][] = [];
    for (const choice of this.choices.values()) {
      const truncated = choice.reason === 'length' || choice.reason === 'content_filter';
      choice.calls = choice.drafts
        .finish()
        .map((wire, index, all) =>
          truncated && index === all.length - 1 ? { ...wire, call: cutOff(wire.call) } : wire,
        );
      if (choice.calls[0]?.extras.some((member) => member.includes('"thought_signature"'))) {
        together.push(choice.calls.map((_, index) => calls.length + index));
      }
      for (const { call } of choice.calls) calls.push(call);
    }
    // This format does not show what a hosted tool found, so one that was offered counts as having run.
    const searcher =
      conversation.tools.find((tool) => tool.hosted)?.name ?? (this.#citations.length > 0 && 'web_search');
    return {
      calls,
      together,
      hosted: searcher ? [hostedResult(searcher, JSON.stringify(this.#citations), nextTurn(conversation))] : [],
      ids: [],
      model: this.#model,
      usage: readUsage(this.usage, 'prompt_tokens', 'completion_tokens'),
    };
  }

  /** The notice goes to each choice that lost a call, or to all when none did. */
  settle({ calls: decided, notice }: Release): Ending[] {
    let next = 0;
    return [...this.choices.values()].map((choice) => {
      const calls: WireCall[] = [];
      for (const { extras } of choice.calls) {
        const call = decided[next++];
        if (call) calls.push({ call, extras });
      }
      const lost = calls.length < choice.calls.length;
      return {
        choice,
        calls,
        notice: lost || decided.every(Boolean) ? this.#relay.notice(choice.channel, notice) : '',
        reason: finishReason(calls, choice.reason),
      };
    });
  }

  /** A conversation can go on from one choice only: the first that has calls. */
  retry(sent: JsonDocument, results: readonly string[]): JsonEdit[] {
    this.#relay.nextRound(this.usage?.value);
    const choice = [...this.choices.values()].find(({ calls }) => calls.length > 0);
    if (!choice) return [];
    const calls = choice.calls.map(({ call, extras }) => ({ call: replayable(call), extras }));
    const details = choice.reasoningDetails.length > 0 ? choice.reasoningDetails : undefined;
    const turn = { role: 'assistant', content: null, ...choice.said, reasoning_details: details };
    const answers = calls.map(({ call }, index) =>
      JSON.stringify(
        call.shape === LEGACY
          ? { role: 'function', name: call.tool, content: results[index] }
          : { role: 'tool', tool_call_id: call.id, content: results[index] },
      ),
    );
    return appendTo(Fields.ofRequest(sent), 'messages', [jsonObject(turn, callMembers(calls, false)), ...answers]);
  }
}
