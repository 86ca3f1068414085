// The admin token and one-time links. Both follow from the master key, so all replicas know them and nothing stores them.
import { ALL_TENANTS } from '../audit/action.ts';
import { SluisError } from '../errors.ts';
import { SECRET_PREFIX } from '../store/keys.ts';
import type { Store } from '../store/open.ts';
import { openTicket, sealTicket } from './ticket.ts';

export const LINK_MINUTES = 15;
const LINK_MS = LINK_MINUTES * 60_000;
const ROTATION = { tenant: ALL_TENANTS, kind: 'admin_token', id: 'rotation' };

/** When the token was last replaced, in milliseconds. Every earlier link and session is void. */
export const rotatedAt = async (store: Store): Promise<number> =>
  (await store.documents.get<number>(ROTATION))?.value ?? 0;

/** It has the form of a key, so that it is redacted like one and never passed on to a provider. */
export const adminToken = async (store: Store): Promise<string> =>
  SECRET_PREFIX + store.keyring.derive(`admin token ${await rotatedAt(store)}`).toString('hex', 0, 24);

export async function rotateToken(store: Store, actor: string): Promise<void> {
  const version = (await store.documents.get(ROTATION))?.version ?? 0;
  const action = { tenant: ALL_TENANTS, actor, action: 'token.rotate', subject: 'admin_token' };
  if (!(await store.documents.put(ROTATION, Date.now(), { version, action })))
    throw new SluisError('CONFLICT', 'Someone else replaced the token at the same moment.');
}

/** The code stands in the fragment, which reaches no proxy's log, and a link preview does not use it up. */
export const signInLink = ({ keyring }: Pick<Store, 'keyring'>, url: string): string =>
  `${url}/sluis/sign-in#${sealTicket(keyring, 'link', 0)}`;

/** True once for each link. */
export async function redeemLink(store: Store, code: string): Promise<boolean> {
  const ticket = openTicket(store.keyring, 'link', code, LINK_MS);
  if (!ticket || ticket.issued < (await rotatedAt(store))) return false;
  // Kept for longer than the link lasts, in case the replicas' clocks differ.
  const used = { version: 0, ttl: 86_400 };
  return (
    (await store.documents.put({ tenant: ALL_TENANTS, kind: 'used_link', id: ticket.id }, true, used)) !== undefined
  );
}
