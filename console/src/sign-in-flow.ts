import type { Credential, OidcStart, SignedIn } from '#dist/admin/api-types.js';
import { messageOf } from '../../src/errors.ts';
import { change, keepCsrfToken, request } from './api.ts';
import { currentPlace, navigate } from './router.tsx';

const FLOW = 'sluis oidc flow';
const RETURN_TO = 'sluis return to';

export async function signIn(credential: Credential): Promise<void> {
  keepCsrfToken((await request<SignedIn>('POST', 'session', credential)).csrf_token);
}

export const signOut = (): Promise<unknown> => change('DELETE', 'session');

export async function leaveForProvider(): Promise<void> {
  const { url, flow } = await request<OidcStart>('POST', 'session/oidc');
  sessionStorage.setItem(FLOW, flow);
  sessionStorage.setItem(RETURN_TO, currentPlace());
  location.assign(url);
}

/** Uses a one-time link or a provider's answer, if the page was opened with one. Resolves to why that failed. */
export async function finishSignIn(): Promise<string | undefined> {
  if (!currentPlace().startsWith('sign-in')) return undefined;
  const { hash, search } = location;
  const flow = sessionStorage.getItem(FLOW) ?? '';
  navigate(sessionStorage.getItem(RETURN_TO) ?? '', { replace: true });
  sessionStorage.removeItem(FLOW);
  sessionStorage.removeItem(RETURN_TO);
  if (!search && !hash) return undefined;
  return signIn(search ? { flow, query: search } : { link: hash.slice(1) }).then(() => undefined, messageOf);
}
