// Sign-in at a team's identity provider: the authorization code flow with PKCE.
import * as client from 'openid-client';
import { ALL_TENANTS } from '../audit/action.ts';
import { messageOf, SluisError } from '../errors.ts';
import { shorten, visible } from '../text/inert.ts';
import type { Keyring } from '../text/keyring.ts';
import type { OidcSettings } from './config.ts';
import type { Grant } from './principal.ts';
import type { Identity } from './sessions.ts';
import { openTicket, sealTicket } from './ticket.ts';

const FLOW_MS = 10 * 60_000;
const TIMEOUT_SECONDS = 10;

type Claims = Readonly<Record<string, unknown>>;
type Flow = { readonly pkceCodeVerifier: string; readonly expectedState: string; readonly expectedNonce: string };

/** A dotted name reaches into an object, as Keycloak's `realm_access.roles` needs. */
function valuesOf(claims: Claims, name: string): string[] {
  // Many providers let people type any address, and say so only in this claim.
  if (name === 'email' && String(claims.email_verified) !== 'true') return [];
  const value = claims[name] ?? name.split('.').reduce<unknown>((inner, step) => Object(inner)[step], claims);
  return [value ?? []].flat().map(String);
}

export function grantsFor({ grants }: Pick<OidcSettings, 'grants'>, claims: Claims): Grant[] {
  return grants
    .filter(({ claim, value }) => valuesOf(claims, claim).includes(String(value)))
    .map(({ role, tenants, tenants_claim = '', escalation_roles }) => ({
      role,
      escalation_roles,
      // Only the configuration grants every tenant.
      tenants: tenants ?? valuesOf(claims, tenants_claim).filter((tenant) => tenant !== ALL_TENANTS),
    }))
    .filter(({ tenants }) => tenants.length > 0);
}

function causeOf(error: unknown): string {
  const refused = error instanceof client.AuthorizationResponseError || error instanceof client.ResponseBodyError;
  return visible(shorten(refused ? error.error : messageOf(error), 200));
}

export class Oidc {
  readonly #settings: OidcSettings;
  readonly #keyring: Keyring;
  readonly #redirectUri: string;
  #provider: client.Configuration | undefined;

  constructor(settings: OidcSettings, keyring: Keyring, url: string) {
    this.#settings = settings;
    this.#keyring = keyring;
    this.#redirectUri = `${url}/sluis/sign-in`;
  }

  /** The browser keeps `flow` and brings it back, which ties the provider's answer to it. */
  async start(): Promise<{ url: string; flow: string }> {
    const flow: Flow = {
      pkceCodeVerifier: client.randomPKCECodeVerifier(),
      expectedState: client.randomState(),
      expectedNonce: client.randomNonce(),
    };
    const url = client.buildAuthorizationUrl(await this.#discover(), {
      redirect_uri: this.#redirectUri,
      scope: [...new Set(['openid', ...this.#settings.scopes])].join(' '),
      code_challenge: await client.calculatePKCECodeChallenge(flow.pkceCodeVerifier),
      code_challenge_method: 'S256',
      state: flow.expectedState,
      nonce: flow.expectedNonce,
    });
    return { url: url.href, flow: sealTicket(this.#keyring, 'oidc', flow) };
  }

  async finish(sealedFlow: string, query: string): Promise<Identity> {
    const flow = openTicket<Flow>(this.#keyring, 'oidc', sealedFlow, FLOW_MS)?.value;
    if (!flow) throw new SluisError('KEY_INVALID', 'This sign-in took too long or began elsewhere. Start it again.');
    const claims = await this.#claims(await this.#discover(), flow, query).catch((cause) => {
      throw new SluisError('KEY_INVALID', `The identity provider did not sign you in (${causeOf(cause)}).`, { cause });
    });
    const grants = grantsFor(this.#settings, claims);
    if (grants.length === 0)
      throw new SluisError('FORBIDDEN', 'Your account has no role here: no entry of console.oidc.grants matches it.');
    const subject = String(claims.sub);
    const [name = subject] = valuesOf(claims, this.#settings.name_claim);
    return { via: 'oidc', subject, principal: { name: `oidc:${visible(shorten(name, 200))}`, grants } };
  }

  async #claims(provider: client.Configuration, flow: Flow, query: string): Promise<Claims> {
    const callback = Object.assign(new URL(this.#redirectUri), { search: query });
    const tokens = await client.authorizationCodeGrant(provider, callback, flow);
    const claims: Claims = tokens.claims() ?? {};
    const { name_claim, grants } = this.#settings;
    const wanted = [name_claim, ...grants.flatMap(({ claim, tenants_claim }) => [claim, tenants_claim ?? claim])];
    const isWhole = wanted.every((name) => valuesOf(claims, name).length > 0);
    if (isWhole || !provider.serverMetadata().userinfo_endpoint) return claims;
    const { email, email_verified, ...others } = await client.fetchUserInfo(
      provider,
      tokens.access_token,
      String(claims.sub),
    );
    // An address and its verification must come from one answer.
    return { ...others, ...claims, ...(email && { email, email_verified }) };
  }

  async #discover(): Promise<client.Configuration> {
    const { issuer, client_id, client_secret_env } = this.#settings;
    const secret = client_secret_env && process.env[client_secret_env];
    if (client_secret_env && !secret)
      throw new SluisError(
        'CONFIG_INVALID',
        `The gateway's environment lacks ${client_secret_env}, the OIDC client secret.`,
      );
    // The configuration takes plain HTTP on loopback only.
    const execute = issuer.startsWith('http:') ? [client.allowInsecureRequests] : [];
    const authentication = secret ? client.ClientSecretBasic(secret) : client.None();
    try {
      this.#provider ??= await client.discovery(new URL(issuer), client_id, undefined, authentication, {
        execute,
        timeout: TIMEOUT_SECONDS,
      });
      return this.#provider;
    } catch (cause) {
      throw new SluisError(
        'UPSTREAM_UNREACHABLE',
        `The identity provider at ${issuer} cannot be used (${causeOf(cause)}).`,
        {
          cause,
        },
      );
    }
  }
}
