import { z } from 'zod';
import { SluisError } from '../../errors.ts';
import { version } from '../../package.ts';
import { ADMIN_ROLES } from '../config.ts';
import type { Oidc } from '../oidc.ts';
import { type Admin, nothing, type Route, route } from '../route.ts';
import { listOf, words } from '../schemas.ts';
import { CSRF_HEADER, type Identity } from '../sessions.ts';

export const session = z.object({
  name: z.string().describe('As the records name the caller.'),
  grants: listOf(z.object({ role: z.enum(ADMIN_ROLES), tenants: words, escalation_roles: words })),
  gateway: z.object({
    url: z.string(),
    version: z.string(),
    mode: z.enum(['enforce', 'report']),
    without: words,
    escalation_roles: words.describe('The roles to which a held call can be escalated.'),
  }),
});

export const signInMethods = z.object({ oidc: z.boolean(), token: z.boolean() });
export const oidcStart = z.object({ url: z.string(), flow: z.string() });
export const signedIn = z.object({ csrf_token: z.string().describe(`Send it as ${CSRF_HEADER} with the cookie.`) });

const credential = z.union([
  z.strictObject({ secret: z.string().trim().describe('A key or the admin token.') }),
  z.strictObject({ link: z.string().describe('The code of a one-time link.') }),
  z.strictObject({ flow: z.string(), query: z.string().describe('What the identity provider sent back.') }),
]);
export type Credential = z.input<typeof credential>;

const escalationRoles = ({ settings }: Admin): string[] => [
  ...new Set(['admin', ...(settings.oidc?.grants.flatMap((grant) => grant.escalation_roles) ?? [])]),
];

export function sessionRoutes(admin: Admin): Route[] {
  const { sessions, settings, store, config, url } = admin;
  let loaded: Oidc | undefined;
  async function oidc(): Promise<Oidc> {
    if (!settings.oidc) throw new SluisError('NOT_FOUND', 'No identity provider is set under console.oidc.');
    loaded ??= new (await import('../oidc.ts')).Oidc(settings.oidc, store.keyring, url);
    return loaded;
  }

  async function identify(given: Credential): Promise<Identity> {
    if ('secret' in given) return sessions.bySecret(given.secret);
    return 'link' in given ? sessions.byLink(given.link) : (await oidc()).finish(given.flow, given.query);
  }

  return [
    route(
      {
        name: 'getSignInMethods',
        method: 'GET',
        path: '/session/methods',
        summary: 'The ways to sign in',
        role: 'anyone',
        input: nothing,
        output: signInMethods,
      },
      async () => ({ oidc: settings.oidc !== undefined, token: settings.token }),
    ),
    route(
      {
        name: 'startOidc',
        method: 'POST',
        path: '/session/oidc',
        summary: 'Begin a sign-in at the identity provider',
        role: 'anyone',
        input: nothing,
        output: oidcStart,
      },
      async () => (await oidc()).start(),
    ),
    route(
      {
        name: 'signIn',
        method: 'POST',
        path: '/session',
        summary: 'Start a browser session',
        role: 'anyone',
        input: credential,
        output: signedIn,
      },
      async (given, { request, reply }) => {
        const { cookie, csrf_token } = await sessions.start(await identify(given), request.headers);
        reply.header('set-cookie', cookie);
        return { csrf_token };
      },
    ),
    route(
      {
        name: 'getSession',
        method: 'GET',
        path: '/session',
        summary: 'Who is calling',
        role: 'viewer',
        input: nothing,
        output: session,
      },
      async (_input, { principal }) => ({
        ...principal,
        gateway: { url, version, mode: config.mode, without: config.without, escalation_roles: escalationRoles(admin) },
      }),
    ),
    route(
      {
        name: 'signOut',
        method: 'DELETE',
        path: '/session',
        summary: 'End a browser session',
        role: 'viewer',
        input: nothing,
        output: nothing,
      },
      async (_input, { principal, request, reply }) => {
        reply.header('set-cookie', await sessions.end(principal, request.headers));
        return {};
      },
    ),
  ];
}
