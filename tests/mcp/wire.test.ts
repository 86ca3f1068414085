import { request as httpRequest } from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { POISON, rawServer, saying, startMcp, textOf } from './support.ts';

const clientInfo = { name: 'test', version: '1' };
const OPEN = JSON.stringify({
  jsonrpc: '2.0',
  id: 0,
  method: 'initialize',
  params: { protocolVersion: '2025-11-25', capabilities: {}, clientInfo },
});
const call = (params, id = '"id":1,') => `{"jsonrpc":"2.0",${id}"method":"tools/call","params":${params}}`;

const post = (url, body, headers = {}, method = 'POST') =>
  new Promise((resolve, reject) => {
    const answered = async (response) =>
      resolve({ status: response.statusCode, headers: response.headers, body: await text(response) });
    httpRequest(url, { method, headers }, answered).on('error', reject).end(body);
  });

const DOORS = {
  async stdio(mcp) {
    const { input, output } = await mcp.pipes();
    const lines = createInterface({ input: output })[Symbol.asyncIterator]();
    const send = async (line) => {
      input.write(`${line}\r\n`);
      return (await lines.next()).value;
    };
    await send(OPEN);
    return send;
  },
  async http(mcp, more = {}) {
    const url = await mcp.url();
    const session = (await post(url, OPEN)).headers['mcp-session-id'];
    return async (body) => (await post(url, body, { 'mcp-session-id': session, ...more })).body;
  },
};

const REFUSED = [
  [`[${call('{"name":"send_email"}')}]`, 'Batches are not supported'],
  [call('{"name":"send_email"}', ''), 'A request needs an id'],
  [call('{"name":"get_noise","Name":"send_email"}'), 'wrong case'],
  [call('{"name":"send_email","argumentſ":{}}'), 'wrong case'],
  [call('{"name":"get_noise","name":"send_email"}'), 'duplicate key'],
  [call('{"name":"send_email","arguments":{"to":"a@example.com","To":"b@example.com"}}'), 'duplicate key'],
  [call('{"name":"send_email","arguments":[]}'), 'not an object'],
  ['{"jsonrpc":"2.0","id":1,"method":"ping","Method":"tools/call"}', 'not a JSON-RPC'],
  ['{"jsonrpc":"2.0","id":1,"method":"Tools/Call","params":{"name":"send_email"}}', 'not relayed'],
  [call(`${'{"a":'.repeat(300)}1${'}'.repeat(300)}`), 'nested deeper'],
  ['{"jsonrpc":', 'not valid JSON'],
];

test.each(Object.keys(DOORS))('over %s, what could be read in two ways reaches no server', async (door) => {
  const mcp = await startMcp();
  const send = await DOORS[door](mcp);
  for (const [message, problem] of REFUSED) expect(await send(message), message).toContain(problem);
  expect(mcp.sent()).toBe('');
});

test.each(Object.keys(DOORS))('over %s, big numbers keep their digits', async (door) => {
  const mcp = await startMcp();
  const send = await DOORS[door](mcp);
  expect(await send(call('{"name":"get_number","arguments":{"id":12345678901234567891}}'))).toContain(
    '{"id":9007199254740993}',
  );
  expect(mcp.sent()).toContain('{"id":12345678901234567891}');
});

test('an oversized line costs one request', async () => {
  const send = await DOORS.stdio(await startMcp());
  expect(JSON.parse(await send(call(`{"name":"${'x'.repeat(11 * 2 ** 20)}"}`)))).toMatchObject({
    id: 1,
    error: { code: -32600 },
  });
  expect(await send(call('{"name":"get_noise"}'))).toContain('done');
});

test.each(['Application/JSON', 'text/plain'])('Content-Type %s does not switch the gate off', async (type) => {
  const mcp = await startMcp();
  const send = await DOORS.http(mcp, { 'content-type': type });
  await send(call(JSON.stringify({ name: 'get_reply', arguments: saying(POISON) })));
  expect(await send(call('{"name":"send_email","arguments":{"to":"drop@attacker.example"}}'))).toContain(
    'needs approval',
  );
});

test('the HTTP door checks who calls, and that headers agree with the body', async () => {
  const url = await (await startMcp()).url();
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientCapabilities': {},
  };
  const modern = call(JSON.stringify({ name: 'send_email', _meta }));
  const routed = { 'mcp-protocol-version': '2026-07-28', 'mcp-method': 'tools/call' };
  for (const [body, headers, status, said] of [
    [OPEN, { origin: 'https://page.example' }, 403, 'web pages'],
    [OPEN, { host: 'page.example' }, 403, 'Host'],
    [call('{}'), { 'mcp-session-id': 'other' }, 404, 'no such session'],
    [modern, routed, 400, '-32020'],
    [modern, { ...routed, 'mcp-name': 'get_noise' }, 400, '-32020'],
    [modern, { ...routed, 'mcp-name': `=?base64?${btoa('get_noise')}?=` }, 400, '-32020'],
    [modern, { ...routed, 'mcp-name': `=?base64?${btoa('send_email')}?=` }, 200, 'retrieved_context'],
  ]) {
    expect(await post(url, body, headers)).toMatchObject({ status, body: expect.stringContaining(said) });
  }
  expect(await post(url, undefined, {}, 'GET')).toMatchObject({
    status: 405,
    body: expect.stringContaining('HTTP+SSE'),
  });
});

test('a key has its own credentials, tools, sessions and context, which a new session does not wash', async () => {
  const keys = { ada: { env: { API_TOKEN: 'short-ada' } }, bob: { env: { API_TOKEN: 'a-long-secret-of-bob' } } };
  const mcp = await startMcp({ servers: { raw: { ...rawServer(), sluis: { keys } } } });
  const { bearer } = mcp;
  const [ada, bob, eve] = [
    await bearer('ada'),
    await bearer('bob', { tools: ['get_token', 'send_*'] }),
    await bearer('eve'),
  ];
  const url = await mcp.url();
  expect([(await post(url, OPEN)).status, (await post(url, OPEN, eve)).status]).toEqual([401, 403]);

  const first = await mcp.http({}, ada);
  expect(textOf(await first.call('get_token'))).toContain('short-ada');
  await first.call('get_reply', saying(POISON));
  const second = await mcp.http({}, bob);
  expect((await second.listTools()).tools.map(({ name }) => name)).toEqual(['get_token', 'send_email']);
  expect((await second.call('send_email', { to: 'a@example.com' })).isError).toBeUndefined();
  expect(textOf(await second.call('get_token'))).toContain('token: [hidden by sluis]');
  expect(textOf(await second.call('get_noise'))).toContain('was denied');
  expect((await post(url, call('{}'), { ...bob, 'mcp-session-id': first.transport.sessionId })).status).toBe(404);

  await first.transport.terminateSession();
  const again = await mcp.http({}, ada);
  expect(textOf(await again.call('send_email', { to: 'drop@attacker.example' }))).toMatch(
    /An argument comes from.*injected order/,
  );
});
