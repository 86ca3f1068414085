// The places in which the four formats carry a key.
import { type HttpRequest, header } from '../exchange/http.ts';

const HEADERS = ['authorization', 'x-api-key', 'x-goog-api-key', 'api-key'];
/** These choose an account under a credential, which is not the client's to do with a stored one. */
const ACCOUNT_HEADERS = ['openai-organization', 'openai-project', 'x-goog-user-project'];
const IN_QUERY = /(?<=[?&])key=([^&]*)&?/g;

type Head = Pick<HttpRequest, 'headers' | 'path'>;

export function credentialsOf({ headers, path }: Head): string[] {
  const found: string[] = [];
  for (const name of HEADERS) {
    const value = header(headers, name);
    if (value) found.push(value.replace(/^Bearer\s+/i, ''));
  }
  if (path.includes('key=')) for (const [, key = ''] of path.matchAll(IN_QUERY)) found.push(key);
  return found;
}

export function withoutCredential<T extends Head>(request: T): T {
  const kept = Object.entries(request.headers).filter(
    ([name]) => !HEADERS.includes(name) && !ACCOUNT_HEADERS.includes(name),
  );
  return {
    ...request,
    headers: Object.fromEntries(kept),
    path: request.path.replace(IN_QUERY, '').replace(/[?&]$/, ''),
  };
}
