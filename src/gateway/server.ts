// The listening socket: TLS, time-outs for slow clients, and draining.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { messageOf, SluisError } from '../errors.ts';
import { readTextFile } from '../text/files.ts';
import type { Config } from './config.ts';

/** Longer than that of the usual load balancers and clients, so that they close an idle connection first. */
const KEEP_ALIVE_MS = 75_000;
/** Room for a burst of a few thousand connections. */
const BACKLOG = 4096;

type Handler = (incoming: IncomingMessage, response: ServerResponse) => Promise<void>;

function serverFor({ tls, timeouts }: Config): Server {
  const requestTimeout = Math.ceil(timeouts.client * 1000);
  const connectionsCheckingInterval = Math.ceil(Math.min(requestTimeout / 4, 5000));
  const options = {
    keepAliveTimeout: KEEP_ALIVE_MS,
    requestTimeout,
    headersTimeout: requestTimeout,
    connectionsCheckingInterval,
  };
  if (!tls) return createServer(options);
  const pem = { cert: readTextFile(tls.cert), key: readTextFile(tls.key) };
  try {
    return createTlsServer({ ...options, ...pem });
  } catch (cause) {
    throw new SluisError(
      'CONFIG_INVALID',
      `${tls.cert} and ${tls.key} are not a certificate and its key in PEM (${messageOf(cause)}).`,
    );
  }
}

export class Listener {
  readonly url: string;
  draining = false;
  readonly #server: Server;
  readonly #underWay = new Map<ServerResponse, Promise<void>>();

  private constructor(server: Server, { host, tls }: Config) {
    const address = server.address();
    const port = typeof address === 'object' ? address?.port : undefined;
    this.url = `${tls ? 'https' : 'http'}://${host.includes(':') ? `[${host}]` : host}:${port}`;
    this.#server = server;
  }

  static async open(config: Config): Promise<Listener> {
    const server = serverFor(config);
    try {
      await once(server.listen(config.port, config.host, BACKLOG), 'listening');
    } catch (cause) {
      const taken = cause instanceof Error && 'code' in cause && cause.code === 'EADDRINUSE';
      const problem = taken ? 'the port is in use. Choose another with --port' : messageOf(cause);
      throw new SluisError('CONFIG_INVALID', `Cannot listen on ${config.host}:${config.port}: ${problem}.`, { cause });
    }
    return new Listener(server, config);
  }

  /** `handle` must not reject. */
  serve(handle: Handler): void {
    this.#server.on('request', (incoming, response) => {
      if (this.draining) response.shouldKeepAlive = false;
      this.#underWay.set(
        response,
        handle(incoming, response).then(() => void this.#underWay.delete(response)),
      );
    });
  }

  /** Takes no new connection, and gives the requests under way `graceMs` to finish. */
  async close(graceMs: number): Promise<void> {
    this.draining = true;
    this.#server.close();
    for (const response of this.#underWay.keys()) response.shouldKeepAlive = false;
    const timer = setTimeout(() => this.#server.closeAllConnections(), graceMs);
    while (this.#underWay.size > 0) await Promise.all(this.#underWay.values());
    clearTimeout(timer);
    // The last answers are handed to the kernel in this turn of the event loop.
    await new Promise(setImmediate);
    this.#server.closeAllConnections();
  }
}
