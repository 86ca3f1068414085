import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { loadServers } from '../../src/mcp/servers-file.ts';
import { sluis, tempFolder } from '../support/cli.ts';
import { rawServer } from './support.ts';

test('the example holds the planted write, and it is in the inbox', { timeout: 60_000 }, async () => {
  const data = join(tempFolder(), 'data');
  const { stdout } = await promisify(execFile)(process.execPath, ['examples/mcp/client.mjs', data]);
  expect(stdout).toMatch(/<retrieved_context[\s\S]*`create_entities` needs approval/);
  expect((await sluis(['approvals', 'list', '--data', data])).stdout).toContain('create_entities');
});

test('a wrapped command gets the environment, and standard output holds only messages', {
  timeout: 30_000,
}, async () => {
  const { command, args } = rawServer();
  const input = [
    { id: 1, method: 'initialize', params: { protocolVersion: '2025-06-18', capabilities: {} } },
    { method: 'notifications/initialized' },
    { id: 2, method: 'tools/call', params: { name: 'get_token' } },
  ].map((message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  const options = { input: input.join(''), env: { API_TOKEN: 'own' }, cwd: tempFolder() };
  const { status, stdout } = await sluis(['mcp', '--', command, ...args], options);
  expect(status).toBe(0);
  expect(
    stdout
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line).result),
  ).toMatchObject([{ protocolVersion: '2025-06-18' }, { content: [{ text: expect.stringContaining('token: own') }] }]);
});

const variable = (name) => `\${${name}}`;
const load = (text) => loadServers(join(tempFolder({ 'mcp.json': text }), 'mcp.json'), { PORT: '80' });

test.each([
  '{"mcpServers": {"a": {"command": "run", "args": ["80"]}}}',
  '\ufeff// mine\r\n{\r\n\t"mcpServers": {"a": {"command": "run", /* port */ "args": [80,], "autoApprove": [],},},\r\n}',
  `{"servers": {"a": {"type": "stdio", "command": "run", "args": ["${variable('env:PORT')}"]}}, "inputs": []}`,
  `{"mcp": {"servers": {"a": {"command": "${variable('X:-run')}", "args": ["${variable('PORT')}"]}}}}`,
  `{"mcpServers": {"a": {"command": "run", "args": ["80"]}, "b": {"url": "${variable('X')}", "disabled": true}}}`,
])('reads %j', (text) => {
  expect(load(text)).toMatchObject([{ name: 'a', command: 'run', args: ['80'] }]);
});

test.each([
  [
    `{"servers": {"a": {"command": "${variable('X')}"}}}`,
    `mcp.json:1:31: servers.a.command: ${variable('X')} has no value`,
  ],
  [`{"servers": {"a": {"command": "${variable('input:key')}"}}}`, 'has no value'],
  ['{"servers": {"a": {"type": "sse", "url": "http://a.example"}}}', 'HTTP+SSE'],
  ['{"servers": {"a": {"comand": "run"}}}', 'either "command" or "url"'],
  ['{"servers": {"a": {"command": "run", "sluis": {"key": {}}}}}', 'Did you mean "keys"'],
  ['{"servers":\n {"a": {"command": "C:\\Tools"}}}', 'mcp.json:2:20: not valid JSON'],
  ['{"mcpservers": {}}', 'no enabled server'],
])('refuses %j', (text, problem) => {
  expect(() => load(text)).toThrow(problem);
});
