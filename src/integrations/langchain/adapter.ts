// Asks a chat model, and writes what the gate releases. A whole answer is a stream of one chunk.
import {
  AIMessage,
  AIMessageChunk,
  type BaseMessage,
  mergeUsageMetadata,
  ToolMessage,
  type UsageMetadata,
} from '@langchain/core/messages';
import { jsonCall, malformedCall } from '../../conversation/call.ts';
import type { Part, ToolCall, Usage } from '../../conversation/types.ts';
import type { Answer } from '../../gate/turn.ts';
import { hostedResult, replayable, unknownCall } from '../../protocols/shared/calls.ts';
import type { Adapter, Ending } from '../middleware/converse.ts';
import type { Pieces } from '../middleware/pieces.ts';
import { callWith } from '../middleware/reader.ts';
import { type Block, isCall, isThought, textOf } from './messages.ts';

type Reply = AIMessage | AIMessageChunk;

export type Source = Pick<Adapter<unknown>, 'provider' | 'json' | 'takesText' | 'signal'> & {
  readonly messages: readonly BaseMessage[];
  readonly streams: boolean;
  read(messages: BaseMessage[]): Promise<AsyncIterable<Reply> | Iterable<Reply>>;
};

const blocksOf = ({ content }: Reply): Block[] => (typeof content === 'string' ? [] : content);
const isProse = (block: Block) => textOf(block) !== undefined || isThought(block);

function callsOf(reply: Reply): ToolCall[] {
  const head = (id = '', tool = '') => ({ id, tool, shape: 'function' });
  // A chain could still run a call in the form that came before tools.
  const legacy = reply.additional_kwargs.function_call;
  if (legacy) return [unknownCall('', 'function_call', JSON.stringify(legacy))];
  // LangChain repairs half a streamed call, so its text is read instead.
  const streamed = 'tool_call_chunks' in reply ? (reply.tool_call_chunks ?? []) : [];
  if (streamed.length > 0) return streamed.map(({ id, name, args = '' }) => jsonCall(head(id, name), args));
  return [
    ...(reply.tool_calls ?? []).map(({ id = '', name, args }) => callWith(id, name, args)),
    ...(reply.invalid_tool_calls ?? []).map(({ id, name, args = '' }) =>
      malformedCall(head(id, name), args, 'The arguments are not valid JSON.'),
    ),
  ];
}

/** What the provider's own tools, or anything else that we do not know, put before the model. */
function hostedIn(reply: Reply, turn: number): Part[] {
  const blocks = blocksOf(reply).filter((block) => !isProse(block) && !isCall(block));
  const all = [...blocks, reply.additional_kwargs.tool_outputs ?? []].flat();
  return all.map((block) => hostedResult('hosted_tool', JSON.stringify(block), turn));
}

const usageOf = ({ input_tokens, output_tokens, input_token_details: details }: UsageMetadata): Usage => ({
  input_tokens,
  output_tokens,
  cache_read_tokens: details?.cache_read,
  cache_write_tokens: details?.cache_creation,
});

/** Without the provider's own copies of the calls and the text. */
function fieldsOf({ id, name, additional_kwargs, response_metadata }: Reply, keepsReasoning: boolean) {
  const { tool_calls, function_call, parsed, __raw_response, ...kwargs } = additional_kwargs;
  const { output, ...metadata }: Record<string, unknown> = response_metadata;
  // OpenAI refuses reasoning that comes back without the call that it led to, and a call's own id without the reasoning.
  const { reasoning, __openai_function_call_ids__, ...unlinked } = kwargs;
  return { id, name, additional_kwargs: keepsReasoning ? kwargs : unlinked, response_metadata: metadata };
}

export class ChatAdapter implements Adapter<AIMessageChunk> {
  readonly provider: string;
  readonly json: boolean;
  readonly takesText: boolean;
  readonly signal: AbortSignal | undefined;
  /** The model's answer itself, if all of it may go out as it is. */
  untouched: Reply | undefined;
  readonly #source: Source;
  readonly #messages: BaseMessage[];
  #reply: Reply = new AIMessageChunk('');
  #calls: ToolCall[] = [];
  #usage: UsageMetadata | undefined;
  #edited = false;
  #id: string | undefined;

  constructor(source: Source) {
    ({ provider: this.provider, json: this.json, takesText: this.takesText, signal: this.signal } = source);
    this.#source = source;
    this.#messages = [...source.messages];
  }

  async *ask(pieces: Pieces<AIMessageChunk>): AsyncGenerator<void, Answer> {
    let whole: Reply | undefined;
    for await (const chunk of await this.#source.read(this.#messages)) {
      whole = AIMessageChunk.isInstance(whole) && AIMessageChunk.isInstance(chunk) ? whole.concat(chunk) : chunk;
      this.#id ??= chunk.id;
      this.#read(chunk, pieces);
      yield;
    }
    this.#reply = whole ?? this.#reply;
    this.#calls = whole ? callsOf(whole) : [];
    const { usage_metadata: usage, response_metadata }: Partial<Reply> = whole ?? {};
    if (usage) this.#usage = this.#usage ? mergeUsageMetadata(this.#usage, usage) : usage;
    return {
      calls: this.#calls,
      hosted: hostedIn(this.#reply, this.#messages.length),
      spend: { model: response_metadata?.model_name, usage: usage && usageOf(usage) },
    };
  }

  /** Of a stream, only text and reasoning go out early: what other fragments belong to is known at the end. */
  #read({ content }: Reply, pieces: Pieces<AIMessageChunk>): void {
    const chunkOf = (piece: string | Block[]) => new AIMessageChunk({ content: piece, id: this.#id });
    const check = (text: string, write: (checked: string) => string | Block[]) =>
      pieces.text(text, (checked) => {
        this.#edited ||= checked !== text;
        return chunkOf(write(checked));
      });
    if (typeof content === 'string') {
      if (content !== '') check(content, (checked) => checked);
      return;
    }
    for (const block of content) {
      const text = textOf(block);
      if (text !== undefined) check(text, (checked) => [{ ...block, text: checked }]);
      else if (this.#source.streams ? isThought(block) : !isCall(block)) pieces.pass(chunkOf([block]));
    }
  }

  refuse(results: readonly string[]): void {
    const calls = this.#calls.map(replayable);
    const { content } = this.#reply;
    this.#edited = true;
    this.#messages.push(
      new AIMessage({
        ...fieldsOf(this.#reply, true),
        content: typeof content === 'string' ? content : content.filter((block) => !isCall(block)),
        tool_calls: calls.map(({ id, tool, args }) => ({ id, name: tool, args })),
      }),
      ...calls.map(({ id, tool }, i) => new ToolMessage({ tool_call_id: id, name: tool, content: results[i] ?? '' })),
    );
  }

  *end({ calls, notice, data }: Ending): Iterable<AIMessageChunk> {
    const reply = this.#reply;
    const id = this.#id;
    const asProposed = calls.every((call, i) => call !== null && call.raw === this.#calls[i]?.raw);
    if (asProposed && !this.#edited && !notice && !data) this.untouched = reply;
    const late = this.#source.streams ? blocksOf(reply).filter((block) => !isProse(block) && !isCall(block)) : [];
    if (late.length > 0) yield new AIMessageChunk({ id, content: late });
    const fields = fieldsOf(reply, calls.length === 0 || Boolean(calls[0]));
    const released = calls.filter((call) => call !== null);
    yield new AIMessageChunk({
      ...fields,
      id,
      content: notice,
      response_metadata: { ...fields.response_metadata, ...(data && { sluis: data }) },
      usage_metadata: this.#usage,
      tool_call_chunks: released.map((call, index) => ({ index, id: call.id, name: call.tool, args: call.raw })),
    });
  }
}
