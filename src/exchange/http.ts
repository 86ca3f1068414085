// HTTP as plain data. Web `Request` and `Response` objects would cost more than the rest of a small request.
import type { SluisError } from '../errors.ts';
import type { Protocol } from '../protocols/types.ts';
import { isRecord } from '../text/json.ts';

/** Names are in lower case. */
export type HttpHeaders = Record<string, string | string[] | undefined>;

export type HttpRequest = {
  readonly method: string;
  /** With its query. */
  readonly path: string;
  readonly headers: HttpHeaders;
  readonly body: Buffer;
  /** Aborts when the client leaves. */
  readonly signal?: AbortSignal;
};

export type HttpResponse = {
  readonly status: number;
  readonly headers: HttpHeaders;
  readonly body: string | Uint8Array | AsyncIterable<string | Uint8Array>;
};

export type UpstreamResponse = {
  readonly status: number;
  readonly headers: HttpHeaders;
  /** Leaving the loop early closes the connection. */
  readonly body: AsyncIterable<Uint8Array>;
};

const PER_HOP = new Set([
  'connection',
  'content-encoding',
  'content-length',
  'keep-alive',
  'proxy-authenticate',
  'proxy-authorization',
  'proxy-connection',
  'te',
  'trailer',
  'transfer-encoding',
  'upgrade',
]);
/** A cookie for our own host is the console's, and a provider has no say over that host. */
const NOT_FORWARDED = new Set([...PER_HOP, 'host', 'expect', 'cookie', 'accept-encoding']);
const NOT_RETURNED = new Set([...PER_HOP, 'set-cookie', 'alt-svc', 'strict-transport-security', 'location']);

function without(headers: HttpHeaders, dropped: ReadonlySet<string>): HttpHeaders {
  const kept: HttpHeaders = {};
  for (const name in headers) if (!dropped.has(name) && !name.startsWith('x-sluis-')) kept[name] = headers[name];
  return kept;
}

export function forwardedHeaders(headers: HttpHeaders): HttpHeaders {
  const kept = without(headers, NOT_FORWARDED);
  kept['accept-encoding'] = 'identity';
  return kept;
}

export const returnedHeaders = (headers: HttpHeaders): HttpHeaders => without(headers, NOT_RETURNED);

export function header(headers: HttpHeaders, name: string): string | undefined {
  const value = headers[name];
  return (Array.isArray(value) ? value.join(', ') : value) || undefined;
}

export const jsonResponse = (status: number, body: object): HttpResponse => ({
  status,
  headers: { 'content-type': 'application/json' },
  body: JSON.stringify(body),
});

export function errorResponse(protocol: Protocol, error: SluisError): HttpResponse {
  const passes = error.status >= 500 || error.status === 429 || error.status === 408;
  const headers: HttpHeaders = { 'content-type': 'application/json', 'x-sluis-error': error.code };
  if (!passes) headers['x-should-retry'] = 'false';
  if (isRecord(error.details) && error.details.retry_after) headers['retry-after'] = String(error.details.retry_after);
  return { status: error.status, headers, body: protocol.errorBody(error) };
}
