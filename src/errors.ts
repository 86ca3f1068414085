/** Codes are public API. The HTTP status is what a client gets when the error ends its request. */
const STATUS = {
  USAGE: 400,
  FILE_UNREADABLE: 400,
  CONFIG_INVALID: 400,
  POLICY_INVALID: 400,
  WORKFLOW_INVALID: 400,
  REQUEST_INVALID: 400,
  REQUEST_TOO_DEEP: 400,
  CONTENT_HASH_MISMATCH: 400,
  KEY_INVALID: 401,
  FORBIDDEN: 403,
  CROSS_TENANT: 403,
  REQUEST_REFUSED: 403,
  CALL_WITHHELD: 403,
  BUDGET_SPENT: 403,
  ADDRESS_REFUSED: 403,
  NOT_FOUND: 404,
  ROUTE_REFUSED: 404,
  REQUEST_TIMEOUT: 408,
  CONFLICT: 409,
  REQUEST_TOO_LARGE: 413,
  ENCODING_UNSUPPORTED: 415,
  RATE_LIMITED: 429,
  OVERLOADED: 429,
  INTERNAL: 500,
  DEPENDENCY_MISSING: 500,
  STORE_TOO_NEW: 500,
  UPSTREAM_UNREACHABLE: 502,
  UPSTREAM_INVALID: 502,
  AUDIT_UNAVAILABLE: 503,
  UPSTREAM_TIMEOUT: 504,
} as const;

export type ErrorCode = keyof typeof STATUS;

/**
 * sluis could not do its job. The message names the cause, the place and the next step, and quotes
 * neither untrusted text nor a secret. A denial is a value, not an error.
 */
export class SluisError extends Error {
  override readonly name = 'SluisError';
  readonly code: ErrorCode;
  readonly status: number;
  /** Facts for programs, sent beside the message. */
  readonly details: unknown;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions & { details?: unknown }) {
    super(message, options);
    this.code = code;
    this.status = STATUS[code];
    this.details = options?.details;
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Keeps our own errors, and hides the text of any other, which may quote content. */
export const asSluisError = (error: unknown): SluisError =>
  error instanceof SluisError
    ? error
    : new SluisError('INTERNAL', 'sluis failed and released nothing. Its log has the cause.', { cause: error });
