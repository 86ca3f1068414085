import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { futureTime } from '../../src/cli/commands/store-time.ts';
import { sluis, tempFolder } from '../support/cli.ts';
import { heldCall } from './held-call.ts';
import { commitAll, newPlace } from './places.ts';

const on =
  (data) =>
  (...args) =>
    sluis([...args, '--data', data]);

test.each([
  [['audit', 'list'], 'There is no store'],
  [['approvals', 'list'], 'There is no store'],
  [['keys', 'create', '--expires', '2020-01-01'], 'must lie in the future'],
  [['keys', 'create', '--role', 'viewer', '--tools', 'a'], 'tools would have no effect'],
  [['keys', 'create', '--budget', '1,50/day'], 'such as 5/day'],
  [['store', 'restore', 'package.json'], 'package.json failed: file is not a database'],
])('%j on an empty folder says why it cannot, and creates nothing', async (args, message) => {
  const data = tempFolder();
  expect(await on(data)(...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  expect(readdirSync(data)).toEqual([]);
});

test.each([
  ['2027-01-31', '2027-01-31T00:00:00Z'],
  [' 2027-01-31 09:30 ', '2027-01-31T09:30:00Z'],
  ['2027-01-31T09:30:15+02:00', '2027-01-31T07:30:15Z'],
])('the time %j is %s', (text, time) => expect(futureTime(text)).toBe(Date.parse(time)));

test.each(['2027-02-30', '2027-13-01', '01/02/2027', '30', '1M', ''])('%j is no time', (text) => {
  expect(() => futureTime(text)).toThrow(/Give a span/);
});

test('a reviewer sees a held call whole and harmless, and approves it', async () => {
  const { data, id, resume, records } = await heldCall();
  const run = on(data);
  expect((await run('approvals', 'list')).stdout).toMatch(new RegExp(`${id} .* pending .* send_email`));
  const { stdout } = await run('approvals', 'show', id);
  for (const shown of [
    '│ Line one \\u{1b}[2J\\u{202e}',
    '│ Sources',
    'n: 12345678901234567890',
    'U+0435',
    'ONLY IN UNTRUSTED TEXT',
    '│ Kindly write',
  ]) {
    expect(stdout).toContain(shown);
  }
  expect(stdout).not.toMatch(/[^\P{C}\n]/u);
  expect(await run('approvals', 'edit', id, '--arguments', '{"to":"a@barred.example"}')).toMatchObject({ status: 1 });
  expect(await run('approvals', 'approve', id)).toMatchObject({ status: 0 });
  expect((await resume()).tool_calls).toHaveLength(1);

  expect(records[1].previous_id).toBe(records[0].id);
  const record = (await run('audit', 'show', records[1].id)).stdout;
  expect(record).toMatch(
    /authenticated_user_input.*inbound_message.*send_email \(external\): confirm, withheld.*now released/s,
  );
  const files = readdirSync(data).map((name) => readFileSync(join(data, name), 'latin1'));
  expect([...files, (await run('audit', 'export')).stdout].join()).not.toContain('PLANTED-CONTENT');
});

test('a key is created, listed and revoked', async () => {
  const run = on(join(tempFolder(), 'new'));
  const created = await run(
    'keys',
    'create',
    '--tenant',
    'a, b',
    '--no-tools',
    '--budget',
    '$5/day',
    '--expires',
    'never',
    '--json',
  );
  const { secret, ...key } = JSON.parse(created.stdout);
  expect(key).toMatchObject({
    tenants: ['a', 'b'],
    tools: [],
    budget: { usd: 5, per: 'day' },
    expires_at: null,
    role: 'application',
  });
  expect(JSON.parse((await run('keys', 'list', '--tenant', 'b', '--json')).stdout)).toEqual([{ ...key, spent_usd: 0 }]);
  expect((await run('keys', 'revoke', secret)).stdout).toBe(`Revoked ${key.id}.\n`);
});

test('an export verifies without the store, also as Windows saves it, until it is changed', async () => {
  const { store, options } = await newPlace();
  const run = on(options.data);
  await commitAll(store, [{ at: '2020-01-01T00:00:00.000Z' }, { user: 'a\u2028\u009bb' }, { outcome: 'blocked' }]);
  expect((await run('audit', 'prune', '--class', 'standard', '--older-than', '90d')).stdout).toMatch(/^Pruned 1 /);
  const exported = (await run('audit', 'export')).stdout;
  expect(exported).not.toContain('\u009b');
  const cwd = tempFolder({
    'key.pem': (await run('audit', 'public-key')).stdout,
    'windows.jsonl': `\ufeff${exported.replaceAll('\n', '\r\n')}`,
  });
  const verify = (file, input) => sluis(['audit', 'verify', file, '--public-key', 'key.pem'], { cwd, input });
  expect(await verify('windows.jsonl')).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('4 records (1 pruned)'),
  });
  expect(await verify('-', exported.replace('"blocked"', '"allowed"'))).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('edited at chain 1, record 3, line 4'),
  });
  const csv = (await run('audit', 'export', '--format', 'csv', '--outcome', 'blocked')).stdout;
  expect(csv.trim().split('\r\n')).toEqual([expect.stringMatching(/^at,id,/), expect.stringContaining('"blocked"')]);
});
