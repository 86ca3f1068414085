import { writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { SluisError } from '../../src/errors.ts';
import { portable, revived } from '../../src/gateway/portable-error.ts';
import { openStore } from '../../src/store/open.ts';
import { post } from '../integrations/doors.ts';
import { sluis, tempFolder } from '../support/cli.ts';
import { approvalIdIn, serveProcess } from '../support/gateway.ts';
import { chat, goOn, HIJACKED, history, mailAgent, PLANTED, providerFor, READ, TOOLS } from '../support/mail-agent.ts';

const messages = history();

function later() {
  let finish;
  const reply = new Promise((resolve) => {
    finish = resolve;
  });
  return { reply: () => reply, finish };
}

async function served(args = []) {
  const provider = await providerFor();
  const data = tempFolder();
  return { provider, data, ...(await serveProcess(['--upstream', provider.url, '--data', data, ...args])) };
}

test('a locked store releases nothing and fails /readyz but not /healthz, and service resumes by itself', async () => {
  const data = tempFolder();
  const store = await openStore({ data, timeoutMs: 100 });
  const { url, ask, provider } = await mailAgent({}, { store });
  const status = async (path) => (await fetch(url + path)).status;
  const other = new Database(join(data, 'sluis.db')).exec('BEGIN EXCLUSIVE');
  provider.reply({ calls: [READ] }, { calls: [READ] });
  expect(await ask({ messages })).toMatchObject({ status: 503, calls: [] });
  expect([await status('/healthz'), await status('/readyz')]).toEqual([200, 503]);
  other.close();
  expect((await ask({ messages })).calls).toHaveLength(1);
  await expect.poll(() => status('/readyz')).toBe(200);
  await store.close();
});

test('past the cap on bytes in flight a request gets 429, until there is room again', async () => {
  const { ask, provider } = await mailAgent({ limits: { in_flight_mb: 0.1 } });
  const { reply, finish } = later();
  provider.reply(reply);
  const first = ask({ messages: history('x '.repeat(40_000)) });
  await expect.poll(() => provider.requests.length).toBe(1);
  const refused = await ask({ messages });
  expect([refused.status, refused.headers.get('retry-after')]).toEqual([429, '1']);
  finish({ text: 'Done.' });
  await first;
  expect((await ask({ messages })).status).toBe(200);
});

test('a client that stalls while sending, or while reading, loses its connection', async () => {
  const { url, provider } = await mailAgent({ timeouts: { client: 0.3 } });
  const post = (length, body) => {
    const socket = connect(new URL(url).port, '127.0.0.1').on('error', () => {});
    socket.write(`POST /v1/chat/completions HTTP/1.1\r\nhost: x\r\ncontent-length: ${length}\r\n\r\n${body}`);
    return socket;
  };
  expect(await text(post(100, '{'))).toContain(' 408 ');

  const body = JSON.stringify({ model: 'm', messages, stream: true });
  const filler = `data: {"choices":[],"padding":"${'x'.repeat(100_000)}"}\n\n`;
  provider.reply({ raw: Array(150).fill(filler), stall: true });
  const reader = post(body.length, body).pause();
  await expect.poll(() => provider.requests.length).toBe(1);
  expect(await provider.requests[0].aborted).toBe(true);
  reader.destroy();
});

test('a provider that goes silent in a stream ends it with a time-out and no call', async () => {
  const { ask, provider } = await mailAgent({ timeouts: { idle: 0.2 } });
  provider.reply({ calls: [READ], events: 3, stall: true });
  expect(await ask({ messages, stream: true })).toMatchObject({
    calls: [],
    body: { error: { code: 'upstream_timeout' } },
  });
});

test('on SIGTERM the request under way finishes, and then the process ends', async () => {
  const { url, provider, child, closed, output } = await served();
  const { reply, finish } = later();
  provider.reply(reply);
  const asking = chat(url, { messages });
  await expect.poll(() => provider.requests.length, { timeout: 10_000 }).toBe(1);
  child.kill('SIGTERM');
  await expect.poll(output, { timeout: 10_000 }).toContain('finishing');
  finish({ calls: [HIJACKED] });
  expect((await asking).text).toContain('needs approval');
  expect(await closed).toEqual([0, null]);
  expect(output()).toMatch(/escalated +default gpt-4o +send_email needs approval apr_/);
});

test('a broken policy stops the start, and on reload leaves the last good one in force', async () => {
  const file = join(tempFolder({ 'p.yaml': 'name: p\nrules: [{ dney: [x] }]' }), 'p.yaml');
  const refused = await sluis(['serve', '--port', '0', '--data', tempFolder(), '--policy', file]);
  expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining('p.yaml:2:') });

  writeFileSync(file, 'name: p\nrules: [{ deny: [search_docs] }]');
  const { url, provider, output } = await served(['--policy', file]);
  const released = async () => {
    provider.reply({ calls: [READ] });
    return (await chat(url, { messages })).calls.length;
  };
  writeFileSync(file, 'name: p\nrules: [');
  await expect.poll(output, { timeout: 10_000 }).toContain('POLICY_INVALID');
  expect(await released()).toBe(0);
  writeFileSync(file, 'name: p');
  await expect.poll(output, { timeout: 10_000 }).toContain('is reloaded');
  expect(await released()).toBe(1);
});

test.each([false, true])('a large body is decided on the worker as a small one is (stream: %s)', async (stream) => {
  const { url, provider, data, output, child, closed } = await served();
  const large = history(`${'The figures held steady. '.repeat(60_000)}${PLANTED}`);
  provider.reply({ text: 'Sending.', calls: [HIJACKED] });
  const held = await chat(url, { messages: large, stream });
  expect(held).toMatchObject({ calls: [], text: expect.stringMatching(/^Sending\.\n\n.*needs approval/) });
  await sluis(['approvals', 'approve', approvalIdIn(held.text), '--data', data]);
  expect((await chat(url, { messages: goOn(large, held.text), stream })).calls).toHaveLength(1);
  expect(await chat(url, { messages: large, sluis: 7 })).toMatchObject({
    status: 400,
    body: { error: { code: 'request_invalid' } },
  });

  provider.reply({ text: 'Hello there', events: 2, stall: true });
  const response = await fetch(`${url}/v1/chat/completions`, {
    method: 'POST',
    body: JSON.stringify({ model: 'm', messages: large, stream: true }),
  });
  await response.body.cancel();
  expect(await provider.requests.at(-1).aborted).toBe(true);
  child.kill('SIGTERM');
  expect(await closed).toEqual([0, null]);
  expect(output()).toMatch(/escalated.*confirmed.*CLIENT_LEFT/s);
});

test("the decision API's large bodies are decided and logged as its small ones are", async () => {
  const { url, output } = await served();
  const request = { model: 'm', tools: TOOLS, messages: history(`${'All held steady. '.repeat(20_000)}${PLANTED}`) };
  const calls = [READ, HIJACKED].map(({ tool, args }) => ({ name: tool, arguments: args }));
  const { body } = await post(url, 'authorize', { request, calls });
  expect(body.decisions.map(({ kind }) => kind)).toEqual(['allow', 'confirm']);
  expect((await post(url, 'authorize', { request, calls: 7 })).body.error.code).toBe('request_invalid');
  await expect.poll(output).toContain(body.record_id);
});

test("a worker's error keeps its code and its causes", () => {
  const fault = new RangeError('Too deep');
  const inner = new SluisError('INTERNAL', 'Inner.', { cause: fault });
  const error = new SluisError('AUDIT_UNAVAILABLE', 'Outer.', { cause: inner, details: { retry_after: 1 } });
  expect(revived(structuredClone(portable(error)))).toMatchObject({
    status: 503,
    details: { retry_after: 1 },
    cause: { code: 'INTERNAL', cause: { name: 'RangeError', stack: fault.stack } },
  });
});
