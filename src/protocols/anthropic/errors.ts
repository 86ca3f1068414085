import type { SluisError } from '../../errors.ts';

const TYPES = new Map([
  [401, 'authentication_error'],
  [403, 'permission_error'],
  [404, 'not_found_error'],
  [413, 'request_too_large'],
  [429, 'rate_limit_error'],
]);

export function errorBody({ status, message, code, details }: SluisError): string {
  const type = TYPES.get(status) ?? (status < 500 ? 'invalid_request_error' : 'api_error');
  return JSON.stringify({
    type: 'error',
    error: { type, message, code: code.toLowerCase(), sluis: details },
    request_id: null,
  });
}
