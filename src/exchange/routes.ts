import { SluisError } from '../errors.ts';
import { PROTOCOLS } from '../protocols/index.ts';
import type { Protocol, RouteKind, Target } from '../protocols/types.ts';
import { inert } from '../text/inert.ts';
import { Recent } from '../text/recent.ts';
import type { HttpHeaders, HttpRequest } from './http.ts';

export type OptIn = Exclude<RouteKind, string>['optIn'];

export type Route = {
  readonly protocol: Protocol;
  readonly target: Target;
  /** The query as it came, with its question mark. */
  readonly search: string;
  /** Undefined when the route is refused; `protocol` then only gives the error its shape. */
  readonly kind: RouteKind | undefined;
};

const ALL = Object.values(PROTOCOLS);

/** Several providers have a `/v1/models`, so the client's own headers go first. */
function likeliest(headers: HttpHeaders, path: string): Protocol {
  if (headers['anthropic-version']) return PROTOCOLS.anthropic;
  return headers['x-goog-api-key'] || /^\/+v1beta\/+models/.test(path) ? PROTOCOLS.gemini : PROTOCOLS.chat;
}

const known = new Recent<string, Route>(100_000, (key) => key.length + 200);

export function findRoute({ method, path, headers }: Omit<HttpRequest, 'body'>): Route {
  const first = likeliest(headers, path);
  const key = `${first.name} ${method} ${path}`;
  let route = known.get(key);
  if (route) return route;
  route = matchRoute(first, method, path);
  // A query may hold a credential.
  if (!route.search) known.set(key, route);
  return route;
}

function matchRoute(first: Protocol, method: string, whole: string): Route {
  const mark = whole.indexOf('?');
  const search = mark < 0 ? '' : whole.slice(mark);
  // What is matched is what is sent, so no server can read another route into it.
  const path = (mark < 0 ? whole : whole.slice(0, mark)).replace(/\/{2,}/g, '/').replace(/(?<=.)\/$/, '');
  const target = { method, path, query: new URLSearchParams(search) };
  for (const protocol of [first, ...ALL]) {
    const kind = protocol.route(target);
    if (kind) return { protocol, target, search, kind };
  }
  return { protocol: first, target, search, kind: undefined };
}

/** For the usual slips in setting up. */
function hintFor(path: string): string {
  if (/^(?:\/v1)?\/?$/.test(path)) return ' This is the base URL for your client. The console is at /sluis/.';
  return /^\/v1\/v1(?:beta)?\//.test(path) ? ' This client adds the version itself: leave /v1 off its base URL.' : '';
}

export function assertOpen({ kind, target }: Route, optIns: readonly OptIn[]): void {
  if (typeof kind === 'string' || (kind && optIns.includes(kind.optIn))) return;
  const remedy = kind
    ? ` To let it pass unread, add ${kind.optIn} to pass_routes in the configuration.`
    : hintFor(target.path);
  throw new SluisError(
    'ROUTE_REFUSED',
    `sluis does not inspect ${target.method} ${inert(target.path)}, so it refuses it.${remedy}`,
  );
}
