// Bearer credentials, and browser sessions in the store, where every replica finds them.
import { randomBytes } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { ALL_TENANTS } from '../audit/action.ts';
import { SluisError } from '../errors.ts';
import type { Store } from '../store/open.ts';
import type { ConsoleSettings } from './config.ts';
import { homeOf, keyHolder, owner, type Principal } from './principal.ts';
import { adminToken, redeemLink, rotatedAt } from './token.ts';

export const CSRF_HEADER = 'x-sluis-csrf';

export type Identity = { readonly principal: Principal } & (
  | { readonly via: 'token' | 'link' }
  | { readonly via: 'key'; readonly key_id: string }
  | { readonly via: 'oidc'; readonly subject: string }
);

type Session = Identity & { readonly started: number };

const signInFirst = () =>
  new SluisError(
    'KEY_INVALID',
    'Sign in, or send a viewer, approver or admin key as a bearer token. `sluis console` prints a sign-in link.',
  );

export class Sessions {
  readonly #store: Store;
  readonly #settings: ConsoleSettings;
  /** Browsers share cookies between ports, so two installations on one host need two names. */
  readonly #cookieName: string;

  constructor(store: Store, settings: ConsoleSettings) {
    this.#store = store;
    this.#settings = settings;
    this.#cookieName = `sluis_session_${this.#hash('cookie', '').slice(0, 8)}`;
  }

  async bySecret(secret: string): Promise<Identity> {
    const key = await this.#store.keys.find(secret);
    if (key) return { via: 'key', key_id: key.id, principal: keyHolder(key) };
    if (this.#settings.token && this.#same(secret, await adminToken(this.#store)))
      return { via: 'token', principal: owner('admin_token') };
    throw new SluisError('KEY_INVALID', 'This key or token is wrong, expired or revoked.');
  }

  async byLink(code: string): Promise<Identity> {
    if (!this.#settings.token) throw new SluisError('FORBIDDEN', 'Sign-in links are off: console.token is false.');
    if (await redeemLink(this.#store, code)) return { via: 'link', principal: owner('sign_in_link') };
    throw new SluisError('KEY_INVALID', 'This link was used before or has expired. `sluis console` prints a new one.');
  }

  /**
   * Any other server on this host also receives the cookie, such as one that an agent has started. So reads need the
   * CSRF token too, which only the sign-in gives out and only this origin's pages can keep.
   */
  async identify(headers: IncomingHttpHeaders, { cookieAlone = false } = {}): Promise<Principal> {
    const bearer = /^Bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1];
    if (bearer) return (await this.bySecret(bearer)).principal;
    const secret = this.#secretIn(headers);
    const session = secret && (await this.#store.documents.get<Session>(this.#address(secret)))?.value;
    if (!secret || !session || !(await this.#holds(session))) throw signInFirst();
    if (cookieAlone || this.#same(String(headers[CSRF_HEADER]), this.#hash('csrf', secret))) return session.principal;
    throw new SluisError('KEY_INVALID', `The ${CSRF_HEADER} header is missing or wrong. Sign in again.`);
  }

  async start(identity: Identity, headers: IncomingHttpHeaders): Promise<{ cookie: string; csrf_token: string }> {
    const { principal, ...how } = identity;
    const secret = randomBytes(32).toString('base64url');
    const ttl = Math.ceil(this.#settings.session_hours * 3600);
    const action = {
      ...this.#action(principal, 'session.start', secret),
      details: { ...how, grants: principal.grants },
    };
    const session: Session = { ...identity, started: Date.now() };
    await this.#store.documents.put(this.#address(secret), session, { version: 0, ttl, action });
    return { cookie: this.#cookie(secret, ttl, headers), csrf_token: this.#hash('csrf', secret) };
  }

  /** Resolves to the cookie that clears the session's. */
  async end(principal: Principal, headers: IncomingHttpHeaders): Promise<string> {
    const secret = this.#secretIn(headers);
    if (secret)
      await this.#store.documents.delete(this.#address(secret), {
        action: this.#action(principal, 'session.end', secret),
      });
    return this.#cookie('', 0, headers);
  }

  async #holds(session: Session): Promise<boolean> {
    if (session.started < (await rotatedAt(this.#store))) return false;
    if (session.via === 'key') return (await this.#store.keys.get(session.key_id))?.status === 'active';
    return session.via === 'oidc' ? this.#settings.oidc !== undefined : this.#settings.token;
  }

  /** Without a path, the cookie is for the API's folder alone, under whatever prefix a proxy serves it. */
  #cookie(value: string, seconds: number, { origin }: IncomingHttpHeaders): string {
    const secure = origin?.startsWith('https:') ? '; Secure' : '';
    return `${this.#cookieName}=${value}; Max-Age=${seconds}; HttpOnly; SameSite=Strict${secure}`;
  }

  #secretIn({ cookie = '' }: IncomingHttpHeaders): string | undefined {
    return new RegExp(`(?:^|; ?)${this.#cookieName}=([\\w-]+)`).exec(cookie)?.[1];
  }

  #action(principal: Principal, action: string, secret: string) {
    return { tenant: homeOf(principal), actor: principal.name, action, subject: this.#address(secret).id };
  }

  #address(secret: string) {
    return { tenant: ALL_TENANTS, kind: 'session', id: this.#hash('session', secret) };
  }

  #hash(purpose: string, text: string): string {
    return this.#store.keyring.hash(`\0${purpose}`, text);
  }

  /** By keyed hashes, so that the time it takes says nothing about the secret. */
  #same(given: string, wanted: string): boolean {
    return this.#hash('compare', given) === this.#hash('compare', wanted);
  }
}
