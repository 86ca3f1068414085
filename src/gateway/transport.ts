// Requests to providers, on undici's lowest layer: Node streams would cost as much as the firewall itself.
import { Agent, type Dispatcher, EnvHttpProxyAgent, errors } from 'undici';
import { SluisError } from '../errors.ts';
import type { HttpRequest, UpstreamResponse } from '../exchange/http.ts';
import { Cohorts } from '../text/cohort.ts';

const HIGH_WATER_BYTES = 256 * 1024;

export type Timeouts = { readonly firstByteMs: number; readonly idleMs: number };

function upstreamError(origin: string, cause: Error): SluisError {
  const slow = [errors.HeadersTimeoutError, errors.BodyTimeoutError, errors.ConnectTimeoutError].some(
    (type) => cause instanceof type,
  );
  if (slow) return new SluisError('UPSTREAM_TIMEOUT', `The provider at ${origin} did not answer in time.`, { cause });
  const reason = ('code' in cause && cause.code) || cause.name;
  return new SluisError('UPSTREAM_UNREACHABLE', `The connection to the provider at ${origin} failed (${reason}).`, {
    cause,
  });
}

const answers = new Cohorts();
const listenersOf = new WeakMap<AbortSignal, Set<() => void>>();

/** Those to call when the signal aborts. A signal serves many requests, and its own list of listeners is slow. */
function onAbort(signal: AbortSignal): Set<() => void> {
  const known = listenersOf.get(signal);
  if (known) return known;
  const listeners = new Set<() => void>();
  signal.addEventListener('abort', () => {
    for (const listener of listeners) listener();
  });
  listenersOf.set(signal, listeners);
  return listeners;
}

/** One upstream answer. Reading gives all that has arrived since the last read, in one piece. */
class Inflow implements Dispatcher.DispatchHandler, AsyncIterableIterator<Uint8Array> {
  readonly #origin: string;
  readonly #signal: AbortSignal | undefined;
  readonly #head: { resolve(response: Promise<UpstreamResponse>): void; reject(error: unknown): void };
  #controller: Dispatcher.DispatchController | undefined;
  #chunks: Buffer[] = [];
  #size = 0;
  #ended = false;
  #error: SluisError | undefined;
  #wake: (() => void) | undefined;

  constructor(
    origin: string,
    signal: AbortSignal | undefined,
    resolve: (response: Promise<UpstreamResponse>) => void,
    reject: (error: unknown) => void,
  ) {
    this.#origin = origin;
    this.#signal = signal;
    this.#head = { resolve, reject };
    if (signal) onAbort(signal).add(this.#abort);
  }

  readonly #abort = (): void => {
    if (!this.#ended) this.#controller?.abort(new errors.RequestAbortedError());
  };

  onRequestStart(controller: Dispatcher.DispatchController): void {
    this.#controller = controller;
    if (this.#signal?.aborted) this.#abort();
  }

  onResponseStart(_: unknown, status: number, headers: UpstreamResponse['headers']): void {
    if (status >= 200) this.#head.resolve(answers.join().then(() => ({ status, headers, body: this })));
  }

  onResponseData(controller: Dispatcher.DispatchController, chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.#size += chunk.length;
    if (this.#size >= HIGH_WATER_BYTES) controller.pause();
    this.#wake?.();
  }

  onResponseEnd(): void {
    this.#ended = true;
    if (this.#signal) onAbort(this.#signal).delete(this.#abort);
    this.#wake?.();
  }

  onResponseError(_: unknown, cause: Error): void {
    this.#error = upstreamError(this.#origin, cause);
    this.#head.reject(this.#error);
    this.onResponseEnd();
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  async next(): Promise<IteratorResult<Uint8Array>> {
    while (this.#size === 0 && !this.#ended) {
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
      this.#wake = undefined;
    }
    if (this.#size === 0) {
      if (this.#error) throw this.#error;
      return { done: true, value: undefined };
    }
    const [only] = this.#chunks;
    const value = only && this.#chunks.length === 1 ? only : Buffer.concat(this.#chunks, this.#size);
    this.#chunks = [];
    this.#size = 0;
    this.#controller?.resume();
    return { done: false, value };
  }

  async return(): Promise<IteratorResult<Uint8Array>> {
    this.#abort();
    return { done: true, value: undefined };
  }
}

/** Follows HTTPS_PROXY, HTTP_PROXY and NO_PROXY. A model on this machine is never reached through a proxy. */
function dispatcherFor(env: NodeJS.ProcessEnv): Dispatcher {
  if (!(env.https_proxy || env.HTTPS_PROXY || env.http_proxy || env.HTTP_PROXY)) return new Agent();
  const direct = [env.no_proxy ?? env.NO_PROXY, 'localhost', '127.0.0.1', '[::1]'];
  return new EnvHttpProxyAgent({ noProxy: direct.filter(Boolean).join(',') });
}

export class Transport {
  readonly #dispatcher = dispatcherFor(process.env);

  send(
    origin: string,
    { method, path, headers, body, signal }: HttpRequest,
    timeouts: Timeouts,
  ): Promise<UpstreamResponse> {
    return new Promise((resolve, reject) => {
      const options = {
        origin,
        method,
        path,
        headers,
        body: body.length > 0 ? body : null,
        headersTimeout: timeouts.firstByteMs,
        bodyTimeout: timeouts.idleMs,
      };
      this.#dispatcher.dispatch(options, new Inflow(origin, signal, resolve, reject));
    });
  }

  close(): Promise<void> {
    return this.#dispatcher.destroy();
  }
}
