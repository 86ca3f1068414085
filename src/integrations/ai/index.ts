// Middleware for the Vercel AI SDK.
import { ReadableStream } from 'node:stream/web';
import type { LanguageModelMiddleware } from 'ai';
import { SluisError } from '../../errors.ts';
import type { Turn } from '../../gate/turn.ts';
import { chooseModel } from '../middleware/choose-model.ts';
import { converse } from '../middleware/converse.ts';
import { type DoorOptions, requestOptions } from '../options.ts';
import { AiAdapter } from './adapter.ts';
import { readCall, rewriteCall } from './prompt.ts';
import type { CallOptions, Content, Generated, Model, Piece, Streamed, StreamPart } from './types.ts';

export type AiOptions = DoorOptions & {
  /** The model that the policy's `scanner.safer_model` names. */
  readonly safer_model?: Model;
};

type Opened = { readonly turn: Turn; readonly model: Model; readonly provider: string; readonly params: CallOptions };

async function open(options: AiOptions, asked: Model, params: CallOptions): Promise<Opened> {
  const { firewall, safer_model: safer } = options;
  const request = requestOptions(options, params.providerOptions?.sluis, 'providerOptions.sluis');
  const turn = await firewall.open(readCall(asked.modelId, params), 'ai-sdk', request);
  const chosen = await chooseModel(turn, { asked, safer, providerOf: ({ provider }) => provider });
  return { turn, ...chosen, params: rewriteCall(params, turn) };
}

async function generate(options: AiOptions, asked: Model, given: CallOptions): Promise<Generated> {
  const { turn, model, provider, params } = await open(options, asked, given);
  let last: Generated | undefined;
  const read = async (sent: CallOptions): Promise<Piece[]> => {
    last = await model.doGenerate(sent);
    const { content, finishReason, usage, providerMetadata, response } = last;
    return [
      { type: 'response-metadata', modelId: response?.modelId },
      ...content,
      { type: 'finish', finishReason, usage, providerMetadata },
    ];
  };
  const adapter = new AiAdapter({ provider, params, streams: false, read });
  const content: Content[] = [];
  for await (const piece of converse(turn, options.firewall.gate.mode, adapter)) {
    // Without a stream, the adapter gives content only.
    if (piece.type !== 'finish' && piece.type !== 'response-metadata') content.push(piece as Content);
    if (piece.type !== 'finish') continue;
    const { type, ...finish } = piece;
    const { structuredOutputText: structured, request, response, warnings = [] } = last ?? {};
    const structuredOutputText = structured && turn.checkText(structured, true).text;
    // The provider's own body holds the calls and the unchecked text.
    return { content, ...finish, structuredOutputText, request, warnings, response: { ...response, body: undefined } };
  }
  throw new SluisError('INTERNAL', 'An answer was left without its end.');
}

async function stream(options: AiOptions, asked: Model, given: CallOptions): Promise<Streamed> {
  const { turn, model, provider, params } = await open(options, asked, given);
  let started: Streamed | undefined;
  const read = async (sent: CallOptions) => {
    started = await model.doStream(sent);
    return started.stream;
  };
  const adapter = new AiAdapter({ provider, params, streams: true, read });
  // With a stream, the adapter gives stream parts only.
  const parts = converse(turn, options.firewall.gate.mode, adapter) as AsyncGenerator<StreamPart>;
  // The SDK retries an error that comes before the stream.
  const first = await parts.next();
  return {
    ...started,
    stream: ReadableStream.from(withErrors(first.done ? [] : [first.value], parts, given.abortSignal)),
  };
}

/** The SDK reports an error part to `onError`, as it does a provider's. */
async function* withErrors(
  read: readonly StreamPart[],
  rest: AsyncGenerator<StreamPart>,
  signal?: AbortSignal,
): AsyncGenerator<StreamPart> {
  try {
    yield* read;
    yield* rest;
  } catch (error) {
    if (signal?.aborted) throw error;
    yield { type: 'error', error };
  } finally {
    await rest.return(undefined);
  }
}

/** For `wrapLanguageModel`. In a list it goes last, so that it sees the prompt as the model would. */
export const sluisMiddleware = (options: AiOptions): LanguageModelMiddleware => ({
  specificationVersion: 'v4',
  wrapGenerate: ({ model, params }) => generate(options, model, params),
  wrapStream: ({ model, params }) => stream(options, model, params),
});
