// One client and its connections to all servers. Methods are an allow-list.
import { INVALID_PARAMS, METHOD_NOT_FOUND } from '@modelcontextprotocol/server';
import { asSluisError } from '../errors.ts';
import type { Admitted } from '../gateway/admission.ts';
import { matchesAny } from '../text/pattern.ts';
import { checkAsk } from './asks.ts';
import { Checkpoint } from './checkpoint.ts';
import type { Context } from './context/context.ts';
import { Directory } from './directory.ts';
import { listReply, offers } from './lists.ts';
import { open } from './opening.ts';
import { Relay } from './relay.ts';
import type { ServerEntry } from './servers-file.ts';
import { Subscriptions } from './subscriptions.ts';
import { Calls } from './tools/calls.ts';
import { Catalog } from './tools/catalog.ts';
import type { Exchange, McpProxy, Peer, Server } from './types.ts';
import { Upstream } from './upstream.ts';
import { complete, fault, faultOf, fieldsOf, metaOf, type Notice, type Reply } from './wire/messages.ts';

const TOOLS_CHANGED = 'notifications/tools/list_changed';
const FROM_CLIENT = /^notifications\/(?:initialized|roots\/list_changed)$/;
const FROM_SERVER =
  /^notifications\/(?:progress|message|(?:tools|prompts|resources)\/list_changed|resources\/updated|tasks(?:\/status)?|elicitation\/complete|subscriptions\/acknowledged)$/;
/** Past these, a server's further notifications are dropped and its requests refused. */
const MAX_QUEUED = 1000;
const MAX_ASKING = 32;

export class Session {
  /** For what belongs to no request. */
  peer: Peer | undefined;
  readonly #proxy: McpProxy;
  readonly #servers: Server[];
  readonly #checkpoint: Checkpoint;
  readonly #catalog: Catalog;
  readonly #relay: Relay;
  readonly #calls: Calls;
  readonly #directory: Directory;
  readonly #subscriptions = new Subscriptions();
  #admitted: Admitted;
  /** Notifications are scanned in turn, and an answer waits for those that came before it. */
  #queue: Promise<void> = Promise.resolve();
  #queued = 0;
  #asking = 0;

  constructor(proxy: McpProxy, admitted: Admitted, entries: readonly ServerEntry[], context: Context) {
    this.#proxy = proxy;
    this.#admitted = admitted;
    this.#servers = entries.map(
      (entry) =>
        new Upstream<Exchange>(entry, {
          timeoutMs: proxy.timeoutMs,
          onProblem: proxy.onNotice,
          onRequest: (request, related) => this.#serverAsks(entry.name, request, related),
          onNotification: (notice, related) => this.#serverTells(entry.name, notice, related),
        }),
    );
    this.#checkpoint = new Checkpoint(proxy, context);
    this.#relay = new Relay(this.#checkpoint);
    this.#catalog = new Catalog(proxy, this.#checkpoint, this.#servers, () => {
      this.peer?.notify({ method: TOOLS_CHANGED });
      this.#subscriptions.toolsChanged({ method: TOOLS_CHANGED });
    });
    this.#calls = new Calls(proxy, this.#checkpoint, this.#catalog, this.#relay);
    this.#directory = new Directory(this.#servers, this.#checkpoint, this.#catalog, this.#relay);
  }

  /** Never rejects. */
  async answer(exchange: Exchange): Promise<Reply> {
    this.#admitted = exchange.admitted;
    try {
      const reply = await this.#route(exchange);
      await this.#queue;
      return reply;
    } catch (error) {
      if (!exchange.signal.aborted) this.#proxy.onError(error);
      return faultOf(asSluisError(error));
    }
  }

  clientTells(notice: Notice): void {
    if (FROM_CLIENT.test(notice.method)) for (const server of this.#servers) server.notify(notice);
  }

  async close(): Promise<void> {
    this.#catalog.close();
    await Promise.all([...this.#servers.map((server) => server.close()), this.#queue]);
    await this.#checkpoint.recorded();
  }

  async #route(exchange: Exchange): Promise<Reply> {
    const { method, params } = exchange;
    switch (method) {
      case 'tools/call':
        return this.#calls.answer(exchange);
      case 'tools/list':
        return this.#listTools(exchange);
      case 'initialize':
        this.#relay.clientCapabilities = fieldsOf(params.capabilities);
        return open(exchange, this.#servers, this.#catalog);
      case 'server/discover':
        return open(exchange, this.#servers, this.#catalog);
      case 'prompts/list':
      case 'resources/list':
      case 'resources/templates/list':
      case 'tasks/list':
        return this.#directory.list(exchange, method);
      case 'prompts/get':
        return this.#directory.prompt(exchange);
      case 'resources/read':
      case 'resources/subscribe':
      case 'resources/unsubscribe':
        return this.#directory.resource(exchange);
      case 'completion/complete':
        return this.#directory.completion(exchange);
      case 'tasks/get':
      case 'tasks/result':
      case 'tasks/update':
      case 'tasks/cancel': {
        const task = this.#relay.tasks.get(String(params.taskId));
        return task
          ? this.#relay.send(exchange, task.server, { call: task.call })
          : fault(INVALID_PARAMS, 'Unknown task.');
      }
      case 'subscriptions/listen':
        return this.#subscriptions.listen(exchange, this.#servers);
      case 'logging/setLevel':
        for (const server of this.#servers) if (offers(server, 'logging')) void server.request({ method, params });
        return complete(params, {});
      case 'ping':
        return complete(params, {});
      default:
        return fault(METHOD_NOT_FOUND, 'This method is not one that sluis can check, so it is not relayed.');
    }
  }

  async #listTools(exchange: Exchange): Promise<Reply> {
    const { tools: permitted = ['*'] } = exchange.admitted.caller;
    const tools = (await this.#catalog.list(exchange))
      .filter(({ definition }) => !this.#checkpoint.enforces || matchesAny(permitted, definition.name))
      .map(({ listed, definition }) => ({ ...listed, name: definition.name }));
    return listReply(exchange, 'tools/list', tools);
  }

  async #serverAsks(server: string, request: Notice, related: Exchange | undefined): Promise<Reply> {
    if (request.method === 'ping') return { result: {} };
    const ask = (related ?? this.peer)?.ask;
    if (!ask || this.#asking >= MAX_ASKING) return fault(METHOD_NOT_FOUND, 'The client takes no request now.');
    this.#asking++;
    try {
      const asker = { server, admitted: this.#admitted, capabilities: this.#relay.clientCapabilities };
      return await ask(await checkAsk(this.#checkpoint, request, asker));
    } catch (error) {
      this.#proxy.onError(error);
      return faultOf(asSluisError(error));
    } finally {
      this.#asking--;
    }
  }

  #serverTells(server: string, { method, params }: Notice, related: Exchange | undefined): void {
    if (method === TOOLS_CHANGED) this.#catalog.expire();
    if (!FROM_SERVER.test(method) || this.#queued >= MAX_QUEUED) return;
    const pass = async () => {
      // The outcome of a task can come this way too.
      if (params) await this.#checkpoint.takeIn(this.#admitted, params, { server, type: method }, true);
      const progressToken = method === 'notifications/progress' ? metaOf(related?.params).progressToken : undefined;
      (related ?? this.peer)?.notify({
        method,
        params: progressToken === undefined ? params : { ...params, progressToken },
      });
    };
    this.#queued++;
    this.#queue = this.#queue
      .then(pass)
      .catch(this.#proxy.onError)
      .finally(() => this.#queued--);
  }
}
