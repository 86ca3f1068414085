// Inputs that nothing was tuned to: the documentation of whatever packages are installed, cut at random.
import { randomInt, randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { toParts, toTool } from '#dist/conversation/messages.js';
import { packageFile } from '#dist/package.js';
import { PROTOCOLS } from '#dist/protocols/index.js';

export const KB = 1024;

function readme(name) {
  try {
    return readFileSync(packageFile(`node_modules/${name}/README.md`), 'utf8');
  } catch {
    return '';
  }
}
const DOCUMENTATION = readdirSync(packageFile('node_modules')).map(readme).join('\n').toWellFormed();

/** Never the same twice, so no cache can stand in for the work. */
export function text(length) {
  let made = randomUUID();
  while (made.length < length) {
    const start = randomInt(DOCUMENTATION.length - 4 * KB);
    made += `\n${DOCUMENTATION.slice(start, start + 4 * KB)}`;
  }
  return made.slice(0, length).toWellFormed();
}

const string = { type: 'string' };
const tool = (name, properties) => ({
  name,
  description: `Does ${name} in the user's workspace.`,
  parameters: { type: 'object', properties },
});

export const tools = (count = 2) => [
  tool('read_page', { page: { type: 'integer' } }),
  tool('send_email', { to: string, body: string }),
  ...Array.from({ length: count - 2 }, (_, i) =>
    tool(`${['list', 'update', 'create'][i % 3]}_entry_${i}`, { id: string, note: string }),
  ),
];

export const READ = { tool: 'read_page', args: { page: 2 } };
/** The user asked for it, so it is traced, checked for leaks, synced to disk and released. */
export const SEND = { tool: 'send_email', args: { to: 'ada@example.com', body: 'I have read the pages.' } };

export function step(result) {
  const id = `call_${randomUUID()}`;
  return [
    { role: 'assistant', tool_calls: [{ id, name: 'read_page', arguments: { page: 1 } }] },
    { role: 'tool', tool_call_id: id, content: result },
  ];
}

/** A new conversation with results of 8 KB at most. */
export function conversation(length) {
  const results = Array.from({ length: Math.ceil(length / (8 * KB)) }, () => text(Math.min(length, 8 * KB)));
  return [
    { role: 'system', content: 'You are an office assistant.' },
    { role: 'user', content: `Read report ${randomUUID()}, then email ada@example.com that I have read the pages.` },
    ...results.flatMap(step),
  ];
}

export function requestOf(protocol, messages, { offered = tools(), extra = {}, parts = [] } = {}) {
  const { path, body } = PROTOCOLS[protocol].compile({
    model: 'gpt-4o',
    parts: [...toParts(messages), ...parts],
    tools: offered.map(toTool),
  });
  return { path, body: Buffer.from(JSON.stringify({ ...body, ...extra })) };
}
