// One `subscriptions/listen` of the client is one for each server.
import { SUBSCRIPTION_ID_META_KEY } from '@modelcontextprotocol/server';
import type { Exchange, Server } from './types.ts';
import { complete, type Fields, fieldsOf, listOf, metaOf, type Notice, type Reply } from './wire/messages.ts';

const ACKNOWLEDGED = 'notifications/subscriptions/acknowledged';
const MAX_WAIT_MS = 5000;

const stamped = ({ id }: Exchange, { method, params }: Notice): Notice => ({
  method,
  params: { ...params, _meta: { ...metaOf(params), [SUBSCRIPTION_ID_META_KEY]: id } },
});

export class Subscriptions {
  readonly #open = new Set<Exchange>();

  async listen(exchange: Exchange, servers: readonly Server[]): Promise<Reply> {
    const { method, params, signal, id } = exchange;
    const waiting = new Set(servers);
    const honoured: Fields = fieldsOf(params.notifications).toolsListChanged ? { toolsListChanged: true } : {};
    // The client expects one acknowledgement, before anything else.
    const acknowledge = () => {
      if (this.#open.has(exchange)) return;
      this.#open.add(exchange);
      exchange.notify(stamped(exchange, { method: ACKNOWLEDGED, params: { notifications: honoured } }));
    };
    const heard = (server: Server, filter: Fields) => {
      for (const [key, value] of Object.entries(filter)) {
        honoured[key] = Array.isArray(value) ? [...new Set([...listOf(honoured[key]), ...value])] : value;
      }
      if (waiting.delete(server) && waiting.size === 0) acknowledge();
    };
    const timer = setTimeout(acknowledge, MAX_WAIT_MS);
    const listenTo = async (server: Server) => {
      const notify = (notice: Notice) => {
        if (notice.method === ACKNOWLEDGED) heard(server, fieldsOf(notice.params?.notifications));
        else if (this.#open.has(exchange)) exchange.notify(stamped(exchange, notice));
      };
      await server.request({ method, params }, { related: { ...exchange, notify }, signal });
      heard(server, {});
    };
    await Promise.all(servers.map(listenTo));
    clearTimeout(timer);
    this.#open.delete(exchange);
    return complete(params, { _meta: { [SUBSCRIPTION_ID_META_KEY]: id } });
  }

  toolsChanged(notice: Notice): void {
    for (const exchange of this.#open) {
      if (fieldsOf(exchange.params.notifications).toolsListChanged) exchange.notify(stamped(exchange, notice));
    }
  }
}
