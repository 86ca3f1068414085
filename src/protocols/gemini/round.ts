// One upstream answer. A stream's every event has the shape of a whole answer, so both are read here.
import { jsonCall, malformedCall } from '../../conversation/call.ts';
import type { Conversation, ToolCall } from '../../conversation/types.ts';
import type { JsonDocument, JsonEdit } from '../../text/json.ts';
import { cutOff, hostedResult, nextTurn, replayable, unknownCall } from '../shared/calls.ts';
import { Fields } from '../shared/fields.ts';
import { appendTo } from '../shared/reader.ts';
import { cutShort, type Relay } from '../shared/relay.ts';
import type { Proposal, Release } from '../types.ts';
import { errorEvents } from './errors.ts';
import { callHead, hostedSource, unknownField } from './parts.ts';
import { callPart, modelContent } from './write.ts';

/** One candidate's share of one chunk. */
export type Slice = { readonly index: number; readonly fields: Fields; readonly parts: readonly Fields[] };
export type Chunk = { readonly fields: Fields; readonly slices: readonly Slice[]; readonly waits: boolean };

type Held = { readonly index: number; readonly call: ToolCall };

const HOSTED_METADATA = Object.entries({ groundingMetadata: 'web_search', urlContextMetadata: 'web_fetch' });

export class GeminiRound {
  /** By candidate, all its parts. */
  readonly parts = new Map<number, Fields[]>();
  readonly held = new Map<Fields, Held>();
  usage: Fields | undefined;
  readonly #finished = new Set<number>();
  readonly #hosted: [tool: string, text: string][] = [];
  #model: string | undefined;
  #blocked = false;
  readonly #relay: Relay;

  constructor(relay: Relay) {
    this.#relay = relay;
  }

  /** Undefined for an error in place of an answer. */
  read(data: string): Chunk | undefined {
    const fields = Fields.ofAnswer(data, 'protobuf');
    if (fields.has('error')) {
      this.#relay.upstreamFailed(fields.get('error'), errorEvents(JSON.stringify({ error: fields.get('error') })));
      return undefined;
    }
    this.#model ||= fields.string('modelVersion');
    this.usage = fields.object('usageMetadata') ?? this.usage;
    this.#blocked ||= fields.object('promptFeedback')?.has('blockReason') ?? false;
    const slices = fields.list('candidates').map((candidate, position) => this.#readCandidate(candidate, position));
    return { fields, slices, waits: this.#blocked || this.held.size > 0 || this.#finished.size > 0 };
  }

  #readCandidate(fields: Fields, position: number): Slice {
    const index = fields.number('index') ?? position;
    const parts = fields.object('content')?.list('parts') ?? [];
    const all = this.parts.get(index) ?? [];
    this.parts.set(index, all);
    if (fields.get('finishReason')) this.#finished.add(index);
    for (const part of parts) {
      all.push(part);
      this.#readPart(part, index);
    }
    for (const [name, tool] of HOSTED_METADATA) {
      if (Object.keys(fields.get(name) ?? {}).length > 0) this.#hosted.push([tool, fields.raw(name)]);
    }
    // Citations repeat pieces of the answer.
    for (const support of fields.object('groundingMetadata')?.list('groundingSupports') ?? []) {
      const segment = support.object('segment');
      if (segment) this.#relay.checkAlone(segment, 'text');
    }
    return { index, fields, parts };
  }

  #readPart(part: Fields, index: number): void {
    // A text part's signature stands for the thinking before it. It is kept, and the text is checked all the same.
    this.#relay.checkField(`${part.get('thought') ? 'thought' : 'text'}:${index}`, part, 'text');
    const hosted = hostedSource(part);
    if (hosted) this.#hosted.push([hosted, part.raw()]);
    const unknown = unknownField(part);
    const called = part.object('functionCall');
    if (called) this.held.set(part, { index, call: callOf(called) });
    else if (unknown) this.held.set(part, { index, call: unknownCall('', unknown, part.raw()) });
  }

  propose(conversation: Conversation, streamed: boolean): Proposal {
    this.#relay.assertNoFailure();
    const unfinished = this.parts.size === 0 || (streamed && this.#finished.size < this.parts.size);
    if (unfinished && !this.#blocked) throw cutShort();
    const steps = new Map<number, { signed: boolean; calls: number[] }>();
    for (const [position, [part, { index }]] of [...this.held].entries()) {
      const step = steps.get(index) ?? { signed: part.has('thoughtSignature'), calls: [] };
      steps.set(index, step);
      step.calls.push(position);
    }
    return {
      calls: [...this.held.values()].map(({ call }) => call),
      // Only a step's first call is signed, and the provider refuses the others without it.
      together: [...steps.values()].filter(({ signed }) => signed).map(({ calls }) => calls),
      hosted: this.#hosted.map(([tool, text]) => hostedResult(tool, text, nextTurn(conversation))),
      ids: [],
      model: this.#model,
      usage: this.usage && readUsage(this.usage),
    };
  }

  /** Writes the judged arguments into the calls that go out. Returns the parts that do not, and the notices. */
  settle({ calls, notice }: Release) {
    const withheld = new Set<Fields>();
    const losers = new Set<number>();
    for (const [position, [part, held]] of [...this.held].entries()) {
      const call = calls[position];
      if (!call) {
        withheld.add(part);
        losers.add(held.index);
      } else if (call.raw !== held.call.raw) {
        part.requiredObject('functionCall').setJson('args', call.raw);
      }
    }
    const told = [...(losers.size > 0 ? losers : this.parts.keys())].filter(() => notice !== '');
    return { withheld, notices: new Map(told.map((index) => [index, this.#relay.notice(`text:${index}`, notice)])) };
  }

  /** A conversation can go on from one candidate only: the first that has calls. */
  retry(sent: JsonDocument, results: readonly string[]): JsonEdit[] {
    this.#relay.nextRound(this.usage?.value);
    const index = this.held.values().next().value?.index ?? 0;
    const resultOf = new Map([...this.held.keys()].map((part, position) => [part, results[position]]));
    const said: string[] = [];
    const replies: object[] = [];
    for (const part of this.parts.get(index) ?? []) {
      const call = this.held.get(part)?.call;
      const error = resultOf.get(part);
      if (!call) said.push(JSON.stringify(part.value));
      else if (!part.has('functionCall')) replies.push({ text: error });
      else {
        said.push(callPart(replayable(call), part.string('thoughtSignature')));
        replies.push({ functionResponse: { id: call.id || undefined, name: call.tool, response: { error } } });
      }
    }
    const turn = said.length > 0 ? [modelContent(said)] : [];
    const reply = JSON.stringify({ role: 'user', parts: replies });
    return appendTo(Fields.ofRequest(sent, 'protobuf'), 'contents', [...turn, reply]);
  }
}

function callOf(called: Fields): ToolCall {
  const head = callHead(called);
  const raw = called.has('args') ? called.raw('args') : '{}';
  called.unambiguous();
  if (!head.tool) return malformedCall(head, raw, 'The call names no tool.');
  const call = jsonCall(head, raw);
  return called.has('partialArgs') || called.get('willContinue') ? cutOff(call) : call;
}

function readUsage(usage: Fields) {
  const count = (name: string) => usage.number(`${name}TokenCount`) ?? 0;
  return {
    input_tokens: count('prompt') + count('toolUsePrompt'),
    output_tokens: count('candidates') + count('thoughts'),
    cache_read_tokens: count('cachedContent'),
  };
}
