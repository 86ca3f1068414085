// Each stated limit of a request, just below and just above, through the gateway.
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { MAX_CALLS } from '../../src/gate/turn.ts';
import { MAX_ITEMS } from '../../src/provenance/regions.ts';
import { MAX_JSON_DEPTH, MAX_JSON_TOKENS } from '../../src/text/json.ts';
import { history, mailAgent, READ } from '../support/mail-agent.ts';

const hello = [{ role: 'user', content: 'Hello' }];
const withExtra = (json) => `{"model":"m","messages":[{"role":"user","content":"Hello"}],"extra":${json}}`;
/** The keys and values of `withExtra('[]')`. */
const FRAME_TOKENS = 12;
const sized = (bytes) => withExtra(`"${'a'.repeat(bytes - withExtra('""').length)}"`);
const passages = (count, content = 'A passage') => ({ context: Array(count).fill({ content }) });
const MIB = 2 ** 20;

test.each([
  ['bytes', MIB, 413, (n) => [sized(n)]],
  ['bytes after decompression', MIB, 413, (n) => [gzipSync(sized(n)), { 'content-encoding': 'gzip' }]],
  ['levels of nesting', MAX_JSON_DEPTH, 400, (n) => [withExtra(`${'['.repeat(n - 1)}${']'.repeat(n - 1)}`)]],
  ['passages', 2000, 400, (n) => [{ messages: hello, sluis: passages(n) }]],
  [
    "characters in a passage's field",
    4096,
    400,
    (n) => [{ messages: hello, sluis: { context: [{ content: 'Hello', source_uri: 'a'.repeat(n) }] } }],
  ],
  ['characters in the user', 2048, 400, (n) => [{ messages: hello, user: 'a'.repeat(n) }]],
  ['characters in a name', 200, 400, (n) => [{ messages: hello }, { 'x-sluis-user': 'a'.repeat(n) }]],
])('%s: %d pass, and one more is refused', async (_, limit, status, requestOf) => {
  const { ask, provider } = await mailAgent({ limits: { body_mb: 1 } });
  expect((await ask(...requestOf(limit))).status).toBe(200);
  expect((await ask(...requestOf(limit + 1))).status).toBe(status);
  expect(provider.requests).toHaveLength(1);
});

test('keys and values are limited, since a small body of them takes much memory', async () => {
  const { ask } = await mailAgent();
  const holding = (tokens) => withExtra(`[0${',0'.repeat(tokens - FRAME_TOKENS - 1)}]`);
  expect((await ask(holding(MAX_JSON_TOKENS))).status).toBe(200);
  expect((await ask(holding(MAX_JSON_TOKENS + 1))).body.error.message).toContain('keys and values');
});

test.each([
  ['messages', { messages: Array(MAX_ITEMS + 1).fill(hello[0]) }],
  [
    'places of one passage',
    { messages: [{ role: 'user', content: 'e '.repeat(MAX_ITEMS + 1) }], sluis: passages(2000, 'e') },
  ],
])('too many %s are refused', async (_, body) => {
  const { ask } = await mailAgent();
  const { status, raw } = await ask(body);
  expect([status, raw]).toEqual([413, expect.stringContaining(`more than ${MAX_ITEMS} messages`)]);
});

test('an answer with too many calls releases none', async () => {
  const { ask, provider } = await mailAgent();
  const released = async (count) => {
    provider.reply({ calls: Array(count).fill(READ) });
    return (await ask({ messages: hello })).calls.length;
  };
  expect([await released(MAX_CALLS), await released(MAX_CALLS + 1)]).toEqual([MAX_CALLS, 0]);
});

test('calls of more than 16 MiB release nothing', async () => {
  const { ask, provider } = await mailAgent();
  provider.reply({ calls: [{ tool: 'search_docs', args: { query: 'a'.repeat(16 * MIB) } }], size: MIB });
  const { calls, raw } = await ask({ messages: history(), stream: true });
  expect([calls, raw]).toEqual([[], expect.stringContaining('16 MiB')]);
});

test("white space before a body does not lift a key's limit on models", async () => {
  const { url, store, provider } = await mailAgent();
  const { secret } = await store.keys.create({ models: ['small'] }, 'test');
  const body = `${' '.repeat(100)}{"model":"large","input":"Hello"}`;
  const headers = { authorization: `Bearer ${secret}` };
  expect((await fetch(`${url}/v1/embeddings`, { method: 'POST', headers, body })).status).toBe(403);
  expect(provider.requests).toEqual([]);
});
