// Checks what a gateway needs in order to start and to reach its providers.
import { loadPolicy } from '../authorize/policy/load.ts';
import { messageOf } from '../errors.ts';
import { discard } from '../exchange/upstream.ts';
import { isLoopback } from '../gateway/admission.ts';
import type { Config } from '../gateway/config.ts';
import { type Provider, Providers, providersOf } from '../gateway/providers.ts';
import { Transport } from '../gateway/transport.ts';
import type { Check } from './check.ts';

const PROBE_SECONDS = 5;

export function checkConfig({ mode, without, host, tls, pass_through, public_url }: Config): Check[] {
  const exposed = !isLoopback(host);
  const gaps = [
    mode === 'report' && 'Report mode stops nothing. Set mode to enforce once the policy is reviewed.',
    without.length > 0 && `These layers are removed: ${without.join(', ')}.`,
    exposed && !tls && `Keys travel to ${host} in the clear. Set tls, unless a proxy in front ends TLS.`,
    exposed && pass_through && 'With pass_through, whoever reaches the gateway can use it and name any tenant.',
    exposed && !public_url && 'Review links will name the listening address. Set public_url.',
  ].filter((gap) => typeof gap === 'string');
  const area = 'configuration';
  return gaps.length === 0
    ? [{ area, status: 'ok', message: 'It is valid, and every layer is enforced.' }]
    : gaps.map((message) => ({ area, status: 'gap', message }));
}

export const checkPolicies = ({ policy = 'default', policies }: Config): Check[] =>
  [policy, ...Object.values(policies)].map((file) => {
    try {
      return { area: 'policy', status: 'ok', message: `${loadPolicy(file).version} loads.` };
    } catch (error) {
      return { area: 'policy', status: 'problem', message: messageOf(error) };
    }
  });

const hasCredential = ({ keyVariable }: Provider) => Boolean(keyVariable && process.env[keyVariable]);

/** Lists models, which costs nothing. */
async function probe(providers: Providers, provider: Provider): Promise<Check> {
  const {
    name,
    url,
    formats: [format = 'chat'],
    keyVariable,
  } = provider;
  const stored = hasCredential(provider);
  const [destination] = providers.destinations({ '*': [{ provider: name }] }, stored, format);
  const check = (status: Check['status'], message: string): Check => ({
    area: 'upstream',
    status,
    message: `${name}: ${message}`,
  });
  try {
    const path = format === 'gemini' ? '/v1beta/models' : '/v1/models';
    const headers = format === 'anthropic' ? { 'anthropic-version': '2023-06-01' } : {};
    const response = await destination?.send({
      method: 'GET',
      path,
      headers,
      body: Buffer.alloc(0),
      signal: AbortSignal.timeout(PROBE_SECONDS * 1000),
    });
    if (!response) return check('problem', 'it has no format.');
    discard(response);
    const { status } = response;
    if (stored && (status === 401 || status === 403))
      return check('problem', `${url.origin} refuses the credential in ${keyVariable} (${status}).`);
    if (status >= 500 || (status >= 300 && status < 400))
      return check('problem', `${url.origin} answers with status ${status}.`);
    return check(
      'ok',
      `${url.origin} answers${status === 404 ? ', but lists no models there; check the path if requests fail' : ''}.`,
    );
  } catch (error) {
    return check('problem', messageOf(error));
  }
}

/** Contacts only the providers that were given an address or a credential, and each address once. */
export async function checkUpstreams(config: Config): Promise<Check[]> {
  const used = providersOf(config).filter((provider) => !provider.official || hasCredential(provider));
  const distinct = used.filter(({ url }, i) => used.findIndex((other) => other.url.href === url.href) === i);
  if (distinct.length === 0) {
    return [
      {
        area: 'upstream',
        status: 'ok',
        message: "None is configured: each format goes to its own provider, with the client's key.",
      },
    ];
  }
  const transport = new Transport();
  const providers = new Providers(config, transport);
  return Promise.all(distinct.map((provider) => probe(providers, provider))).finally(() => transport.close());
}
