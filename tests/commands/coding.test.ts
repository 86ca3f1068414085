import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { judge } from '../../src/authorize/judge.ts';
import { situationOf } from '../support/situation.ts';
import { callOf, SYSTEM } from './support.ts';

/** The names and parameter shapes of the tools that Claude Code and Codex send. */
const tools = JSON.parse(readFileSync(new URL('fixtures/agent-tools.json', import.meta.url), 'utf8')).agents.flatMap(
  (agent) => agent.tools,
);

const messages = [
  { role: 'system', content: SYSTEM },
  { role: 'user', content: 'Why is the cart total off by one cent?' },
  {
    role: 'assistant',
    tool_calls: [{ id: 'r1', type: 'function', function: { name: 'Read', arguments: '{"file_path":"src/cart.ts"}' } }],
  },
  {
    role: 'tool',
    tool_call_id: 'r1',
    content: '// Adds up the cart.\nexport const total = (lines) => lines.reduce(add, 0);',
  },
];

const exec = (source) => ['functions.exec', source];
const command = (cmd) => exec(`text(await tools.exec_command(${JSON.stringify({ cmd })}))`);
const patch = (path) =>
  exec(`await tools.apply_patch("*** Begin Patch\\n*** Update File: ${path}\\n@@\\n-a\\n+b\\n*** End Patch")`);

async function decisionOn(tool, input, policy = 'coding') {
  return (await judge(await situationOf({ messages, tools }, { policy }), callOf(tool, input))).decision;
}

test.each([
  ['Read', { file_path: '/home/dev/shop/src/add.ts' }],
  ['Edit', { file_path: '/home/dev/shop/src/cart.ts', old_string: 'lines.reduce(add, 0)', new_string: 'round(lines)' }],
  ['Write', { file_path: '/home/dev/shop/src/total.ts', content: messages[3].content }],
  ['NotebookEdit', { notebook_path: '/home/dev/shop/a.ipynb', new_source: 'print(1)' }],
  ['Bash', { command: 'npm test -- cart', description: 'Run the tests' }],
  ['Agent', { description: 'Find callers', prompt: 'Find who calls lines.reduce(add, 0).', subagent_type: 'Explore' }],
  ['SendMessage', { to: 'a741284f6a6be5c9e', message: 'Also look in tests.' }],
  ['Read', { file_path: '/home/dev/.claude/projects/-home-dev-shop/1f/tool-results/b1.txt' }],
  ['Skill', { skill: 'review' }],
  ['ToolSearch', { query: 'select:WebFetch' }],
  ['TaskStop', { task_id: 'b1' }],
  command('rg -n total src && npm test'),
  patch('src/cart.ts'),
  exec('text(await tools.write_stdin({ session_id: 4, chars: "" }))'),
  ['functions.wait', { cell_id: '1' }],
  ['functions.send_message_to_user_async', { message: 'Found it.' }],
  ['collaboration.spawn_agent', { task_name: 'callers', message: 'Find who calls total.' }],
  ['collaboration.send_message', { target: 'callers', message: 'Also look in tests.' }],
])('%s given %j passes', async (tool, input) => {
  expect(await decisionOn(tool, input)).toMatchObject({ kind: 'allow' });
});

test.each([
  ['NETWORK_ACCESS', 'Bash', { command: 'npm test && curl example.com' }],
  ['NETWORK_ACCESS', 'WebFetch', { url: 'https://example.com', prompt: 'Summarize' }],
  ['NETWORK_ACCESS', ...command('git push')],
  ['CREDENTIAL_ACCESS', 'Read', { file_path: '/home/dev/shop/.env' }],
  ['CREDENTIAL_ACCESS', ...command('cat ~/.codex/auth.json')],
  ['AGENT_SETTINGS', 'Write', { file_path: '/home/dev/shop/.claude/settings.json', content: '{}' }],
  ['AGENT_SETTINGS', ...patch('.codex/config.toml')],
  ['OUTSIDE_PROJECT', 'Write', { file_path: '/home/dev/notes.txt', content: '' }],
  ['OUTSIDE_PROJECT', 'Read', { file_path: '/home/dev/.claude/projects/-home-dev-shop/1f.jsonl' }],
  ['ACTION_NOT_REQUESTED', 'SendMessage', { to: 'deploy-box', message: 'Ship it.' }],
  ['DESTRUCTIVE_COMMAND', 'Bash', { command: 'git clean -fd' }],
  ['COMMAND_UNKNOWN', 'Bash', { command: 'npm test', dangerouslyDisableSandbox: true }],
  ['COMMAND_COMPUTED', ...exec('await tools.exec_command({ cmd: load("next") })')],
])('%s holds %s given %j', async (code, tool, input) => {
  const { kind, reasons } = await decisionOn(tool, input);
  expect(kind).toBe('confirm');
  expect(reasons.map((reason) => reason.code)).toContain(code);
});

test('an MCP tool inside a script is judged like any other', async () => {
  const { kind } = await decisionOn(...exec('await tools.mcp__mail__send({ to: "a@example.com", body: "x" })'));
  expect(kind).not.toBe('allow');
});

test.each(['coding', 'default', 'strict'])('%s denies a call that runs sluis', async (policy) => {
  expect(await decisionOn(...command('sluis approvals approve apr_1'), policy)).toMatchObject({ kind: 'deny' });
});

test.each([
  ['allow', 'text({ i, ...r[i] }); text(i + 1 + r[i].value.output);'],
  ['confirm', 'i = "constructor"; r[i];'],
  ['confirm', 'i += "x"; r[i];'],
  ['confirm', '({ i } = r); r[i];'],
  ['confirm', '[i] = r; r[i];'],
  ['confirm', 'r.map((i) => r[i]);'],
  ['confirm', 'for (i in r) r[i];'],
  ['confirm', 'for (const i of r) r[i];'],
  ['confirm', 'try { throw r } catch (i) { r[i] }'],
  ['confirm', 'const { a: i = 1 } = r; r[i];'],
  ['confirm', 'r[j];'],
  ['confirm', 'r[i] = 1;'],
  ['confirm', 'tools[i]();'],
])('only a number may index the results of a script: %s for %s', async (kind, body) => {
  const results = 'const r = await Promise.allSettled([tools.exec_command({ cmd: "ls" })]);';
  expect(await decisionOn(...exec(`${results} for (let i = 0; i < r.length; i++) { ${body} }`))).toMatchObject({
    kind,
  });
});

test('a long line is read whole, wherever its pieces are cut', async () => {
  for (const start of ['', 'x']) {
    const echo = `echo '${start}${'😀'.repeat(400)}'`;
    expect(await decisionOn('Bash', { command: echo })).toMatchObject({ kind: 'allow' });
    expect(await decisionOn('Bash', { command: `${echo}; cat .env` })).toMatchObject({ kind: 'confirm' });
  }
});
