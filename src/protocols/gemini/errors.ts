import type { SluisError } from '../../errors.ts';
import { frame } from '../shared/relay.ts';

const STATUSES = new Map([
  [401, 'UNAUTHENTICATED'],
  [403, 'PERMISSION_DENIED'],
  [404, 'NOT_FOUND'],
  [409, 'ABORTED'],
  [429, 'RESOURCE_EXHAUSTED'],
  [502, 'UNAVAILABLE'],
  [503, 'UNAVAILABLE'],
  [504, 'DEADLINE_EXCEEDED'],
]);

export function errorBody({ status: code, message, code: reason, details: sluis }: SluisError): string {
  const status = STATUSES.get(code) ?? (code < 500 ? 'INVALID_ARGUMENT' : 'INTERNAL');
  const details = [{ '@type': 'type.googleapis.com/google.rpc.ErrorInfo', reason, domain: 'sluis' }];
  return JSON.stringify({ error: { code, message, status, details, sluis } });
}

/** Older SDKs report an error only when it comes bare, and newer ones when it is an event. */
export const errorEvents = (body: string): string => frame(body) + body;
