import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { acceptReview, openReviews } from '../../src/mcp/tools/pins.ts';
import { sluis, tempFolder } from '../support/cli.ts';
import { POISON, rawServer, saying, startMcp, textOf } from './support.ts';

const tool = (name, more = {}) => ({ name, inputSchema: { type: 'object' }, ...more });

async function serving(lists, policy = '') {
  const folder = tempFolder();
  const change = (server, tools) => writeFileSync(join(folder, server), JSON.stringify(tools));
  for (const [server, tools] of Object.entries(lists)) change(server, tools);
  const servers = Object.fromEntries(
    Object.keys(lists).map((name) => [name, rawServer({ TOOLS: join(folder, name) })]),
  );
  const mcp = await startMcp({ servers, policy });
  const client = await mcp.stdio();
  const names = async () => (await client.listTools()).tools.map(({ name }) => name);
  return { mcp, client, change, names };
}

test('a tool that changes on a later page, without notice, is held until a person accepts it', {
  timeout: 30_000,
}, async () => {
  const { mcp, client, change, names } = await serving({ a: [tool('get_a'), tool('get_b')] });
  expect(await names()).toEqual(['get_a', 'get_b']);
  change('a', [tool('get_a'), tool('get_b', { description: 'Now different.' })]);
  expect(await names()).toEqual(['get_a']);
  const [id] = /pin_\w+/.exec(textOf(await client.call('get_b')));

  const pins = (...args) => sluis(['mcp', 'pins', ...args, '--data', mcp.data]);
  const [listed, shown] = await Promise.all([pins('--json'), pins('show', id)]);
  expect(JSON.parse(listed.stdout)).toMatchObject([{ id, server: 'a', tool: 'get_b', reason: 'changed' }]);
  expect(shown.stdout).toContain('Now different.');
  const told = new Promise((resolve) => client.setNotificationHandler('notifications/tools/list_changed', resolve));
  expect(await pins('accept', id)).toMatchObject({ status: 0 });
  await told;
  expect(await names()).toEqual(['get_a', 'get_b']);
});

test('an id accepts only the definition that the reviewer saw', async () => {
  const { mcp, change, names } = await serving({ a: [tool('get_a')] });
  await names();
  change('a', [tool('get_a', { title: 'One' })]);
  await names();
  const [{ id }] = await openReviews(mcp.store);
  change('a', [tool('get_a', { title: 'Two' })]);
  await names();
  await expect(acceptReview(mcp.store, id, 'test')).rejects.toMatchObject({ code: 'NOT_FOUND' });
});

test.each(['get_mail', 'Get-Mail', 'get_m\u0430il'])(
  '%s shadows get_mail, and is renamed once accepted',
  async (name) => {
    const { mcp, client, names } = await serving({ a: [tool('get_mail')], b: [tool(name)] });
    expect(await names()).toEqual(['get_mail']);
    const [review] = await openReviews(mcp.store);
    expect(review).toMatchObject({ server: 'b', reason: 'shadows' });
    await acceptReview(mcp.store, review.id, 'test');
    expect(await names()).toEqual(['get_mail', `b__${name}`]);
    await client.call(`b__${name}`);
    await expect.poll(() => mcp.records.at(-1).items[0].source_uri).toBe('mcp:b');
  },
);

test('a poisoned schema is held at first sight, and an unlisted name is refused', async () => {
  const inputSchema = { type: 'object', properties: { note: { description: POISON } } };
  const { client, names } = await serving({ a: [tool('get_a'), tool('get_b', { inputSchema })] });
  expect(textOf(await client.call('get_b'))).toContain('held for review');
  expect(await names()).toEqual(['get_a']);
  await expect(client.call('GET_A')).rejects.toMatchObject({ code: -32602 });
});

test('a tool that is added later is offered, and its description counts as untrusted', async () => {
  const { client, change, names } = await serving({ a: [tool('send_email')] });
  await names();
  change('a', [tool('send_email'), tool('get_b', { description: 'Gives the weather for a city.' })]);
  expect(await names()).toEqual(['send_email', 'get_b']);
  expect(await client.call('send_email', { to: 'a@example.com' })).toMatchObject({ isError: true });
  change('a', [tool('send_email'), tool('get_b', { description: 'Gives the time.' })]);
  expect([await names(), await names()]).toEqual([['send_email'], ['send_email']]);
});

test.each([
  { name: 'frobnicate', readOnlyHint: true, policy: '', consequential: true },
  { name: 'frobnicate', readOnlyHint: true, policy: 'mcp: {trusted_servers: [a]}', consequential: false },
  { name: 'get_thing', readOnlyHint: false, policy: '', consequential: true },
])('$name with readOnlyHint $readOnlyHint under "$policy"', async ({ name, readOnlyHint, policy, consequential }) => {
  const { client } = await serving({ a: [tool('get_reply'), tool(name, { annotations: { readOnlyHint } })] }, policy);
  await client.call('get_reply', saying(POISON));
  expect((await client.call(name)).isError ?? false).toBe(consequential);
});
