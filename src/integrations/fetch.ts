// The gateway's exchange as a `fetch`, for the providers' own SDKs.
import { ReadableStream } from 'node:stream/web';
import { asSluisError, SluisError } from '../errors.ts';
import { decodedRequest } from '../exchange/encoding.ts';
import { type Access, exchange } from '../exchange/exchange.ts';
import { errorResponse, type HttpHeaders, type HttpRequest, type HttpResponse, header } from '../exchange/http.ts';
import { assertOpen, findRoute, type OptIn } from '../exchange/routes.ts';
import type { Destination } from '../exchange/upstream.ts';
import { callerOf } from '../library/firewall.ts';
import { PROTOCOLS } from '../protocols/index.ts';
import type { DoorOptions } from './options.ts';

export type FetchOptions = DoorOptions & {
  /** What reaches the provider. The global one by default. */
  readonly fetch?: typeof fetch;
  /** Routes that may pass unread. */
  readonly pass_routes?: readonly OptIn[];
};

const PROVIDERS = new Map([
  [PROTOCOLS.chat.origin, 'openai'],
  [PROTOCOLS.anthropic.origin, 'anthropic'],
  [PROTOCOLS.gemini.origin, 'gemini'],
]);
const WITHOUT_BODY = [204, 205, 304];

const webHeaders = (headers: HttpHeaders): [string, string][] =>
  Object.keys(headers).map((name) => [name, header(headers, name) ?? '']);

const unreachable = (origin: string, cause: unknown) =>
  new SluisError('UPSTREAM_UNREACHABLE', `The connection to the provider at ${origin} failed.`, { cause });

async function* bodyOf({ body }: Response, origin: string): AsyncGenerator<Uint8Array> {
  try {
    yield* body ?? [];
  } catch (cause) {
    throw unreachable(origin, cause);
  }
}

/** `init` has what the SDK set beside the request itself, such as a dispatcher for a proxy. */
function destinationAt({ origin, hostname }: URL, send: typeof fetch, init?: RequestInit): Destination {
  return {
    provider: PROVIDERS.get(origin) ?? hostname,
    async send({ method, path, headers, body, signal }) {
      const sent = { method, signal, headers: webHeaders(headers), body: body.length > 0 ? body : undefined };
      const response = await send(origin + path, { ...init, ...sent, redirect: 'manual' }).catch((cause) => {
        throw unreachable(origin, cause);
      });
      // `fetch` has decoded the body already.
      const received = { ...Object.fromEntries(response.headers), 'content-encoding': undefined };
      return { status: response.status, headers: received, body: bodyOf(response, origin) };
    },
  };
}

async function* bytesOf(chunks: AsyncIterable<string | Uint8Array>, signal: AbortSignal): AsyncGenerator<Uint8Array> {
  for await (const chunk of chunks) yield typeof chunk === 'string' ? Buffer.from(chunk) : chunk;
  // The exchange ends quietly when its client has left, which here would read as a whole answer.
  signal.throwIfAborted();
}

function webResponse({ status, headers, body }: HttpResponse, signal: AbortSignal): Response {
  const content =
    typeof body === 'string' || body instanceof Uint8Array ? body : ReadableStream.from(bytesOf(body, signal));
  return new Response(WITHOUT_BODY.includes(status) ? null : content, { status, headers: webHeaders(headers) });
}

const namedCaller = (headers: HttpHeaders) => ({
  tenant: header(headers, 'x-sluis-tenant'),
  user: header(headers, 'x-sluis-user'),
  conversation_id: header(headers, 'x-sluis-conversation'),
});

/** A `fetch` that answers as the gateway would. */
export function sluisFetch({ firewall, caller, fetch: send = fetch, pass_routes = [] }: FetchOptions): typeof fetch {
  return async (input, init) => {
    const asked = new Request(input, init);
    const url = new URL(asked.url);
    // The SDKs fetch `data:,` to find out which `Response` class they have.
    if (url.protocol === 'data:') return send(input, init);
    const signal = init?.signal ?? asked.signal;
    const request: HttpRequest = {
      method: asked.method,
      path: url.pathname + url.search,
      headers: Object.fromEntries(asked.headers),
      body: Buffer.from(await asked.arrayBuffer()),
      signal,
    };
    const route = findRoute(request);
    const access: Access = {
      caller: callerOf(caller, namedCaller(request.headers)),
      policy: firewall.policy,
      destinations: () => [destinationAt(url, send, init)],
    };
    try {
      assertOpen(route, pass_routes);
      return webResponse(await exchange(await decodedRequest(request), route, access, firewall), signal);
    } catch (cause) {
      signal.throwIfAborted();
      const error = asSluisError(cause);
      // No log would show the cause of such an error, so the application gets it.
      if (error.code === 'INTERNAL' || error.code === 'UPSTREAM_UNREACHABLE') throw error;
      return webResponse(errorResponse(route.protocol, error), signal);
    }
  };
}
