// A real OpenID provider on loopback, whose sign-in page asks only for a name.
import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import Provider from 'oidc-provider';
import { onTestFinished } from 'vitest';

const FORM =
  '<!doctype html><title>Provider</title><form><input name="login" aria-label="Name"><button>Continue</button></form>';
const jwks = { keys: [generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' })] };

async function interact(provider, incoming, response, login) {
  if (!login) return response.setHeader('content-type', 'text/html').end(FORM);
  const grant = new provider.Grant({ accountId: login, clientId: 'sluis' });
  grant.addOIDCScope('openid email profile');
  const result = { login: { accountId: login }, consent: { grantId: await grant.save() } };
  return provider.interactionFinished(incoming, response, result);
}

/** `accounts` has each name's claims. `register` takes the client's metadata, once the gateway has an address. */
export async function identityProvider(accounts) {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const issuer = `http://127.0.0.1:${server.address().port}`;
  function register(client) {
    const provider = new Provider(issuer, {
      clients: [{ client_id: 'sluis', ...client }],
      jwks,
      cookies: { keys: ['test'] },
      pkce: { required: () => true },
      claims: { email: ['email', 'email_verified'], profile: ['groups', 'tenant'] },
      features: { devInteractions: { enabled: false } },
      ttl: { AccessToken: 60, Grant: 60, IdToken: 60, Interaction: 60, Session: 60 },
      findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ sub, ...accounts[sub] }) }),
      renderError: (context, error) => Object.assign(context, { body: error }),
    });
    const callback = provider.callback();
    server.on('request', (incoming, response) => {
      const { pathname, searchParams } = new URL(incoming.url, issuer);
      if (pathname.startsWith('/interaction/')) interact(provider, incoming, response, searchParams.get('login'));
      else callback(incoming, response);
    });
  }
  return { issuer, register };
}
