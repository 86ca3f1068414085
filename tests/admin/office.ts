// A gateway with held calls, and ways to use its admin API.
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { signInLink } from '../../src/admin/token.ts';
import { approvalIdIn } from '../support/gateway.ts';
import { HIJACKED, history, mailAgent } from '../support/mail-agent.ts';

/** Unlike `fetch`, it sends any Host and Origin header. */
export function send(url, { method = 'GET', headers = {}, body = undefined } = {}) {
  return new Promise((resolve, reject) => {
    const sent = { ...(body !== undefined && { 'content-type': 'application/json' }), ...headers };
    request(url, { method, headers: sent }, async (response) => {
      const raw = await text(response);
      const isJson = response.headers['content-type']?.startsWith('application/json');
      resolve({
        status: response.statusCode,
        headers: response.headers,
        raw,
        body: isJson ? JSON.parse(raw) : undefined,
      });
    })
      .on('error', reject)
      .end(typeof body === 'object' ? JSON.stringify(body) : body);
  });
}

export const clientOf = (url, headers) => ({
  headers,
  get: (path) => send(`${url}/sluis/api/${path}`, { headers }),
  post: (path, body = {}) => send(`${url}/sluis/api/${path}`, { method: 'POST', headers, body }),
});

/** Signs in as a browser does. The client has the session's cookie and CSRF token. */
export async function sessionAt(url, credential) {
  const answer = await clientOf(url, { origin: url }).post('session', credential);
  const cookie = answer.headers['set-cookie']?.[0].split(';')[0];
  return { answer, ...clientOf(url, { cookie, 'x-sluis-csrf': answer.body.csrf_token }) };
}

export const codeOf = (link) => new URL(link.trim()).hash.slice(1);

export function withAdmin(agent) {
  const { url, store, provider, ask } = agent;
  async function as(role, tenants = ['*']) {
    const { key, secret } = await store.keys.create({ role, tenants }, 'test');
    return { key, secret, ...clientOf(url, { authorization: `Bearer ${secret}` }) };
  }
  async function hold({ tenant = 'default', call = HIJACKED, messages = history() } = {}) {
    provider.reply({ calls: [call] });
    return approvalIdIn((await ask({ messages }, { 'x-sluis-tenant': tenant })).text);
  }
  const actions = async () => (await store.records.search({ outcome: 'action' })).items.reverse();
  return { ...agent, as, hold, actions, link: () => signInLink(store, url) };
}

export const office = async (settings = {}) => withAdmin(await mailAgent(settings));
