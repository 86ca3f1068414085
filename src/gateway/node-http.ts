// Between Node's HTTP objects and the exchange's plain ones.
import { once, setMaxListeners } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { tooLarge } from '../exchange/encoding.ts';
import type { HttpResponse } from '../exchange/http.ts';

const signals = new WeakMap<Socket, AbortSignal>();

/** One signal for each connection, since making one costs a tenth of a small request. */
export function signalOf(socket: Socket): AbortSignal {
  let signal = signals.get(socket);
  if (signal) return signal;
  const controller = new AbortController();
  ({ signal } = controller);
  setMaxListeners(0, signal);
  socket.once('close', () => controller.abort());
  signals.set(socket, signal);
  return signal;
}

export function readBody(request: IncomingMessage, limit: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    if (Number(request.headers['content-length']) > limit) return reject(tooLarge(limit));
    const chunks: Buffer[] = [];
    let size = 0;
    request.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size <= limit) return void chunks.push(chunk);
      chunks.length = 0;
      reject(tooLarge(limit));
    });
    request.on('end', () => resolve(chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks)));
    request.on('error', reject);
  });
}

export async function writeResponse(
  response: ServerResponse,
  { status, headers, body }: HttpResponse,
  signal: AbortSignal,
): Promise<void> {
  if (typeof body === 'string' || body instanceof Uint8Array) {
    response.writeHead(status, { ...headers, 'content-length': Buffer.byteLength(body) }).end(body);
    return;
  }
  response.writeHead(status, headers);
  for await (const chunk of body) {
    if (chunk.length === 0) response.flushHeaders();
    else if (!response.write(chunk)) await once(response, 'drain', { signal });
  }
  response.end();
}
