// Asks the destinations in order until one answers.
import { asSluisError, SluisError } from '../errors.ts';
import { OTHERS_FIRST } from '../text/cohort.ts';
import { collect, decoded, isEncoded, mebibytes } from './encoding.ts';
import { type HttpRequest, header, type UpstreamResponse } from './http.ts';

const MAX_ANSWER_BYTES = 64 * 2 ** 20;

export type Destination = {
  readonly provider: string;
  /** The name that this provider has for the model, where it differs. */
  readonly model?: string;
  /** Rejects with `UPSTREAM_UNREACHABLE` or `UPSTREAM_TIMEOUT`. */
  send(request: HttpRequest): Promise<UpstreamResponse>;
};

export type Reached<Sent> = {
  readonly destination: Destination;
  readonly sent: Sent;
  readonly response: UpstreamResponse;
};

export const invalidAnswer = (problem: string, cause?: unknown): SluisError =>
  new SluisError('UPSTREAM_INVALID', `The provider's answer ${problem}.`, { cause });

export const succeeded = ({ status }: UpstreamResponse): boolean => status < 300;

export const readAnswer = ({ body }: UpstreamResponse): Promise<Buffer> =>
  collect(body, MAX_ANSWER_BYTES, () => invalidAnswer(`is larger than ${mebibytes(MAX_ANSWER_BYTES)}`));

export const discard = ({ body }: UpstreamResponse): unknown => body[Symbol.asyncIterator]().return?.();

async function* guarded(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  try {
    yield* chunks;
  } catch (cause) {
    throw cause instanceof SluisError ? cause : invalidAnswer('cannot be decompressed', cause);
  }
}

export async function ask(destination: Destination, request: HttpRequest): Promise<UpstreamResponse> {
  const response = await destination.send(request);
  const encoding = header(response.headers, 'content-encoding');
  // A client that followed a redirect would go round the gate.
  const redirects = response.status >= 300 && response.status < 400 && response.status !== 304;
  if (!redirects && !isEncoded(encoding)) return response;
  const body = redirects || !encoding ? undefined : decoded(response.body, encoding);
  if (body) return { ...response, body: guarded(body) };
  discard(response);
  throw invalidAnswer(
    redirects ? 'is a redirect. Set the upstream to its final address' : 'has an unknown Content-Encoding',
  );
}

/** Falls back only before the first byte, and only where another provider could do better. */
export async function reach<Sent extends HttpRequest>(
  destinations: readonly Destination[],
  requestFor: (destination: Destination) => Sent,
): Promise<Reached<Sent>> {
  let failure: SluisError | undefined;
  for (const destination of destinations) {
    const sent = requestFor(destination);
    await OTHERS_FIRST;
    try {
      const response = await ask(destination, sent);
      const busy = response.status >= 500 || response.status === 429 || response.status === 408;
      if (!busy || destination === destinations.at(-1)) return { destination, sent, response };
      discard(response);
    } catch (error) {
      sent.signal?.throwIfAborted();
      failure = asSluisError(error);
    }
  }
  throw failure ?? new SluisError('CONFIG_INVALID', 'No provider is configured for this model and format.');
}
