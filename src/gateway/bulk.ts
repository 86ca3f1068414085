// Large bodies go through a second gate on a worker thread, so that reading one stalls nobody else.
import { once } from 'node:events';
import { MessageChannel, type MessagePort, Worker } from 'node:worker_threads';
import type { DecisionRecord } from '../audit/types.ts';
import { SluisError } from '../errors.ts';
import type { HttpHeaders, HttpRequest, HttpResponse } from '../exchange/http.ts';
import type { Restrictions } from '../gate/gate.ts';
import type { Approval } from '../gate/store.ts';
import { packageFile } from '../package.ts';
import type { StoreOptions } from '../store/open.ts';
import type { Config } from './config.ts';
import type { Permit } from './forwarder.ts';
import { type PortableError, revived } from './portable-error.ts';
import type { Services } from './services.ts';

/** Below this, a body of new text takes the main thread less than 10 ms. */
const BULK_BYTES = 256 * 1024;
const RESTRICTIONS_MS = 100;

export type BulkSetup = { readonly config: Config; readonly store: StoreOptions; readonly url: string };

export type BulkJob = Omit<HttpRequest, 'signal' | 'body'> & {
  readonly body: Uint8Array;
  readonly permit: Omit<Permit, 'policy' | 'onRecord' | 'onError'>;
  readonly policySource: string;
  /** Takes a `BulkOrder`, and gives `BulkMessage`s. */
  readonly port: MessagePort;
};

/** The worker sends one chunk for each `next`. New restrictions take the place of the job's. */
export type BulkOrder = 'next' | 'abort' | Restrictions;

export type BulkMessage =
  | { readonly type: 'head'; readonly status: number; readonly headers: HttpHeaders }
  | { readonly type: 'chunk'; readonly chunk: string | Uint8Array }
  | { readonly type: 'end' }
  | { readonly type: 'record'; readonly record: DecisionRecord; readonly opened: readonly Approval[] }
  | { readonly type: 'error' | 'problem'; readonly error: PortableError };

/** A rollback changes the restrictions of requests under way, and the worker has only a copy. */
function passOnChanges(restrictions: Restrictions, port: MessagePort): void {
  let known = JSON.stringify(restrictions);
  const timer = setInterval(() => {
    const now = JSON.stringify(restrictions);
    if (now !== known) port.postMessage(restrictions);
    known = now;
  }, RESTRICTIONS_MS);
  port.once('close', () => clearInterval(timer));
}

export class BulkLane {
  readonly #setup: BulkSetup;
  readonly #events: Services['events'];
  #worker: Worker | undefined;

  constructor({ config, url, events }: Services, store: StoreOptions) {
    this.#setup = { config, store, url };
    this.#events = events;
  }

  takes({ body }: HttpRequest): boolean {
    return body.length >= BULK_BYTES;
  }

  async forward(
    { signal, body, ...head }: HttpRequest,
    { policy, onRecord, onError, ...permit }: Permit,
  ): Promise<HttpResponse> {
    const { port1: port, port2 } = new MessageChannel();
    let waiting: { resolve(message: BulkMessage): void; reject(error: SluisError): void } | undefined;
    const next = () =>
      new Promise<BulkMessage>((resolve, reject) => {
        waiting = { resolve, reject };
        port.postMessage('next');
      });
    const leave = () => port.postMessage('abort');
    if (permit.restrictions) passOnChanges(permit.restrictions, port);
    let closed = false;
    port.on('message', (message: BulkMessage) => {
      if (message.type === 'record') {
        onRecord?.(message.record, message.opened);
        this.#events.emit('record', message.record, message.opened);
      } else if (message.type === 'error' || message.type === 'problem') {
        const error = revived(message.error);
        if (message.type === 'error') waiting?.reject(error);
        else onError?.(error);
      } else {
        waiting?.resolve(message);
      }
    });
    port.on('close', () => {
      closed = true;
      signal?.removeEventListener('abort', leave);
      waiting?.reject(stopped());
    });
    signal?.addEventListener('abort', leave);

    // A buffer of this size is its own, not a slice of a pool, so it can move without a copy.
    const memory = body.buffer instanceof ArrayBuffer && body.buffer.byteLength === body.length ? [body.buffer] : [];
    const job: BulkJob = { ...head, body, permit, policySource: policy.source, port: port2 };
    this.#started().postMessage(job, [port2, ...memory]);
    const first = await next();
    if (first.type !== 'head') throw stopped();
    async function* chunks(): AsyncGenerator<string | Uint8Array> {
      try {
        while (!closed) {
          const message = await next();
          if (message.type !== 'chunk') return;
          yield message.chunk;
        }
        throw stopped();
      } finally {
        leave();
      }
    }
    return { status: first.status, headers: first.headers, body: chunks() };
  }

  #started(): Worker {
    this.#worker ??= new Worker(packageFile('dist/gateway/bulk-worker.js'), { workerData: this.#setup })
      .on('error', (cause) => this.#events.emit('problem', stopped(cause)))
      .on('exit', () => {
        this.#worker = undefined;
      });
    return this.#worker;
  }

  async close(): Promise<void> {
    if (!this.#worker) return;
    const exited = once(this.#worker, 'exit');
    this.#worker.postMessage('close');
    await exited.catch(() => {});
  }
}

const stopped = (cause?: unknown): SluisError =>
  new SluisError('INTERNAL', 'The worker for large requests stopped, and released nothing more. Retry.', { cause });
