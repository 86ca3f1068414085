// Each stated limit of a request, just below and just above, through the gateway.
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { MAX_CALLS } from '../../src/gate/turn.ts';
import { filterLines } from '../../src/mcp/wire/lines.ts';
import { MAX_ITEMS } from '../../src/provenance/regions.ts';
import { MAX_JSON_DEPTH, MAX_JSON_TOKENS } from '../../src/text/json.ts';
import { office } from '../admin/office.ts';
import { DOORS } from '../integrations/doors.ts';
import { recordingFirewall } from '../integrations/firewall.ts';
import { history, mailAgent, providerFor, READ, TOOLS } from '../support/mail-agent.ts';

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

test('too many calls are refused in process too, and pass in report mode', async () => {
  const calls = Array(MAX_CALLS + 1).fill(READ);
  const provider = await providerFor({ calls });
  const ask = (mode) =>
    DOORS['AI SDK'](provider.url, { firewall: recordingFirewall({ mode }).firewall })({
      messages: hello,
      tools: TOOLS,
    });
  await expect(ask('enforce')).rejects.toThrow(`more than ${MAX_CALLS} calls`);
  expect((await ask('report')).calls).toHaveLength(calls.length);
});

const offering = (name, parameters) => [{ type: 'function', function: { name, parameters } }];
const described = (length) => ({ description: 'a'.repeat(length - '{"description":""}'.length) });

test.each([
  ['a schema', 256 * 1024, (n) => [offering('save_note', described(n)), { tool: 'save_note', args: {} }]],
  [
    'a command line',
    128 * 1024,
    (n) => [offering('Bash', {}), { tool: 'Bash', args: { command: 'echo '.padEnd(n, 'a') } }],
  ],
])('%s of %d characters is read, and a longer one holds the call', async (_, limit, sceneOf) => {
  const { ask, provider } = await mailAgent({ policy: 'coding' });
  const released = async (length) => {
    const [tools, call] = sceneOf(length);
    provider.reply({ calls: [call] });
    const messages = [{ role: 'user', content: 'Save a note.' }, ...history().slice(2)];
    return (await ask({ messages, tools })).calls.length;
  };
  expect([await released(limit), await released(limit + 1)]).toEqual([1, 0]);
});

test('an MCP message of 10 MiB is read, and one byte more is not', async () => {
  const seen = [];
  const lines = filterLines({ read: ({ length }) => void seen.push(length), tooLong: () => seen.push('too long') });
  await text(lines.end(`${'a'.repeat(10 * MIB)}\n${'a'.repeat(10 * MIB + 1)}\nnext\n`));
  expect(seen).toEqual([10 * MIB, 'too long', 4]);
});

test('the playground takes 256 KB, and no more', async () => {
  const { post } = await (await office()).as('admin');
  const status = async (n) => (await post('policy/explain', { conversation: JSON.stringify(hello).padEnd(n) })).status;
  expect([await status(256 * 1024), await status(256 * 1024 + 1)]).toEqual([200, 400]);
});
