import { finished } from 'node:stream/promises';
import type { FastifyInstance } from 'fastify';
import type { Door, Services } from '../gateway/services.ts';
import type { ConsoleSettings } from './config.ts';

/** All under /sluis/ but the decision API. */
export const ADMIN_PATHS = /^\/sluis(?:$|\?|\/(?!v1\/))/;

/** The admin API and the console. They load with their first request, so that the gateway starts without them. */
export function adminDoor(services: Services, settings: ConsoleSettings): Door {
  let app: Promise<FastifyInstance> | undefined;
  return {
    async handle(incoming, response) {
      app ??= import('./app.ts').then(({ createApp }) => createApp(services, settings));
      (await app).routing(incoming, response);
      // A client that leaves early is no fault.
      await finished(response).catch(() => {});
    },
    async close() {
      await (await app)?.close();
    },
  };
}
