// Between Node's HTTP objects and the exchange's plain ones.

import { once, setMaxListeners } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { decodedRequest, tooLarge } from '../exchange/encoding.ts';
import type { HttpRequest, HttpResponse } from '../exchange/http.ts';
import { extend } from '../text/extend.ts';
import type { Claim } from './in-flight.ts';

/** Joining more than this at once would stall other requests, so such a body is copied as it arrives. */
const JOINED_BYTES = 1024 * 1024;
/** A stream waits for its client once this much is unsent. */
const UNSENT_BYTES = 64 * 1024;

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

export function readBody(request: IncomingMessage, limit: number, claim?: Claim): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const announced = Number(request.headers['content-length'] ?? 0);
    if (announced > limit) return reject(tooLarge(limit));
    if (request.destroyed) return reject(request.errored);
    let whole = announced > JOINED_BYTES ? Buffer.allocUnsafeSlow(announced) : undefined;
    const chunks: Buffer[] = [];
    let size = 0;
    const take = (chunk: Buffer) => {
      try {
        if (size + chunk.length > limit) throw tooLarge(limit);
        claim?.add(chunk.length);
      } catch (error) {
        request.off('data', take);
        chunks.length = 0;
        whole = undefined;
        return reject(error);
      }
      if (whole) chunk.copy(whole, size);
      else chunks.push(chunk);
      size += chunk.length;
    };
    const end = () => resolve(whole ?? (chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks)));
    if (!request.complete) return void request.on('data', take).on('error', reject).on('end', end);
    // Most bodies are here in full by now, and setting the stream flowing would cost more than reading them.
    for (let chunk = request.read(); chunk; chunk = request.read()) take(chunk);
    end();
  });
}

/** The request as the exchange takes it. What its body unpacks to counts too. */
export async function readRequest(incoming: IncomingMessage, limit: number, claim: Claim): Promise<HttpRequest> {
  const { method = 'GET', url: path = '/', headers, socket } = incoming;
  const body = await readBody(incoming, limit, claim);
  const request = await decodedRequest({ method, path, headers, body, signal: signalOf(socket) }, limit);
  if (request.body !== body) claim.add(request.body.length);
  return request;
}

async function drained(response: ServerResponse, signal: AbortSignal, stallMs: number): Promise<void> {
  const timer = setTimeout(() => response.destroy(), stallMs);
  await once(response, 'drain', { signal }).finally(() => clearTimeout(timer));
}

/** A client that reads nothing for `stallMs` loses its connection. */
export async function writeResponse(
  response: ServerResponse,
  { status, headers, body }: HttpResponse,
  stallMs: number,
): Promise<void> {
  const signal = signalOf(response.req.socket);
  if (typeof body === 'string' || body instanceof Uint8Array) {
    const length = Buffer.byteLength(body);
    response.writeHead(status, extend(headers, { 'content-length': length }));
    if (length < JOINED_BYTES) return void response.end(body);
    if (!response.write(body)) await drained(response, signal, stallMs);
    return void response.end();
  }
  response.writeHead(status, headers);
  for await (const chunk of body) {
    if (chunk.length === 0) response.flushHeaders();
    else if (!response.write(chunk) && response.writableLength > UNSENT_BYTES) await drained(response, signal, stallMs);
  }
  response.end();
}
