import type { RouteKind, Target } from '../types.ts';

/** A pattern for `METHOD /path`, where the path starts after the server's base. */
export type Route = readonly [pattern: RegExp, kind: RouteKind];

// What servers put before the path: `/v1`, `/api/v1`, `/v1beta/openai`, `/openai/deployments/NAME` or nothing.
const BASE = /^(?:(?:\/(?!v\d)[\w-]+){0,3}\/v\d\w*(?:\/openai)?|\/openai(?:\/deployments\/\w[\w.-]*)?|\/api)(?=\/)/;

export function matchRoute(routes: readonly Route[], { method, path }: Target): RouteKind | undefined {
  const line = `${method} ${path.replace(BASE, '')}`;
  return routes.find(([pattern]) => pattern.test(line))?.[1];
}

/** A model's name may hold a slash or a colon, but must not spell one of Gemini's methods. */
export const MODELS: Route = [/^GET \/models(?!.*Content)(?:\/\w(?:[\w.:@-]|%2F\w|%3A)*){0,2}$/i, 'pass'];

export const FILES: Route = [/^(?:GET|POST|DELETE) \/files(?:\/[\w-]+(?:\/content)?)?$/, { optIn: 'files' }];
