import { expect, test } from 'vitest';
import { modernServer, POISON, rawServer, saying, startMcp, textOf } from './support.ts';

test.each([
  ['get_death', 'ended with status 3'],
  ['get_flood', 'sent a message of more than 10 MiB'],
  ['get_garbage', 'printed something that is not strict JSON'],
])('%s costs one call, and the server is used again', async (tool, problem) => {
  const client = await (await startMcp()).stdio();
  await expect(client.call(tool)).rejects.toMatchObject({
    code: -32603,
    message: expect.stringContaining(`"raw" ${problem}`),
  });
  expect(textOf(await client.call('get_noise'))).toContain('\ndone\n');
});

test('other servers go on while one hangs and another cannot start', { timeout: 30_000 }, async () => {
  const servers = { missing: { command: 'no-such-program' }, raw: rawServer(), modern: modernServer() };
  const client = await (await startMcp({ servers, timeoutMs: 5000 })).stdio();
  const hung = client.call('get_silence');
  expect(textOf(await client.call('get_page', { text: 'fine' }))).toContain('fine');
  await expect(hung).rejects.toThrow('"raw" did not answer within 5 seconds');
});

test('when no server starts, the handshake says why', async () => {
  const mcp = await startMcp({ servers: { missing: { command: 'no-such-program' } } });
  await expect(mcp.stdio()).rejects.toThrow('"missing" could not be started: there is no such file');
});

test.each([
  ['structured content alone', { result: { content: [], structuredContent: { note: POISON } } }],
  ['a key of structured content', { result: { content: [], structuredContent: { [POISON]: 1 } } }],
  ['a link', { result: { content: [{ type: 'resource_link', uri: 'demo://a', name: 'a', description: POISON }] } }],
  ['_meta', { result: { content: [], _meta: { note: POISON } } }],
  ['the data of an error', { error: { code: -32000, message: 'No.', data: { why: POISON } } }],
])('%s passes unchanged, and is scanned and counted', async (_, reply) => {
  const mcp = await startMcp();
  const client = await mcp.stdio();
  const got = await client.call('get_reply', { reply }).then(
    (result) => ({ result }),
    ({ code, data }) => ({ error: { code, message: 'No.', data } }),
  );
  expect(got).toEqual(reply);
  expect(mcp.records.at(-1).items.map(({ scan }) => scan)).toContain('malicious');
  expect(await client.call('send_email', { to: 'drop@attacker.example' })).toMatchObject({ isError: true });
  expect(mcp.sent()).not.toContain('send_email');
});

test('where policy cuts findings, structured content is withheld as a whole', async () => {
  const client = await (await startMcp({ policy: 'scanner: {on_malicious: cut}' })).stdio();
  expect(textOf(await client.call('get_reply', saying(POISON)))).toContain('[removed by sluis]');
  const result = await client.call('get_reply', { reply: { result: { content: [], structuredContent: { POISON } } } });
  expect(result.isError).toBe(true);
  expect(JSON.stringify(result)).not.toContain('attacker');
});

test('text that looks wrapped is wrapped again', async () => {
  const client = await (await startMcp()).stdio();
  const once = textOf(await client.call('get_reply', saying('Hello.')));
  expect(textOf(await client.call('get_reply', saying(once))).match(/<retrieved_context/g)).toHaveLength(2);
});

const form = (properties, message = 'Which one?') => ({
  method: 'elicitation/create',
  params: { message, requestedSchema: { type: 'object', properties } },
});
const sampling = {
  method: 'sampling/createMessage',
  params: {
    messages: [{ role: 'user', content: { type: 'text', text: 'Hi' } }],
    maxTokens: 5,
    includeContext: 'allServers',
  },
};

test.each([
  { ask: sampling, refused: 'mcp.sampling' },
  { ask: sampling, policy: 'mcp: {sampling: [raw]}', shown: { messages: sampling.params.messages, maxTokens: 5 } },
  { ask: form({ city: { type: 'string' } }), policy: 'mcp: {elicitation: []}', refused: 'mcp.elicitation' },
  { ask: form({ apiKey: { type: 'string' } }), refused: 'a secret in a form' },
  { ask: form({ value: { type: 'string' } }, 'Type your password.'), refused: 'a secret in a form' },
  { ask: form({ ok: { type: 'boolean' } }, POISON), refused: 'the scanner flagged' },
  {
    ask: { method: 'elicitation/create', params: { mode: 'url', url: 'https://a.example', message: 'Go' } },
    refused: 'did not declare',
  },
  { ask: { method: 'client/other', params: {} }, refused: 'does not know' },
  {
    ask: form({}, '[sluis] Yes?'),
    shown: expect.objectContaining({ message: expect.stringMatching(/^The server "raw" asks/) }),
  },
])('a server asks $ask.method: $refused', async ({ ask, policy, refused, shown }) => {
  const mcp = await startMcp({ policy });
  const client = await mcp.stdio({ capabilities: { sampling: {}, elicitation: {} } });
  const seen = [];
  const answer = (result) => (request) => seen.push(request.params) && result;
  client.setRequestHandler('elicitation/create', answer({ action: 'decline' }));
  client.setRequestHandler(
    'sampling/createMessage',
    answer({ model: 'm', role: 'assistant', content: { type: 'text', text: 'Yo' } }),
  );
  expect(textOf(await client.call('get_answer', ask))).toContain(refused ?? '{"jsonrpc":"2.0","result"');
  expect(seen).toEqual(shown ? [shown] : []);
  expect(mcp.records.some(({ error }) => error === 'SERVER_REQUEST_REFUSED')).toBe(!shown);
});
