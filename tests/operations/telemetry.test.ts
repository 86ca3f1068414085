import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { generate } from 'selfsigned';
import { Agent, fetch as fetchWith } from 'undici';
import { expect, onTestFinished, test } from 'vitest';
import { tempFolder } from '../support/cli.ts';
import { serveProcess } from '../support/gateway.ts';
import { chat, HIJACKED, history, mailAgent, providerFor } from '../support/mail-agent.ts';

async function listening(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

test('metrics count decisions, and name no tenant, model or tool', async () => {
  const { url, ask, provider } = await mailAgent();
  provider.reply({ calls: [HIJACKED] });
  await ask({ messages: history() }, { 'x-sluis-tenant': 'acme' });
  const page = await (await fetch(`${url}/metrics`)).text();
  expect(page).toContain('sluis_decisions_total{route="chat",mode="enforce",outcome="escalated"} 1');
  expect(page).toContain('sluis_calls_total{impact="external",decision="confirm"} 1');
  expect(page).not.toMatch(/acme|gpt-4o|send_email/);
});

test("a span in the GenAI conventions continues the client's trace, and the log is JSON lines without content", async () => {
  const exports = [];
  const collector = await listening(
    createServer(async (request, response) => {
      exports.push(await buffer(request));
      response.end();
    }),
  );
  const provider = await providerFor({ calls: [HIJACKED] });
  const env = { OTEL_EXPORTER_OTLP_ENDPOINT: collector };
  const { url, child, closed, output } = await serveProcess(
    ['--upstream', provider.url, '--data', tempFolder(), '--json'],
    { env },
  );
  const trace = '0af7651916cd43dd8448eb211c80319c';
  await chat(url, { messages: history() }, { traceparent: `00-${trace}-b7ad6b7169203331-01` });
  child.kill('SIGTERM');
  await closed;

  const sent = Buffer.concat(exports);
  expect(sent.includes(Buffer.from(trace, 'hex'))).toBe(true);
  for (const text of ['chat gpt-4o', 'gen_ai.usage.input_tokens', 'gen_ai.tool.name', 'escalated'])
    expect(sent.toString()).toContain(text);
  const lines = output()
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(lines).toContainEqual(expect.objectContaining({ msg: 'decision', outcome: 'escalated', level: 'info' }));
  expect(output() + sent).not.toMatch(/outside\.example|Opening hours|own-key/);
});

test('the gateway serves TLS', async () => {
  const { cert, private: key } = await generate([{ name: 'commonName', value: 'localhost' }], {
    keySize: 2048,
    algorithm: 'sha256',
  });
  const folder = tempFolder({ 'cert.pem': cert, 'key.pem': key });
  const { url } = await mailAgent({ tls: { cert: join(folder, 'cert.pem'), key: join(folder, 'key.pem') } });
  const dispatcher = new Agent({ connect: { ca: cert, servername: 'localhost' } });
  expect(url).toMatch(/^https:/);
  expect((await fetchWith(`${url}/healthz`, { dispatcher })).status).toBe(200);
  await dispatcher.destroy();
  await expect(mailAgent({ tls: { cert: join(folder, 'key.pem'), key: join(folder, 'cert.pem') } })).rejects.toThrow(
    'not a certificate and its key',
  );
});

test('providers are reached through the proxy that the environment names', async () => {
  const provider = await providerFor();
  const { port } = new URL(provider.url);
  const tunnels = [];
  const proxy = createServer().on('connect', (request, socket) => {
    tunnels.push(request.url);
    socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
    socket
      .pipe(connect(port, '127.0.0.1'))
      .on('error', () => {})
      .pipe(socket);
  });
  const env = { http_proxy: await listening(proxy), no_proxy: '' };
  // Another loopback address, at which only the proxy finds the provider.
  const { url } = await serveProcess(['--upstream', `http://127.0.0.2:${port}`, '--data', tempFolder()], { env });
  expect((await chat(url, { messages: history() })).text).toBe('Done.');
  expect(tunnels).toEqual([`127.0.0.2:${port}`]);
});
