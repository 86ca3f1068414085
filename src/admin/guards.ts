// What keeps other sites' pages away from the console and the API, on loopback too.
import type { IncomingHttpHeaders } from 'node:http';
import { isIP } from 'node:net';
import { SluisError } from '../errors.ts';
import { parseUrl } from '../text/urls.ts';

export const SECURITY_HEADERS = {
  'content-security-policy': [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "font-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ].join('; '),
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'x-frame-options': 'DENY',
  'cache-control': 'no-store',
};

/** A site can point a name of its own at this machine. It cannot do that with an address or with `localhost`. */
export function checkHost({ host = '' }: IncomingHttpHeaders, names: readonly string[]): void {
  const name = parseUrl(`http://${host}`)?.hostname ?? '';
  if (name === 'localhost' || isIP(name.replace(/^\[|\]$/g, '')) || names.includes(name)) return;
  throw new SluisError(
    'FORBIDDEN',
    'The console is not served under this host name. Set public_url, or add the name to console.hosts.',
  );
}

/** Another port of the same host is another origin. */
export function checkOrigin(headers: IncomingHttpHeaders, publicOrigin: string): void {
  const { origin, host, 'sec-fetch-site': site = 'none' } = headers;
  const isOurs = origin === undefined || origin === publicOrigin || parseUrl(origin)?.host === host;
  if (!isOurs || (site !== 'none' && site !== 'same-origin'))
    throw new SluisError('FORBIDDEN', 'The admin API takes no requests from the pages of other sites.');
}
