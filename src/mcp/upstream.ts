// One server. Whatever goes wrong with it becomes an error for the requests that it concerns.
import {
  INTERNAL_ERROR,
  type JSONRPCMessage,
  type JSONRPCRequest,
  SdkHttpError,
  SUBSCRIPTION_ID_META_KEY,
} from '@modelcontextprotocol/client';
import type { ServerEntry } from './servers-file.ts';
import { connect, type Link, OversizedBody } from './wire/connect.ts';
import { idsIn } from './wire/lines.ts';
import { type Fields, fault, isModern, metaOf, type Notice, type Reply, replyOf, TOO_LARGE } from './wire/messages.ts';

/** A handshake or a list holds up those of all other servers. */
const PROMPT_MS = 30_000;
const RETRY_MS = 60_000;
/** A server may only have logged the answer that it is about to send. */
const ECHO_MS = 500;
/** Far from the ids in a server's own data, which a broken message is searched through. */
const FIRST_ID = 1_000_001;

export type RequestOptions<Related> = {
  /** Handed back with what the server sends while it works on this request. */
  readonly related?: Related;
  readonly signal?: AbortSignal;
  readonly headers?: Record<string, string>;
};

export type UpstreamOptions<Related> = {
  /** How long a request may go without an answer or progress. */
  readonly timeoutMs: number;
  onRequest(request: Notice, related?: Related): Promise<Reply>;
  onNotification(notice: Notice, related?: Related): void;
  onProblem(message: string): void;
};

type Pending<Related> = {
  readonly related?: Related;
  readonly listens: boolean;
  readonly timer: NodeJS.Timeout;
  finish(reply: Reply): void;
};

export class Upstream<Related> {
  readonly name: string;
  /** Unknown until a handshake, which the 2026 revision does not require. */
  capabilities: Fields | undefined;
  readonly #entry: ServerEntry;
  readonly #options: UpstreamOptions<Related>;
  readonly #pending = new Map<unknown, Pending<Related>>();
  readonly #told = new Set<string>();
  readonly #failures = new WeakSet<Reply>();
  #nextId = FIRST_ID;
  #link: Link | undefined;
  /** The client's handshake, to repeat after a restart. */
  #handshake: { readonly params?: Fields; reply?: Promise<Reply> } | undefined;
  #asking = 0;
  #closed = false;

  constructor(entry: ServerEntry, options: UpstreamOptions<Related>) {
    this.name = entry.name;
    this.#entry = entry;
    this.#options = options;
  }

  async request(request: Notice, options: RequestOptions<Related> = {}): Promise<Reply> {
    const { method, params } = request;
    if (method === 'initialize') this.#handshake = { params };
    const handshake = this.#handshake;
    if (!handshake || isModern(params)) return this.#exchange(request, options);
    handshake.reply ??= this.#shakeHands(handshake, method !== 'initialize');
    const opened = await handshake.reply;
    return method === 'initialize' || 'error' in opened ? opened : this.#exchange(request, options);
  }

  /** The words are ours, and not the server's. */
  isOwnFailure(reply: Reply): boolean {
    return this.#failures.has(reply);
  }

  notify({ method, params }: Notice): void {
    this.#link?.transport.send({ jsonrpc: '2.0', method, params }).catch(() => {});
  }

  /** The next request connects anew. */
  async reset(problem = 'was disconnected'): Promise<void> {
    const link = this.#link;
    this.#link = undefined;
    if (this.#handshake) this.#handshake.reply = undefined;
    for (const { finish } of this.#pending.values()) finish(this.#failure(problem));
    await link?.close();
  }

  close(): Promise<void> {
    this.#closed = true;
    return this.reset();
  }

  async #shakeHands(handshake: { params?: Fields; reply?: Promise<Reply> }, again: boolean): Promise<Reply> {
    const reply = await this.#exchange({ method: 'initialize', params: handshake.params }, {});
    if ('error' in reply) {
      void this.reset();
      // Trying again at once would make every request wait for it.
      handshake.reply = Promise.resolve(reply);
      setTimeout(() => void this.reset(), RETRY_MS).unref();
      return reply;
    }
    this.#link?.transport.setProtocolVersion?.(String(reply.result.protocolVersion));
    if (again)
      await this.#link?.transport.send({ jsonrpc: '2.0', method: 'notifications/initialized' }).catch(() => {});
    return reply;
  }

  #failure(problem: string, data?: Fields): Reply {
    const message = `The server "${this.name}" ${problem}.`;
    const reply = fault(INTERNAL_ERROR, message, { code: 'UPSTREAM_UNREACHABLE', server: this.name, ...data });
    this.#failures.add(reply);
    return reply;
  }

  #tell(problem: string): void {
    if (this.#told.has(problem)) return;
    this.#told.add(problem);
    this.#options.onProblem(`The server "${this.name}" ${problem}.`);
  }

  #connect(): Link {
    const link = connect(this.#entry, {
      unreadable: (problem, edges) => this.#unreadable(problem, edges),
      ended: (problem) => {
        if (this.#link !== link) return;
        this.#tell(problem);
        void this.reset(problem);
      },
    });
    link.transport.onmessage = (message) => this.#receive(message, link);
    void link.transport.start();
    return link;
  }

  #unreadable(problem: string, edges: string): void {
    this.#tell(problem);
    const named = idsIn(edges).flatMap((id) => this.#pending.get(id) ?? []);
    const all = problem.includes(TOO_LARGE) ? [...this.#pending.values()].filter(({ listens }) => !listens) : [];
    const lost = named.length === 0 ? all : /"(?:result|error)"/.test(edges) ? named : [];
    for (const { finish } of lost) setTimeout(finish, ECHO_MS, this.#failure(problem)).unref();
  }

  #exchange({ method, params }: Notice, { related, signal, headers }: RequestOptions<Related>): Promise<Reply> {
    if (this.#closed || signal?.aborted) return Promise.resolve(this.#failure('was not asked, since the client left'));
    this.#link ??= this.#connect();
    const { transport } = this.#link;
    const id = this.#nextId++;
    // In the 2026 revision, closing its HTTP stream is what cancels a request.
    const stream = transport.hasPerRequestStream && isModern(params) ? new AbortController() : undefined;
    const listens = method === 'subscriptions/listen';
    const prompt = /^initialize$|\/(?:discover|list)$/.test(method);
    const timeoutMs = Math.min(this.#options.timeoutMs, prompt ? PROMPT_MS : Number.POSITIVE_INFINITY);
    return new Promise((resolve) => {
      const finish = (reply: Reply) => {
        this.#pending.delete(id);
        clearTimeout(timer);
        signal?.removeEventListener('abort', onAbort);
        resolve(reply);
      };
      const cancel = (problem: string) => {
        finish(this.#failure(problem));
        if (stream) stream.abort();
        else this.notify({ method: 'notifications/cancelled', params: { requestId: id } });
      };
      const onAbort = () => cancel('was told to stop');
      const timer: NodeJS.Timeout = setTimeout(() => {
        if (listens || this.#asking > 0) timer.refresh();
        else cancel(`did not answer within ${timeoutMs / 1000} seconds`);
      }, timeoutMs);
      signal?.addEventListener('abort', onAbort);
      this.#pending.set(id, { related, listens, timer, finish });
      const onRequestStreamEnd = () => finish(this.#failure('closed the stream without an answer'));
      transport
        .send(
          { jsonrpc: '2.0', id, method, params: withProgressToken(params, id) },
          { headers, requestSignal: stream?.signal, onRequestStreamEnd },
        )
        .catch((error) => finish(this.#unsent(error, isModern(params))));
    });
  }

  /** The error's own text can quote the server, or a URL with a credential. */
  #unsent(error: unknown, modern: boolean): Reply {
    if (error instanceof OversizedBody) return this.#failure(`sent ${TOO_LARGE}`);
    if (!(error instanceof SdkHttpError)) return this.#failure('cannot be reached, or does not speak MCP');
    const { status } = error;
    // It has lost our session.
    if (!modern && (status === 404 || status === 400)) queueMicrotask(() => void this.reset());
    return this.#failure(`answered with HTTP status ${status}`, { status });
  }

  #receive(message: JSONRPCMessage, link: Link): void {
    // An answer to nothing that we asked is dropped.
    if (!('method' in message)) this.#pending.get(message.id)?.finish(replyOf(message));
    else if ('id' in message) void this.#answer(message, link);
    else this.#hear(message);
  }

  #hear({ method, params }: Notice): void {
    const about =
      method === 'notifications/progress' ? params?.progressToken : metaOf(params)[SUBSCRIPTION_ID_META_KEY];
    const pending = about === undefined ? this.#latest() : this.#pending.get(about);
    if (about !== undefined) pending?.timer.refresh();
    if (pending || about === undefined) this.#options.onNotification({ method, params }, pending?.related);
  }

  /** A server does not say for which request it logs or asks something. */
  #latest(): Pending<Related> | undefined {
    return [...this.#pending.values()].findLast(({ listens, related }) => related && !listens);
  }

  async #answer({ id, method, params }: JSONRPCRequest, { transport }: Link): Promise<void> {
    this.#asking++;
    const reply = await this.#options.onRequest({ method, params }, this.#latest()?.related);
    this.#asking--;
    await transport.send({ jsonrpc: '2.0', id, ...reply }).catch(() => {});
  }
}

/** Clients that share a server may pick the same token. */
function withProgressToken(params: Fields | undefined, progressToken: number): Fields | undefined {
  const meta = metaOf(params);
  return meta.progressToken === undefined ? params : { ...params, _meta: { ...meta, progressToken } };
}
