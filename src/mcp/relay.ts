// Sends a request to a server, and brings back what the client may have of the answer.
import { CLIENT_CAPABILITIES_META_KEY } from '@modelcontextprotocol/server';
import { LRUCache } from 'lru-cache';
import type { ToolCall } from '../conversation/types.ts';
import { SluisError } from '../errors.ts';
import { matchesAny } from '../text/pattern.ts';
import { checkAsk } from './asks.ts';
import type { Checkpoint } from './checkpoint.ts';
import type { Exchange, Server } from './types.ts';
import { type Fields, fieldsOf, isModern, listOf, metaOf, type Reply, resultOf } from './wire/messages.ts';

const MAX_KNOWN = 50_000;

export type Sending = { readonly params?: Fields; readonly call?: ToolCall; readonly headers?: Record<string, string> };

export class Relay {
  /** From the handshake of the 2025 revision. */
  clientCapabilities: Fields = {};
  /** Which server listed or linked a resource. */
  readonly resources = new LRUCache<string, Server>({ max: MAX_KNOWN });
  readonly tasks = new LRUCache<string, { readonly server: Server; readonly call?: ToolCall }>({ max: MAX_KNOWN });
  readonly #checkpoint: Checkpoint;

  constructor(checkpoint: Checkpoint) {
    this.#checkpoint = checkpoint;
  }

  capabilitiesOf({ params }: Exchange): Fields {
    return isModern(params) ? fieldsOf(metaOf(params)[CLIENT_CAPABILITIES_META_KEY]) : this.clientCapabilities;
  }

  async send(
    exchange: Exchange,
    server: Server,
    { params = exchange.params, call, headers }: Sending = {},
  ): Promise<Reply> {
    const { method, admitted, signal } = exchange;
    const reply = await server.request({ method, params }, { related: exchange, signal, headers });
    if (server.isOwnFailure(reply)) return reply;
    const trusted = method === 'prompts/get' && matchesAny(admitted.policy.mcp.trusted_servers, server.name);
    await this.#checkpoint.takeIn(admitted, reply, { server: server.name, type: method, call, trusted });
    await this.#checkAsks(exchange, server, reply);
    this.#noteOwners(server, resultOf(reply), call);
    if ('result' in reply && 'cacheScope' in reply.result) reply.result.cacheScope = 'private';
    return reply;
  }

  /** A server can also ask through a result, or through an error that lists addresses to open. */
  async #checkAsks(exchange: Exchange, { name }: Server, reply: Reply): Promise<void> {
    const asker = { server: name, admitted: exchange.admitted, capabilities: this.capabilitiesOf(exchange) };
    const checked = async (method: unknown, params: unknown) =>
      (await checkAsk(this.#checkpoint, { method: String(method), params: fieldsOf(params) }, asker)).params;
    for (const request of Object.values(fieldsOf(resultOf(reply).inputRequests)).map(fieldsOf)) {
      request.params = await checked(request.method, request.params);
    }
    const elicitations = 'error' in reply ? listOf(fieldsOf(reply.error.data).elicitations) : [];
    for (const [i, params] of elicitations.entries()) elicitations[i] = await checked('elicitation/create', params);
  }

  #noteOwners(server: Server, result: Fields, call: ToolCall | undefined): void {
    for (const block of listOf(result.content).map(fieldsOf)) {
      const uri = block.uri ?? fieldsOf(block.resource).uri;
      if (typeof uri === 'string' && !this.resources.has(uri)) this.resources.set(uri, server);
    }
    const taskId = result.taskId ?? fieldsOf(result.task).taskId;
    if (typeof taskId !== 'string') return;
    if ((this.tasks.get(taskId)?.server ?? server) !== server) {
      throw new SluisError('UPSTREAM_INVALID', `The server "${server.name}" used the id of another server's task.`);
    }
    this.tasks.set(taskId, { server, call });
  }
}
