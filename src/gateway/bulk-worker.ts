import { EventEmitter, on } from 'node:events';
import { parentPort, workerData } from 'node:worker_threads';
import { LRUCache } from 'lru-cache';
import { parsePolicy } from '../authorize/policy/load.ts';
import type { Policy } from '../authorize/policy/types.ts';
import { asSluisError } from '../errors.ts';
import { findRoute } from '../exchange/routes.ts';
import { answerDecision, DECISION_PATHS } from '../integrations/decision-api/routes.ts';
import { openStore } from '../store/open.ts';
import type { BulkJob, BulkMessage, BulkOrder, BulkSetup } from './bulk.ts';
import { Forwarder, type Permit } from './forwarder.ts';
import { portable } from './portable-error.ts';
import { gateFor } from './services.ts';

const { config, url, store: storeOptions }: BulkSetup = workerData;
const store = await openStore(storeOptions);
const gate = gateFor(config, url, { store });
const forwarder = new Forwarder(config, { gate });
const policies = new LRUCache<string, Policy>({ max: 32, memoMethod: (source) => parsePolicy(source, 'policy') });

async function serve({ port, permit, policySource, body, ...head }: BulkJob): Promise<void> {
  const send = (message: BulkMessage) => port.postMessage(message);
  const report = (type: 'error' | 'problem', error: unknown) => send({ type, error: portable(asSluisError(error)) });
  const left = new AbortController();
  const pace = new EventEmitter();
  const orders = on(pace, 'order');
  port.on('message', (order: BulkOrder) => {
    if (order === 'abort') left.abort();
    if (typeof order === 'string') pace.emit('order');
    else Object.assign(permit.restrictions ?? {}, order);
  });
  try {
    await orders.next();
    const request = { ...head, body: Buffer.from(body.buffer, body.byteOffset, body.length), signal: left.signal };
    const permitted: Permit = {
      ...permit,
      policy: policies.memo(policySource),
      onRecord: (record, opened) => send({ type: 'record', record, opened }),
      onError: (error) => report('problem', error),
    };
    const response = await (DECISION_PATHS.test(head.path)
      ? answerDecision(request, { gate, store }, permitted)
      : forwarder.forward(request, findRoute(head), permitted));
    send({ type: 'head', status: response.status, headers: response.headers });
    const whole = typeof response.body === 'string' || response.body instanceof Uint8Array;
    for await (const chunk of whole ? [response.body] : response.body) {
      await orders.next();
      if (left.signal.aborted) return;
      send({ type: 'chunk', chunk });
    }
    await orders.next();
    send({ type: 'end' });
  } catch (error) {
    report('error', error);
  } finally {
    port.close();
  }
}

const underWay = new Set<Promise<unknown>>();
parentPort?.on('message', async (job: BulkJob | 'close') => {
  if (job !== 'close') {
    const serving: Promise<unknown> = serve(job).then(() => underWay.delete(serving));
    underWay.add(serving);
    return;
  }
  await Promise.all(underWay);
  await forwarder.close();
  await store.close();
  process.exit();
});
