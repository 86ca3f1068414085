// Liveness, readiness and metrics.
import { asSluisError, SluisError } from '../errors.ts';
import { type HttpRequest, type HttpResponse, jsonResponse } from '../exchange/http.ts';
import { scopeOf } from '../store/key-settings.ts';
import { isLoopback } from './admission.ts';
import { credentialsOf } from './credential.ts';
import { writeResponse } from './node-http.ts';
import type { Listener } from './server.ts';
import type { Door, Services } from './services.ts';
import type { Metrics } from './telemetry/metrics.ts';

/** Anyone may ask, and each look writes to the store, so one look serves for this long. */
const LOOK_MS = 250;

export function statusDoor({ config, store }: Services, listener: Listener, metrics: Metrics): Door {
  let look: Promise<boolean> | undefined;
  function storeTakesWrites(): Promise<boolean> {
    look ??= store
      .ping()
      .then(
        () => true,
        () => false,
      )
      .finally(() => setTimeout(() => (look = undefined), LOOK_MS).unref());
    return look;
  }

  async function answer(request: Pick<HttpRequest, 'headers' | 'path'>): Promise<HttpResponse> {
    if (request.path.startsWith('/healthz')) return jsonResponse(200, { status: 'ok' });
    if (request.path.startsWith('/readyz')) {
      if (listener.draining) return jsonResponse(503, { status: 'draining' });
      return (await storeTakesWrites())
        ? jsonResponse(200, { status: 'ready' })
        : jsonResponse(503, { status: 'store_unavailable' });
    }
    if (!isLoopback(config.host)) {
      const key = await store.keys.find(credentialsOf(request)[0] ?? '');
      if (!key || key.role === 'application' || scopeOf(key).tenants)
        throw new SluisError('KEY_INVALID', 'Metrics need a viewer key for all tenants.');
    }
    return metrics.page();
  }

  return {
    async handle({ url: path = '', headers }, response) {
      const answered = await answer({ path, headers }).catch((cause) => {
        const { status, code, message } = asSluisError(cause);
        return jsonResponse(status, { error: { code, message } });
      });
      await writeResponse(response, answered, config.timeouts.client * 1000);
    },
  };
}
