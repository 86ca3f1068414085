import { once } from 'node:events';
import { get } from 'node:http';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { PROTOCOLS } from '../../src/protocols/index.ts';
import { wireOf } from '../support/provider-formats.ts';
import { targetOf } from './harness.ts';
import { setUp } from './scenario.ts';

const claims = (line) =>
  Object.values(PROTOCOLS).flatMap(({ name, route }) => {
    const kind = route(targetOf(line));
    return kind ? [`${name} ${kind.optIn ?? kind}`] : [];
  });

test.each([
  ['POST /v1/chat/completions', 'chat generate'],
  ['POST /chat/completions', 'chat generate'],
  ['POST /api/v1/chat/completions', 'chat generate'],
  ['POST /v1beta/openai/chat/completions', 'chat generate'],
  ['POST /openai/deployments/gpt-4.1/chat/completions?api-version=1', 'chat generate'],
  ['POST /openai/v1/responses', 'responses generate'],
  ['POST /v1/responses/compact', 'responses prepare'],
  ['POST /anthropic/v1/messages?beta=true', 'anthropic generate'],
  ['POST /v1/messages/count_tokens', 'anthropic prepare'],
  ['POST /v1beta/models/gemini-2.5-pro:streamGenerateContent?alt=sse', 'gemini generate'],
  ['POST /v1/models/gemini-2.5-pro:countTokens', 'gemini prepare'],
  ['POST /v1/embeddings', 'chat pass'],
  ['GET /v1/models/ft:gpt-4o:Acme', 'chat pass'],
  ['POST /v1/audio/speech', 'chat audio'],
])('%s is %s', (line, expected) => {
  expect(claims(line)[0]).toBe(expected);
});

test.each([
  'GET /v1/chat/completions',
  'GET /v1/chat/completions/chatcmpl-1',
  'POST /v1/completions',
  'POST /v1/batches',
  'POST /v1/threads/thread_1/messages',
  'POST /threads/thread_1/messages',
  'GET /v1/responses/resp_1',
  'GET /v1/responses/models',
  'GET /v1/models/../responses/resp_1',
  'GET /v1/models/a%2F..%2F..%2Fresponses',
  'POST /openai/deployments/../embeddings',
  'POST /v1/conversations/conv_1/items',
  'POST /v1/messages/batches',
  'POST /v1beta/cachedContents',
  'POST /v1beta/models/gemini-2.5-pro:batchGenerateContent',
  'GET /v1beta/models/gemini-2.5-pro:generateContent',
  'POST /api/chat',
])('%s is refused', (line) => {
  expect(claims(line)).toEqual([]);
});

const REQUEST = JSON.stringify({ model: 'model', stream: true, messages: [{ role: 'user', content: 'Hello' }] });
const UNOFFERED = { text: 'Here.', calls: [{ tool: 'wipe_disk', args: { disk: 'all-of-them' } }] };

/** A Zstandard frame of one uncompressed block, which Node 20 cannot make itself. */
function zstdFrame(text) {
  const header = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0x20, text.length, 0, 0, 0]);
  header.writeUIntLE((text.length << 3) | 1, 6, 3);
  return Buffer.concat([header, Buffer.from(text)]);
}

test.each([
  { form: 'a content type in capitals', headers: { 'content-type': 'Application/JSON' } },
  { form: 'a wrong content type', headers: { 'content-type': 'text/plain' } },
  { form: 'a zstd body', headers: { 'content-encoding': 'zstd' }, body: zstdFrame(REQUEST) },
  { form: 'a gzipped answer', gzip: true },
])('a request with $form is inspected like any other', async ({ headers, body = REQUEST, gzip }) => {
  const { provider, url } = await setUp();
  const events = wireOf({ protocol: 'chat', stream: true }, UNOFFERED).join('');
  provider.reply(gzip ? { raw: gzipSync(events), headers: { 'content-encoding': 'gzip' } } : { raw: events });
  const response = await fetch(`${url}/v1/chat/completions`, { method: 'POST', headers, body });
  const wire = await response.text();
  expect(wire).toContain('Here.');
  expect(wire).not.toContain('tool_calls');
  expect(response.headers.get('content-encoding')).toBeNull();
  expect(provider.requests[0].headers['accept-encoding']).toBe('identity');
});

test('a Gemini stream that is not SSE is refused with the remedy', async () => {
  const { url, provider } = await setUp();
  const response = await fetch(`${url}/v1beta/models/m:streamGenerateContent`, {
    method: 'POST',
    body: '{"contents":[]}',
  });
  expect(await response.json()).toMatchObject({ error: { code: 400, message: expect.stringContaining('alt=sse') } });
  expect(provider.requests).toEqual([]);
});

test('a WebSocket upgrade gets 426, on which clients fall back to HTTP', async () => {
  const { url } = await setUp();
  const upgrade = get(`${url}/v1/responses`, { headers: { connection: 'upgrade', upgrade: 'websocket' } });
  const [response] = await once(upgrade, 'response');
  expect(response.resume().statusCode).toBe(426);
});
