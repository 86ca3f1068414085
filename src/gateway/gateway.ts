// Puts a gateway together.
import { EventEmitter } from 'node:events';
import { ADMIN_PATHS, adminDoor } from '../admin/door.ts';
import type { Policy } from '../authorize/policy/types.ts';
import { asSluisError, type SluisError } from '../errors.ts';
import type { GateOptions } from '../gate/gate.ts';
import { decisionDoor } from '../integrations/decision-api/door.ts';
import { DECISION_PATHS } from '../integrations/decision-api/routes.ts';
import { startRollouts } from '../rollout/replica.ts';
import type { Store, StoreOptions } from '../store/open.ts';
import { Admission } from './admission.ts';
import { BulkLane } from './bulk.ts';
import type { Config } from './config.ts';
import { InFlight } from './in-flight.ts';
import { ModelDoor } from './model-door.ts';
import { signalOf } from './node-http.ts';
import { Policies } from './policies.ts';
import { Listener } from './server.ts';
import { type Door, type GatewayEvents, gateFor, type Services } from './services.ts';
import { statusDoor } from './status-door.ts';
import { Metrics } from './telemetry/metrics.ts';

export type GatewayOptions = Pick<GateOptions, 'onRecord' | 'scanner'> & {
  readonly config: Config;
  /** The caller closes it, after the gateway. */
  readonly store: Store;
  /** How a worker opens the same store. Without it, large bodies stay on the main thread. */
  readonly storeOptions?: StoreOptions;
  /** In place of the configuration's. */
  readonly policy?: Policy;
  onError?(error: SluisError): void;
  onNotice?(message: string): void;
};

export type Gateway = {
  /** The address that it listens on. */
  readonly url: string;
  readonly services: Services;
  /** Requests under way get `graceMs` to finish. */
  close(graceMs?: number): Promise<void>;
};

async function startTracing() {
  const { OTEL_EXPORTER_OTLP_ENDPOINT, OTEL_EXPORTER_OTLP_TRACES_ENDPOINT, OTEL_SDK_DISABLED } = process.env;
  if (!(OTEL_EXPORTER_OTLP_ENDPOINT || OTEL_EXPORTER_OTLP_TRACES_ENDPOINT) || OTEL_SDK_DISABLED === 'true')
    return undefined;
  return new (await import('./telemetry/tracing.ts')).Tracing();
}

function eventsFor({ onRecord, onError, onNotice }: GatewayOptions): GatewayEvents {
  const events: GatewayEvents = new EventEmitter();
  if (onRecord) events.on('record', onRecord);
  if (onError) events.on('problem', onError);
  if (onNotice) events.on('notice', onNotice);
  return events;
}

export async function startGateway(options: GatewayOptions): Promise<Gateway> {
  const { config, store, scanner, storeOptions } = options;
  const events = eventsFor(options);
  const policies = new Policies(config, events, options.policy);
  const tracing = await startTracing();
  // What runs beside the requests, and ends with the gateway.
  const background: { close(): unknown }[] = [policies];
  const stop = () => Promise.all(background.map((part) => part.close()));
  const abandon = async (error: unknown): Promise<never> => {
    await stop();
    throw error;
  };
  const rollouts = await startRollouts({ store, events, policies }).catch(abandon);
  background.push(rollouts);
  const listener = await Listener.open(config).catch(abandon);

  const url = config.public_url?.replace(/\/+$/, '') ?? listener.url;
  const gate = gateFor(config, url, {
    store,
    scanner,
    onRecord: (record, opened) => events.emit('record', record, opened),
  });
  const services: Services = {
    config,
    store,
    gate,
    policies,
    events,
    url,
    admission: new Admission(config, store, policies, rollouts.apply, gate),
  };
  const inFlight = new InFlight(config.limits.in_flight_mb * 2 ** 20);
  const metrics = new Metrics(events, inFlight);
  const bulk = storeOptions && new BulkLane(services, storeOptions);

  const models = new ModelDoor(services, { inFlight, metrics, tracing, bulk });
  const doors: readonly (readonly [paths: RegExp, door: Door])[] = [
    [/^\/(?:healthz|readyz|metrics)\/?(?:\?|$)/, statusDoor(services, listener, metrics)],
    [DECISION_PATHS, decisionDoor(services, inFlight, bulk)],
    [ADMIN_PATHS, adminDoor(services, config.console)],
  ];
  listener.serve(async (incoming, response) => {
    try {
      await (doors.find(([paths]) => paths.test(incoming.url ?? ''))?.[1] ?? models).handle(incoming, response);
    } catch (cause) {
      if (!signalOf(incoming.socket).aborted) events.emit('problem', asSluisError(cause));
      response.destroy();
    }
  });

  const gateway: Gateway = {
    url: listener.url,
    services,
    async close(graceMs = 0) {
      await listener.close(graceMs);
      await stop();
      await Promise.all([models, bulk, ...doors.map(([, door]) => door)].map((part) => part?.close?.()));
    },
  };
  if (Object.keys(config.webhooks).length === 0) return gateway;
  try {
    background.push(await (await import('../webhooks/announce.ts')).startWebhooks(config.webhooks, services));
  } catch (error) {
    await gateway.close();
    throw error;
  }
  return gateway;
}
