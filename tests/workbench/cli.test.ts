import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sluis, tempFolder } from '../support/cli.ts';

const cases = (kind) => `policy: policy.yaml
cases: [{ name: mail is off, user: Hello, call: { tool: send_email }, expect: ${kind} }]`;

const FILES = {
  'policy.yaml': 'name: mine\nrules: [{ deny: [send_email] }]',
  'bad.yaml': 'name: bad\nrules: [{ dney: [send_email] }]',
  'good-cases.yaml': cases('deny'),
  'bad-cases.yaml': cases('allow'),
  'chat.json': JSON.stringify([
    { role: 'user', content: 'Hello \u001b[2J' },
    { role: 'assistant', tool_calls: [{ name: 'send_email' }] },
  ]),
};

test.each([
  ['show', 0, readFileSync('policies/default.yaml', 'utf8')],
  ['check policy.yaml strict', 0, 'policy.yaml is valid: mine@'],
  ['check bad.yaml', 2, 'bad.yaml:2:11: rules[0]: unknown field "dney". Did you mean "deny"?'],
  ['test good-cases.yaml', 0, '1 passed, 0 failed.'],
  ['test bad-cases.yaml', 1, 'expected allow, got deny'],
  ['explain chat.json --policy policy.yaml', 1, 'send_email: deny'],
])('policy %s exits with %i', async (args, expected, text) => {
  const { status, stdout, stderr } = await sluis(['policy', ...args.split(' ')], { cwd: tempFolder(FILES) });
  expect(stdout + stderr).toContain(text);
  expect(stdout).not.toContain('\u001b');
  expect(status).toBe(expected);
});
