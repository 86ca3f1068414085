// Where a request goes, and with whose credential.
import { SluisError } from '../errors.ts';
import type { HttpRequest } from '../exchange/http.ts';
import type { Destination } from '../exchange/upstream.ts';
import { PROTOCOLS } from '../protocols/index.ts';
import type { ProtocolName } from '../protocols/types.ts';
import { matchesPattern } from '../text/pattern.ts';
import { Recent } from '../text/recent.ts';
import { BUILT_IN_PROVIDERS, type Config, type ModelRoutes } from './config.ts';
import { withoutCredential } from './credential.ts';
import type { Timeouts, Transport } from './transport.ts';

export type Provider = {
  readonly name: string;
  readonly url: URL;
  /** The provider's own address, where every path starts with a version. */
  readonly official: boolean;
  readonly formats: readonly ProtocolName[];
  readonly keyVariable?: string;
  readonly keyHeader?: string;
  readonly timeouts: Timeouts;
};

const KNOWN_MODELS = 1000;
const VERSION = /^\/v\d\w*(?=\/)/;

/** Joins a base URL, typed with or without its version, and the path that the client used. */
export function joinPath({ pathname, search }: URL, path: string): string {
  const base = pathname.replace(/\/+$/, '').replace(/\/(?:chat\/completions|responses|messages)$/, '');
  const query = search && (path.includes('?') ? `&${search.slice(1)}` : search);
  if (path.startsWith(`${base}/`)) return path + query;
  if (!VERSION.test(path)) return base + path + query;
  // Gemini has `/v1beta` where the others have `/v1`; there the client's version stands.
  if (path.startsWith('/v1beta/')) return base.replace(/\/v\d\w*$/, '') + path + query;
  return base + (/\/(?:v\d\w*|deployments)(?:\/|$)/.test(base) ? path.replace(VERSION, '') : path) + query;
}

export function providersOf({ providers, upstream, timeouts }: Config): Provider[] {
  return Object.keys({ ...BUILT_IN_PROVIDERS, ...providers }).map((name) => {
    const given = { ...BUILT_IN_PROVIDERS[name], ...providers[name] };
    const { formats = ['chat', 'responses'] } = given;
    const url = given.url ?? upstream;
    return {
      name,
      url: new URL(url ?? PROTOCOLS[formats[0] ?? 'chat'].origin),
      official: url === undefined,
      formats,
      keyVariable: given.api_key_env,
      keyHeader: given.api_key_header,
      timeouts: { firstByteMs: (given.timeout ?? timeouts.first_byte) * 1000, idleMs: timeouts.idle * 1000 },
    };
  });
}

function withStoredCredential(
  request: HttpRequest,
  { name, keyVariable, keyHeader, official }: Provider,
  protocol: ProtocolName,
): HttpRequest {
  const bare = withoutCredential(request);
  const key = keyVariable && process.env[keyVariable];
  if (key)
    return {
      ...bare,
      headers: { ...bare.headers, ...(keyHeader ? { [keyHeader]: key } : PROTOCOLS[protocol].credential(key)) },
    };
  if (!official) return bare;
  throw new SluisError(
    'CONFIG_INVALID',
    `The gateway has no credential for ${name}. Set ${keyVariable} in its environment.`,
  );
}

export class Providers {
  readonly #providers: readonly Provider[];
  readonly #transport: Transport;
  readonly #known = new WeakMap<ModelRoutes, Recent<string, readonly Destination[]>>();

  constructor(config: Config, transport: Transport) {
    this.#providers = providersOf(config);
    this.#transport = transport;
  }

  /** `stored`: the client has a sluis key, and so may spend the gateway's credentials. */
  destinations(routes: ModelRoutes, stored: boolean, protocol: ProtocolName, model = ''): readonly Destination[] {
    const known = this.#known.get(routes) ?? new Recent<string, readonly Destination[]>(KNOWN_MODELS);
    const key = `${stored} ${protocol} ${model}`;
    let found = known.get(key);
    if (found) return found;
    found = this.#route(routes, stored, protocol, model);
    known.set(key, found);
    this.#known.set(routes, known);
    return found;
  }

  #route(routes: ModelRoutes, stored: boolean, protocol: ProtocolName, model: string): Destination[] {
    const speaking = this.#providers.filter(({ formats }) => formats.includes(protocol));
    const pattern = Object.hasOwn(routes, model)
      ? model
      : Object.keys(routes).find((each) => matchesPattern(each, model));
    const steps =
      pattern === undefined
        ? speaking.slice(0, 1).map(({ name }) => ({ provider: name, model: undefined }))
        : (routes[pattern] ?? []);
    const routed = steps.flatMap((step) =>
      speaking.filter(({ name }) => name === step.provider).map((provider) => ({ provider, model: step.model })),
    );
    // The client's own key is for one provider, and no fallback may learn it.
    const usable = stored ? routed : routed.filter(({ provider }) => provider === routed[0]?.provider);
    return usable.map(({ provider, model: used }) => {
      const send = this.#senderTo(provider);
      return {
        provider: provider.name,
        model: used,
        send: stored ? (request) => send(withStoredCredential(request, provider, protocol)) : send,
      };
    });
  }

  #senderTo({ url, official, timeouts }: Provider): Destination['send'] {
    const { origin } = url;
    // Nearly every request has the path of the one before.
    let last = { asked: '', path: '' };
    return ({ method, path: asked, headers, body, signal }) => {
      if (asked !== last.asked)
        last = { asked, path: joinPath(url, official && !VERSION.test(asked) ? `/v1${asked}` : asked) };
      return this.#transport.send(origin, { method, path: last.path, headers, body, signal }, timeouts);
    };
  }
}
