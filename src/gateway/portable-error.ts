// An error on its way from a worker thread. Sent as it is, it would lose its class, and with that its code.
import { type ErrorCode, SluisError } from '../errors.ts';

export type PortableError = {
  readonly code: ErrorCode;
  readonly message: string;
  readonly details: unknown;
  /** For the log. */
  readonly cause?: PortableError | Pick<Error, 'name' | 'message' | 'stack'>;
};

export function portable({ code, message, details, cause }: SluisError): PortableError {
  if (cause instanceof SluisError) return { code, message, details, cause: portable(cause) };
  if (!(cause instanceof Error)) return { code, message, details };
  return { code, message, details, cause: { name: cause.name, message: cause.message, stack: cause.stack } };
}

export function revived({ code, message, details, cause }: PortableError): SluisError {
  const inner = cause && ('code' in cause ? revived(cause) : Object.assign(new Error(), cause));
  return new SluisError(code, message, { details, cause: inner });
}
