// The door for Streamable HTTP, in both revisions.
import type { IncomingMessage, ServerResponse } from 'node:http';
import {
  classifyInboundRequest,
  INVALID_REQUEST,
  type JSONRPCMessage,
  type JSONRPCRequest,
  METHOD_NOT_FOUND,
  type MessageClassification,
  PerRequestHTTPServerTransport,
} from '@modelcontextprotocol/server';
import { asSluisError, SluisError } from '../errors.ts';
import { type HttpResponse, header } from '../exchange/http.ts';
import { type Admitted, isLoopback } from '../gateway/admission.ts';
import type { Config } from '../gateway/config.ts';
import { InFlight } from '../gateway/in-flight.ts';
import { readBody, signalOf, writeResponse } from '../gateway/node-http.ts';
import { Listener } from '../gateway/server.ts';
import { type Client, Clients } from './http-clients.ts';
import type { McpProxy } from './types.ts';
import { HEADER_MISMATCH, headerMismatch } from './wire/headers.ts';
import { type Fault, faultOf, MAX_MESSAGE_BYTES, type Notice, readClientMessage, refusal } from './wire/messages.ts';
import { exactJson, restoreNumbers } from './wire/numbers.ts';

const PATH = /^\/(?:mcp\/?)?(?:\?|$)/;
const STATUS: Record<number, number> = {
  [HEADER_MISMATCH]: 400,
  [METHOD_NOT_FOUND]: 404,
  [-32021]: 400,
  [-32022]: 400,
};

const json = (status: number, message: object): HttpResponse => ({
  status,
  headers: { 'content-type': 'application/json', ...(status === 401 && { 'www-authenticate': 'Bearer' }) },
  body: exactJson(message),
});

const refused = (status: number, message: unknown, code: number, problem: string) =>
  json(status, refusal(message, code, problem));

/** A page can reach loopback under a name of its own. */
function checkHost({ host, public_url }: Config, { headers }: IncomingMessage): void {
  const name = headers.host?.toLowerCase().replace(/:\d+$/, '') ?? '';
  if (!isLoopback(host) || isLoopback(name) || (public_url && new URL(public_url).hostname === name)) return;
  throw new SluisError('FORBIDDEN', 'The Host header names neither this machine nor public_url.');
}

/** The SDK's transports write one whole event at a time. */
async function* exactEvents(body: ReadableStream<Uint8Array>, signal: AbortSignal): AsyncIterable<string> {
  const reader = body.getReader();
  const cancel = () => void reader.cancel().catch(() => {});
  signal.addEventListener('abort', cancel);
  try {
    yield '';
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      yield restoreNumbers(Buffer.from(read.value).toString());
    }
  } finally {
    signal.removeEventListener('abort', cancel);
    cancel();
  }
}

async function fromWeb(response: Response, signal: AbortSignal): Promise<HttpResponse> {
  const headers = Object.fromEntries(response.headers);
  const streams = response.body && headers['content-type'] === 'text/event-stream';
  const body = streams ? exactEvents(response.body, signal) : restoreNumbers(await response.text());
  return { status: response.status, headers, body };
}

type Arrival = { readonly incoming: IncomingMessage; readonly admitted: Admitted; use(client: Client): void };

/** Plain JSON, unless something has to reach the client before the answer. */
function answerModern(
  { incoming, admitted }: Arrival,
  { session }: Client,
  request: JSONRPCRequest,
  classification: MessageClassification,
): Promise<HttpResponse> {
  const { id, method, params = {} } = request;
  const signal = signalOf(incoming.socket);
  return new Promise((resolve) => {
    let stream: PerRequestHTTPServerTransport | undefined;
    const openStream = () => {
      const transport = new PerRequestHTTPServerTransport({ classification, responseMode: 'sse' });
      transport.onmessage = () => {};
      void transport.start();
      resolve(transport.handleMessage(request).then((response) => fromWeb(response, signal)));
      return transport;
    };
    const notify = (notice: Notice) => {
      stream ??= openStream();
      void stream.send({ jsonrpc: '2.0', ...notice }, { relatedRequestId: id });
    };
    void session.answer({ id, method, params, admitted, signal, notify, headers: incoming.headers }).then((reply) => {
      const message = { jsonrpc: '2.0', id, ...reply } as const;
      if (stream) void stream.send(message);
      else resolve(json(('error' in reply && STATUS[reply.error.code]) || 200, message));
    });
  });
}

async function answerLegacy(clients: Clients, arrival: Arrival, message?: JSONRPCMessage): Promise<HttpResponse> {
  const { incoming, admitted } = arrival;
  const sessionId = header(incoming.headers, 'mcp-session-id');
  const opens = message && 'method' in message && message.method === 'initialize';
  if (!opens && sessionId === undefined) {
    const problem = 'Open a session by a POST of initialize. The old HTTP+SSE transport is not supported.';
    return refused(message ? 400 : 405, message, INVALID_REQUEST, problem);
  }
  const client = opens ? await clients.open(admitted, false) : clients.find(sessionId ?? '', admitted);
  if (!client?.transport) return refused(404, message, INVALID_REQUEST, 'There is no such session. Open a new one.');
  arrival.use(client);
  // The route says how a body is read, and the client's own Content-Type has no say.
  const headers = new Headers({ 'content-type': 'application/json', accept: 'application/json, text/event-stream' });
  for (const name of ['mcp-session-id', 'mcp-protocol-version']) {
    const value = header(incoming.headers, name);
    if (value) headers.set(name, value);
  }
  const request = new Request('http://localhost/mcp', { method: incoming.method, headers });
  const response = await client.transport.handleRequest(request, { parsedBody: message });
  if (incoming.method === 'GET') client.onListening?.();
  return fromWeb(response, signalOf(incoming.socket));
}

async function answerPost(clients: Clients, arrival: Arrival, body: Buffer): Promise<HttpResponse> {
  const { headers } = arrival.incoming;
  const read = readClientMessage(body);
  if ('refused' in read) return json(400, read.refused);
  const { message } = read;
  const protocolVersionHeader = header(headers, 'mcp-protocol-version');
  const route = classifyInboundRequest({ httpMethod: 'POST', protocolVersionHeader, body: message });
  if (route.kind === 'reject') {
    const error: Fault = { code: route.code, message: route.message, data: route.data };
    return json(route.httpStatus, { ...refusal(message, route.code, ''), error });
  }
  const isRequest = 'method' in message && 'id' in message;
  const mismatch = isRequest && headerMismatch(headers, message, route.kind === 'modern');
  if (mismatch) return refused(400, message, HEADER_MISMATCH, mismatch);
  if (route.kind === 'legacy') return answerLegacy(clients, arrival, message);
  if (!isRequest) return { status: 202, headers: {}, body: '' };
  const client = await clients.open(arrival.admitted, true);
  arrival.use(client);
  return answerModern(arrival, client, message, route.classification);
}

export async function serveHttp(proxy: McpProxy, config: Config): Promise<{ url: string; close(): Promise<void> }> {
  const listener = await Listener.open(config);
  const clients = new Clients(proxy);
  const inFlight = new InFlight(config.limits.in_flight_mb * 2 ** 20);

  async function answer(incoming: IncomingMessage, use: (client: Client, admitted: Admitted) => void) {
    if (incoming.url === '/healthz') return json(200, { status: 'ok' });
    checkHost(config, incoming);
    if (!PATH.test(incoming.url ?? '')) throw new SluisError('ROUTE_REFUSED', 'MCP is served at /mcp.');
    const admitted = await proxy.admit(incoming.headers);
    const arrival = { incoming, admitted, use: (client: Client) => use(client, admitted) };
    if (incoming.method === 'GET' || incoming.method === 'DELETE') return answerLegacy(clients, arrival);
    if (incoming.method !== 'POST') return refused(405, undefined, INVALID_REQUEST, 'Use POST, GET or DELETE.');
    const claim = inFlight.claim();
    const body = await readBody(incoming, MAX_MESSAGE_BYTES, claim).finally(claim.release);
    return answerPost(clients, arrival, body);
  }

  listener.serve(async (incoming: IncomingMessage, response: ServerResponse) => {
    let used: Client | undefined;
    const answered = await answer(incoming, (client, admitted) => {
      used = Object.assign(client, { admitted, busy: client.busy + 1 });
    }).catch((cause) => {
      const error = asSluisError(cause);
      proxy.onError(error);
      return json(error.status, { jsonrpc: '2.0', ...faultOf(error) });
    });
    await writeResponse(response, answered, config.timeouts.client * 1000).catch(() => response.destroy());
    if (used) Object.assign(used, { busy: used.busy - 1, usedAt: Date.now() });
  });
  return {
    url: `${listener.url}/mcp`,
    async close() {
      await listener.close(0);
      await clients.close();
    },
  };
}
