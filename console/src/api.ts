import { ROOT } from './router.tsx';

const CSRF_TOKEN = `sluis csrf ${ROOT}`;

/** Tells every view on the page that what it shows may be out of date. */
export const changes = new EventTarget();

export class ApiError extends Error {
  /** 0 when the gateway gave no answer. */
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export const apiUrl = (path: string): string => `${ROOT}api/${path}`;

export const keepCsrfToken = (token: string): void => localStorage.setItem(CSRF_TOKEN, token);

export async function request<Answer>(method: string, path: string, body?: object): Promise<Answer> {
  const headers = {
    'x-sluis-csrf': localStorage.getItem(CSRF_TOKEN) ?? '',
    ...(body && { 'content-type': 'application/json' }),
  };
  const response = await fetch(apiUrl(path), { method, headers, body: JSON.stringify(body) }).catch(() => {
    throw new ApiError(0, 'The gateway does not answer.');
  });
  const answer = await response.json().catch(() => undefined);
  if (response.ok && answer) return answer;
  if (response.status === 401 && path !== 'session') changes.dispatchEvent(new Event('signed-out'));
  throw new ApiError(response.status, answer?.error?.message ?? `The gateway answered with status ${response.status}.`);
}

/** For a request that changes something. A refusal is news too: someone else may have come first. */
export const change = <Answer>(method: string, path: string, body?: object): Promise<Answer> =>
  request<Answer>(method, path, body).finally(() => changes.dispatchEvent(new Event('change')));
