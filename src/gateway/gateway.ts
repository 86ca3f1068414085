import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { Policy } from '../authorize/policy/types.ts';
import { asSluisError, SluisError } from '../errors.ts';
import { type ExchangeOptions, exchange } from '../exchange/exchange.ts';
import { errorResponse, type HttpResponse } from '../exchange/http.ts';
import { assertOpen, findRoute } from '../exchange/routes.ts';
import { Gate, type GateOptions } from '../gate/gate.ts';
import type { Store } from '../store/open.ts';
import { Admission } from './admission.ts';
import type { Config } from './config.ts';
import { readBody, signalOf, writeResponse } from './node-http.ts';
import { Policies, type PolicyEvents } from './policies.ts';
import { createPrice } from './prices.ts';
import { Providers } from './providers.ts';
import { Transport } from './transport.ts';

/** Longer than that of the usual load balancers and clients, so that they close an idle connection first. */
const KEEP_ALIVE_MS = 75_000;

export type GatewayOptions = PolicyEvents &
  Pick<GateOptions, 'onRecord' | 'scanner'> & {
    readonly config: Config;
    /** The caller closes it, after the gateway. */
    readonly store: Store;
    /** In place of the configuration's. */
    readonly policy?: Policy;
  };

export type Gateway = { readonly url: string; readonly policy: Policy; close(): Promise<void> };

const HEALTHY: HttpResponse = { status: 200, headers: { 'content-type': 'application/json' }, body: '{"status":"ok"}' };

export async function startGateway(options: GatewayOptions): Promise<Gateway> {
  const { config, store, onRecord, onError, scanner } = options;
  const policies = new Policies(config, options, options.policy);
  const admission = new Admission(config, store, policies);
  const transport = new Transport();
  const providers = new Providers(config, transport);
  const maxBodyBytes = Math.floor(config.limits.body_mb * 2 ** 20);
  const gate = new Gate({ store, scanner, mode: config.mode, without: config.without, onRecord });
  const exchangeOptions: ExchangeOptions = { gate, maxBodyBytes, price: createPrice(config.prices), onError };

  async function answer(incoming: IncomingMessage, signal: AbortSignal): Promise<HttpResponse> {
    const head = { method: incoming.method ?? 'GET', path: incoming.url ?? '/', headers: incoming.headers };
    const route = findRoute(head);
    if (route.target.path === '/healthz') return HEALTHY;
    try {
      if (head.headers.upgrade?.toLowerCase() === 'websocket')
        return { status: 426, headers: { connection: 'close' }, body: '' };
      assertOpen(route, config.pass_routes);
      const { caller, policy, key } = await admission.admit(head);
      const body = await readBody(incoming, maxBodyBytes);
      const destinations = providers.destinations.bind(providers, config.models, key !== undefined);
      return await exchange(
        { ...head, body, signal },
        route,
        { caller, policy, models: key?.models, destinations },
        exchangeOptions,
      );
    } catch (cause) {
      const error = asSluisError(cause);
      if (!signal.aborted) onError?.(error);
      return errorResponse(route.protocol, error);
    }
  }

  const underWay = new Set<Promise<void>>();
  async function handle(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const signal = signalOf(incoming.socket);
    try {
      await writeResponse(response, await answer(incoming, signal), signal);
    } catch (cause) {
      if (!signal.aborted) onError?.(asSluisError(cause));
      response.destroy();
    }
  }

  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (incoming, response) => {
    const handling = handle(incoming, response).then(() => void underWay.delete(handling));
    underWay.add(handling);
  });
  async function close(): Promise<void> {
    server.close();
    server.closeAllConnections();
    policies.close();
    await Promise.all(underWay);
    await transport.close();
  }
  try {
    await once(server.listen(config.port, config.host), 'listening');
  } catch (cause) {
    await close();
    const taken = cause instanceof Error && 'code' in cause && cause.code === 'EADDRINUSE';
    const problem = taken ? 'the port is in use. Choose another with --port' : String(cause);
    throw new SluisError('CONFIG_INVALID', `Cannot listen on ${config.host}:${config.port}: ${problem}.`, { cause });
  }
  const address = server.address();
  const port = typeof address === 'object' && address ? address.port : config.port;
  return {
    url: `http://${config.host.includes(':') ? `[${config.host}]` : config.host}:${port}`,
    get policy() {
      return policies.get();
    },
    close,
  };
}
