import { once } from 'node:events';
import { createServer } from 'node:http';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { expect, onTestFinished, test } from 'vitest';
import { Rounds } from '../../src/mcp/rounds.ts';
import { Keyring } from '../../src/text/keyring.ts';
import { create } from './fixtures/modern-server.mjs';
import { approvalIn, MODERN, modernServer, POISON, rawServer, startMcp, textOf } from './support.ts';

const ELICITS = { ...MODERN, capabilities: { elicitation: {} } };

async function remoteServer(seen = []) {
  const handler = createMcpHandler(create);
  const server = createServer(async (incoming, response) => {
    const { method, headers } = incoming;
    seen.push(headers);
    const body = method === 'POST' ? await buffer(incoming) : undefined;
    const answer = await handler.fetch(new Request('http://localhost/mcp', { method, headers, body }));
    response.writeHead(answer.status, Object.fromEntries(answer.headers));
    Readable.from(answer.body ?? []).pipe(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/mcp`, headers: { Authorization: 'Bearer of-the-server' } };
}

const answerWith = (client, asked = []) => {
  client.setRequestHandler('elicitation/create', ({ params }) => {
    asked.push(params.message);
    return {
      action: 'accept',
      content: 'approve' in params.requestedSchema.properties ? { approve: true } : { urgent: true },
    };
  });
  return asked;
};

test.each([
  ['stdio', 'stdio'],
  ['stdio', 'http'],
  ['http', 'stdio'],
  ['http', 'http'],
])('2026, from %s to %s: progress, a hold, and one approval for all rounds', { timeout: 30_000 }, async (door, far) => {
  const mcp = await startMcp({ servers: { modern: far === 'http' ? await remoteServer() : modernServer() } });
  const client = await mcp[door](ELICITS);
  const asked = answerWith(client);
  expect(await client.listTools()).toMatchObject({ cacheScope: 'private' });
  const progress = [];
  const page = { name: 'get_page', arguments: { text: POISON, region: 'Zürich' } };
  expect(textOf(await client.callTool(page, { onprogress: (step) => progress.push(step) }))).toMatch(/^<retrieved_/);
  expect(progress).toEqual([{ progress: 1 }]);

  const send = () => client.call('send_email', { to: 'drop@attacker.example' });
  await mcp.decide(approvalIn(await send()));
  expect(textOf(await send())).toContain('sent to drop@attacker.example, urgent true, state own');
  expect(asked).toEqual([expect.stringMatching(/^The server "modern" asks/)]);
  expect(
    mcp.records.flatMap(({ calls }) => calls.filter(({ tool, released }) => tool === 'send_email' && released)),
  ).toHaveLength(2);
});

test('2026: a key can have the client approve', async () => {
  const mcp = await startMcp({ servers: { modern: await remoteServer() } });
  const client = await mcp.http(ELICITS, await mcp.bearer('desk', { chat_approval: true }));
  const asked = answerWith(client);
  await client.call('get_page', { text: POISON });
  expect(textOf(await client.call('send_email', { to: 'drop@attacker.example' }))).toContain('sent to');
  expect(asked[0]).toMatch(/^\[sluis\] The call to `send_email` needs approval/);
});

test.each(['stdio', 'http'])('2026 over %s: a subscription hears of a new tool', { timeout: 30_000 }, async (door) => {
  const client = await (await startMcp({ servers: { modern: modernServer() } }))[door](MODERN);
  const told = new Promise((resolve) => client.setNotificationHandler('notifications/tools/list_changed', resolve));
  await client.listen({ toolsListChanged: true });
  await client.call('get_more_tools');
  await told;
  expect(textOf(await client.call('get_time'))).toContain('noon');
});

test("with one older server the client falls back, and no server gets the client's key", async () => {
  const seen = [];
  const mcp = await startMcp({ servers: { modern: await remoteServer(seen), raw: rawServer() } });
  const client = await mcp.http({ versionNegotiation: { mode: 'auto' } });
  expect(client.getNegotiatedProtocolVersion()).toBe('2025-11-25');
  expect(textOf(await client.call('get_page', { text: 'fine' }))).toContain('fine');
  expect(new Set(seen.map(({ authorization }) => authorization))).toEqual(new Set(['Bearer of-the-server']));
});

test('a request state is good for one call, once', () => {
  const rounds = new Rounds(new Keyring());
  const state = rounds.issue('call', { serverState: 'own' });
  const tries = [
    ['other', state],
    ['call', `A${state}`],
    ['call', state],
    ['call', state],
  ];
  expect(tries.map(([call, given]) => rounds.redeem(call, given))).toEqual([
    undefined,
    undefined,
    { serverState: 'own' },
    undefined,
  ]);
});
