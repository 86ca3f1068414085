// The exchange with real providers behind it. The main thread has one, and so has the worker for large bodies.

import { type Access, type ExchangeOptions, exchange } from '../exchange/exchange.ts';
import type { HttpRequest, HttpResponse } from '../exchange/http.ts';
import type { Route } from '../exchange/routes.ts';
import { extend } from '../text/extend.ts';
import type { Admitted } from './admission.ts';
import type { Config, ModelRoutes } from './config.ts';
import { createPrice } from './prices.ts';
import { Providers } from './providers.ts';
import { Transport } from './transport.ts';

/** What a request was admitted to. */
export type Permit = Omit<Access, 'destinations'> & {
  readonly routes: ModelRoutes;
  /** The client has a sluis key, and so may spend the gateway's credentials. */
  readonly storedCredentials: boolean;
};

export const permitOf = (
  { caller, policy, key, restrictions, routes }: Admitted,
  config: Config,
  onRecord?: Permit['onRecord'],
  onError?: Permit['onError'],
): Permit => ({
  caller,
  policy,
  restrictions,
  routes: routes ?? config.models,
  models: key?.models,
  storedCredentials: key !== undefined,
  onRecord,
  onError,
});

export const bodyLimit = ({ limits }: Config): number => Math.floor(limits.body_mb * 2 ** 20);

export class Forwarder {
  readonly #transport = new Transport();
  readonly #providers: Providers;
  readonly #options: ExchangeOptions;

  constructor(config: Config, { gate }: Pick<ExchangeOptions, 'gate'>) {
    this.#providers = new Providers(config, this.#transport);
    this.#options = { gate, price: createPrice(config.prices) };
  }

  forward(request: HttpRequest, route: Route, permit: Permit): Promise<HttpResponse> {
    const destinations = this.#providers.destinations.bind(this.#providers, permit.routes, permit.storedCredentials);
    return exchange(request, route, extend(permit, { destinations }), this.#options);
  }

  close(): Promise<void> {
    return this.#transport.close();
  }
}
