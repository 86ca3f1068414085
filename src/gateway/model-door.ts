// The door for the providers' own routes.

import type { IncomingMessage, ServerResponse } from 'node:http';
import { asSluisError, type SluisError } from '../errors.ts';
import { errorResponse, type HttpRequest, type HttpResponse } from '../exchange/http.ts';
import { assertOpen, findRoute, type Route } from '../exchange/routes.ts';
import { Cohorts } from '../text/cohort.ts';
import type { BulkLane } from './bulk.ts';
import { bodyLimit, Forwarder, permitOf } from './forwarder.ts';
import type { Claim, InFlight } from './in-flight.ts';
import { readRequest, signalOf, writeResponse } from './node-http.ts';
import type { Door, Services } from './services.ts';
import type { Metrics } from './telemetry/metrics.ts';
import type { RequestSpan, Tracing } from './telemetry/tracing.ts';

/** Makes Codex fall back to HTTP at once, where another status would have it retry. */
const NO_WEBSOCKETS: HttpResponse = { status: 426, headers: { connection: 'close' }, body: '' };

type Parts = {
  readonly inFlight: InFlight;
  readonly metrics: Metrics;
  readonly tracing?: Tracing;
  readonly bulk?: BulkLane;
};

export class ModelDoor implements Door {
  readonly #services: Services;
  readonly #parts: Parts;
  readonly #forwarder: Forwarder;
  readonly #cohorts = new Cohorts();
  readonly #report = (error: SluisError) => void this.#services.events.emit('problem', error);

  constructor(services: Services, parts: Parts) {
    this.#services = services;
    this.#parts = parts;
    this.#forwarder = new Forwarder(services.config, services);
  }

  async handle(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { inFlight, metrics, tracing } = this.#parts;
    const started = performance.now();
    const { method = 'GET', url: path = '/', headers, socket } = incoming;
    const head = { method, path, headers, signal: signalOf(socket) };
    const route = findRoute(head);
    const span = route.kind === 'generate' ? tracing?.start(route.protocol.name, headers) : undefined;
    let claim: Claim | undefined;
    let answer: HttpResponse;
    try {
      claim = inFlight.claim();
      answer = await this.#answer(incoming, head, route, claim, span);
    } catch (cause) {
      const error = asSluisError(cause);
      if (!head.signal.aborted) this.#report(error);
      answer = errorResponse(route.protocol, error);
    }
    try {
      await writeResponse(response, answer, this.#services.config.timeouts.client * 1000);
    } finally {
      claim?.release();
      span?.end(answer.status);
      metrics.observe(answer.status, performance.now() - started);
    }
  }

  async #answer(
    incoming: IncomingMessage,
    head: Omit<HttpRequest, 'body'>,
    route: Route,
    claim: Claim,
    span?: RequestSpan,
  ): Promise<HttpResponse> {
    const { config, admission } = this.#services;
    if (incoming.headers.upgrade?.toLowerCase() === 'websocket') return NO_WEBSOCKETS;
    assertOpen(route, config.pass_routes);
    await this.#cohorts.join();
    const permit = permitOf(await admission.admit(head), config, span?.record, this.#report);
    const request = await readRequest(incoming, bodyLimit(config), claim);
    const { bulk } = this.#parts;
    if (bulk?.takes(request)) return bulk.forward(request, permit);
    return await this.#forwarder.forward(request, route, permit);
  }

  async close(): Promise<void> {
    await Promise.all([this.#forwarder.close(), this.#parts.tracing?.close().catch(() => {})]);
  }
}
