// The clients of the HTTP door. A context belongs to a credential, so a new session does not wash it.
import { randomUUID } from 'node:crypto';
import { WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/server';
import { SluisError } from '../errors.ts';
import type { Admitted } from '../gateway/admission.ts';
import { Connection } from './connection.ts';
import { identityOf, openContext, type StoredContext } from './context/stored.ts';
import { serversFor } from './servers-file.ts';
import { Session } from './session.ts';
import type { McpProxy } from './types.ts';

/** Each session runs its own copy of every stdio server. */
const MAX_SESSIONS = 64;
/** A server may ask for roots before the client has opened its GET stream, and some clients never do. */
const LISTEN_MS = 5000;
const IDLE_MS = 30 * 60_000;

export type Client = {
  readonly identity: string;
  readonly session: Session;
  /** Only the 2025 revision has one. */
  readonly transport?: WebStandardStreamableHTTPServerTransport;
  admitted: Admitted;
  /** Requests and streams that are open. */
  busy: number;
  usedAt: number;
  /** The client has opened its GET stream. */
  onListening?(): void;
  close(): Promise<void>;
};

export class Clients {
  readonly #proxy: McpProxy;
  readonly #clients = new Map<string, Client>();
  readonly #contexts = new Map<string, Promise<StoredContext>>();
  readonly #sweeper = setInterval(() => this.#sweep(), 60_000).unref();
  /** A context is read again only after it was saved. */
  #closing: Promise<unknown> = Promise.resolve();

  constructor(proxy: McpProxy) {
    this.#proxy = proxy;
  }

  /** A session's id is no credential: it works only for the caller who opened it. */
  find(id: string, { caller }: Admitted): Client | undefined {
    const client = this.#clients.get(id);
    return client?.transport && client.identity === identityOf(caller) ? client : undefined;
  }

  /** In the 2026 revision, all requests with one credential are one session. */
  async open(admitted: Admitted, modern: boolean): Promise<Client> {
    const identity = identityOf(admitted.caller);
    const id = modern ? identity : randomUUID();
    const known = this.#clients.get(id);
    if (known) return known;
    const servers = serversFor(this.#proxy.servers, admitted.key, false);
    if (servers.length === 0) {
      if (admitted.key) throw new SluisError('FORBIDDEN', 'No server is open to this key.');
      throw new SluisError('KEY_INVALID', 'These servers need a sluis key. `sluis keys create` makes one.');
    }
    this.#makeRoom();
    const { context } = await this.#contextOf(identity, admitted);
    const client =
      this.#clients.get(id) ?? this.#create(id, admitted, new Session(this.#proxy, admitted, servers, context));
    this.#clients.set(id, client);
    return client;
  }

  async close(): Promise<void> {
    clearInterval(this.#sweeper);
    await Promise.all([...this.#clients.keys()].map((id) => this.#end(id)));
    await this.#closing;
  }

  #create(id: string, admitted: Admitted, session: Session): Client {
    const identity = identityOf(admitted.caller);
    const state = { identity, session, admitted, busy: 0, usedAt: Date.now() };
    if (id === identity) return { ...state, close: () => session.close() };
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: () => id,
      onsessionclosed: () => void this.#end(id),
    });
    const client: Client = { ...state, transport, close: () => connection.close() };
    const connection = new Connection(transport, session, () => client.admitted);
    connection.listening = new Promise<void>((resolve) => {
      client.onListening = resolve;
      setTimeout(resolve, LISTEN_MS).unref();
    });
    return client;
  }

  #contextOf(identity: string, { caller }: Admitted): Promise<StoredContext> {
    const stored = this.#contexts.get(identity) ?? this.#closing.then(() => openContext(this.#proxy.store, caller));
    this.#contexts.set(identity, stored);
    stored.catch(() => this.#contexts.delete(identity));
    return stored;
  }

  /** Many clients never end their session. */
  #makeRoom(): void {
    if (this.#clients.size < MAX_SESSIONS) return;
    const [oldest] = [...this.#clients]
      .filter(([, { busy }]) => busy === 0)
      .sort(([, a], [, b]) => a.usedAt - b.usedAt);
    if (!oldest) throw new SluisError('OVERLOADED', `All ${MAX_SESSIONS} sessions are in use. Retry shortly.`);
    void this.#end(oldest[0]);
  }

  #sweep(): void {
    for (const [id, { busy, usedAt }] of this.#clients)
      if (busy === 0 && Date.now() - usedAt > IDLE_MS) void this.#end(id);
  }

  async #end(id: string): Promise<void> {
    const client = this.#clients.get(id);
    if (!client) return;
    this.#clients.delete(id);
    const { identity } = client;
    const isLast = ![...this.#clients.values()].some((other) => other.identity === identity);
    const stored = isLast ? this.#contexts.get(identity) : undefined;
    if (isLast) this.#contexts.delete(identity);
    const ended = client.close().then(async () => (await stored)?.close());
    this.#closing = Promise.all([this.#closing, ended.catch(this.#proxy.onError)]).then(() => {});
    await this.#closing;
  }
}
