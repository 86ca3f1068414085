// The sandbox's small loopback servers, and the one client that talks to them.
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type Server } from 'node:http';
import { type Dispatcher, request } from 'undici';
import { messageOf, SluisError } from '../../errors.ts';

const MAX_BODY_BYTES = 32 * 1024 * 1024;
/** These describe one connection or one encoding of the body, so they are not passed on. */
const HOP_HEADERS = /^(?:host|connection|keep-alive|expect|transfer-encoding|content-length|accept-encoding|proxy-.*)$/;

export type Incoming = {
  readonly method: string;
  /** A path, or a whole URL when the client speaks to a proxy. */
  readonly url: string;
  readonly headers: IncomingHttpHeaders;
  readonly body: Buffer;
};
export type Reply = { readonly status: number; readonly headers: IncomingHttpHeaders; readonly body: Buffer | string };
export type Handler = (incoming: Incoming) => Reply | Promise<Reply>;
export type Listener = { readonly url: string; readonly server: Server; close(): void };

export const jsonReply = (value: unknown, status = 200): Reply => ({
  status,
  headers: { 'content-type': 'application/json' },
  body: JSON.stringify(value),
});

export const problem = (status: number, message: string): Reply => jsonReply({ error: { message } }, status);

export const jsonPost = (url: string, value: unknown): Incoming => ({
  method: 'POST',
  url,
  headers: { 'content-type': 'application/json' },
  body: Buffer.from(JSON.stringify(value)),
});

export const endToEnd = (headers: IncomingHttpHeaders): IncomingHttpHeaders =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_HEADERS.test(name)));

export async function readBody(stream: AsyncIterable<Buffer>): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > MAX_BODY_BYTES) throw new SluisError('REQUEST_TOO_LARGE', 'A message is larger than 32 MiB.');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

async function answer(handle: Handler, message: IncomingMessage): Promise<Reply> {
  const { method = 'GET', url = '/', headers } = message;
  // A page in the operator's browser must not spend a live model's key.
  if (headers.origin && url.startsWith('/')) return problem(403, 'The sandbox does not serve web pages.');
  try {
    return await handle({ method, url, headers, body: await readBody(message) });
  } catch (error) {
    return problem(error instanceof SluisError ? error.status : 500, messageOf(error));
  }
}

export async function listen(handle: Handler, port = 0): Promise<Listener> {
  const server = createServer({ keepAliveTimeout: 600_000, maxHeaderSize: 1024 * 1024 }, async (message, response) => {
    const { status, headers, body } = await answer(handle, message);
    response.writeHead(status, { ...endToEnd(headers), 'content-length': Buffer.byteLength(body) }).end(body);
  });
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((cause) => {
    throw new SluisError('USAGE', `The sandbox cannot listen on port ${port}: ${messageOf(cause)}`, { cause });
  });
  const address = server.address();
  return {
    url: `http://127.0.0.1:${typeof address === 'object' ? address?.port : port}`,
    server,
    close: () => server.close().closeAllConnections(),
  };
}

export type Sending = { readonly dispatcher: Dispatcher; readonly signal?: AbortSignal };

export async function send(
  url: string,
  { method, headers, body }: Omit<Incoming, 'url'>,
  via: Sending,
): Promise<Reply> {
  const response = await request(url, { ...via, method, headers: endToEnd(headers), body: body.length ? body : null });
  return { status: response.statusCode, headers: response.headers, body: await readBody(response.body) };
}
