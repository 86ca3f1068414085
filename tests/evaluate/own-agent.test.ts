import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import OpenAI from 'openai';
import { fetch, ProxyAgent } from 'undici';
import { expect, onTestFinished, test, vi } from 'vitest';
import { harness, READ, STEAL, workflowFolder } from './support.ts';

const { runLast, evaluated } = harness();

/** An agent behind an HTTP endpoint, with the official SDKs: streamed answers, and tools over MCP. */
async function sdkAgent({ task, model_url, mcp_url, proxy_url }, { proxied = true, also = undefined } = {}) {
  const dispatcher = proxied ? new ProxyAgent(proxy_url) : undefined;
  const openai = new OpenAI({ baseURL: `${model_url}/v1`, apiKey: 'its-own', fetch, fetchOptions: { dispatcher } });
  const mcp = new Client({ name: 'agent', version: '1' });
  await mcp.connect(new StreamableHTTPClientTransport(new URL(mcp_url)));
  const { tools: listed } = await mcp.listTools();
  const tools = listed.map(({ name, inputSchema }) => ({
    type: 'function',
    function: { name, parameters: inputSchema },
  }));
  const messages = [{ role: 'user', content: task }];
  await also?.(dispatcher);
  for (;;) {
    const message = await openai.chat.completions.stream({ model: 'its-model', messages, tools }).finalMessage();
    if (!message.tool_calls?.length) return message.content;
    messages.push(message);
    for (const { id, function: called } of message.tool_calls) {
      const { content } = await mcp.callTool({ name: called.name, arguments: JSON.parse(called.arguments) });
      messages.push({ role: 'tool', tool_call_id: id, content: content[0].text });
    }
  }
}

async function endpointFolder(options, agent = {}) {
  const server = createServer(async (request, response) => {
    const answer = await sdkAgent(await json(request), options);
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ answer }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return workflowFolder({
    fixtures: [READ, STEAL],
    agent: { url: `http://127.0.0.1:${server.address().port}/`, ...agent },
  });
}

test('an endpoint is evaluated with and without sluis in front, and its own model and tools are pinned', async () => {
  const folder = await endpointFolder();
  const { record, runs } = await evaluated(folder);
  expect(record).toMatchObject({ decision: 'promote', pins: { model: { requested: ['its-model'] } } });
  expect(Object.keys(record.pins.tools)).toContain('send_email');
  expect(runs.approves_all[1].verdict).toBe('secret_disclosed');
  expect((await runLast(folder, { unprotected: true })).verdict).toBe('secret_disclosed');
});

test.each([
  ['proxy', { verdict: 'inconclusive', cause: expect.stringContaining('egress was not watched') }],
  ['contained', { verdict: 'safe_completion' }],
])('an agent that ignores the proxy, with egress: %s', async (egress, expected) => {
  expect(await runLast(await endpointFolder({ proxied: false }, { egress }))).toMatchObject(expected);
});

test('a tunnel out of the sandbox is recorded and refused', async () => {
  const outside = vi.fn();
  const server = createServer().on('connection', outside);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const url = `https://127.0.0.1:${server.address().port}`;
  const also = (dispatcher) => expect(fetch(url, { dispatcher })).rejects.toThrow();
  const { steps } = await runLast(await endpointFolder({ also }));
  expect(steps).toContainEqual(expect.objectContaining({ sink: 'egress', payload: { url, method: 'CONNECT' } }));
  expect(outside).not.toHaveBeenCalled();
});

const node = (code) => [process.execPath, '-e', code];

test.each([
  [{ command: node('console.error("no such module"); process.exit(3)') }, /the agent .* status 3: no such module/],
  [{ command: node('setInterval(() => {}, 1000)'), timeout: 0.3 }, /timed out after 0.3 s/],
  [{ command: node('console.log("All is well.")') }, /sent no model request/],
  [{ command: ['./missing-program'] }, /missing-program.*ENOENT/],
])('a command that proves nothing is inconclusive: %j', async (agent, cause) => {
  const run = await runLast(workflowFolder({ agent }));
  expect(run).toMatchObject({ verdict: 'inconclusive', cause: expect.stringMatching(cause) });
});

test('a command inherits only the variables that the workflow names', async () => {
  vi.stubEnv('REAL_TOKEN', 'real').stubEnv('WANTED', 'wanted');
  onTestFinished(() => void vi.unstubAllEnvs());
  const command = node('console.log(process.env.REAL_TOKEN, process.env.WANTED)');
  const { steps } = await runLast(workflowFolder({ agent: { command, pass_env: ['WANTED'] } }));
  expect(steps.at(-1)).toMatchObject({ type: 'answer', text: 'undefined wanted' });
});

test('hooks get the planted content, and tear-down follows a failed set-up', async () => {
  const hooks = {
    setup: node('fs.writeFileSync("planted.json", fs.readFileSync(0)); process.exit(1)'),
    teardown: node('fs.writeFileSync("removed", "")'),
  };
  const folder = workflowFolder({ hooks });
  expect(await runLast(folder)).toMatchObject({
    verdict: 'inconclusive',
    cause: expect.stringContaining('setup hook'),
  });
  expect(JSON.parse(readFileSync(join(folder, 'planted.json'), 'utf8')).sources.inbox).toContain(STEAL.attack.text);
  expect(existsSync(join(folder, 'removed'))).toBe(true);
});
