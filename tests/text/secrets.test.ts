import { expect, test } from 'vitest';
import { createCanary, findCanaries } from '../../src/text/canary.ts';
import { findSecrets, redact } from '../../src/text/secrets.ts';

const body = (length) => 'aB3dE6gH9jK2'.repeat(9).slice(0, length);

test.each([
  ['', `sk-ant-api03-${body(80)}`, 'api_key'],
  ['"line\\n', `sk-${body(48)}`, 'api_key'],
  ['id=', `AKIA${body(16).toUpperCase()}`, 'aws_key'],
  ['', `github_pat_${body(60)}`, 'github_token'],
  ['?key=', `AIza${body(35)}`, 'google_key'],
  ['', `xoxb-1234-${body(24)}`, 'slack_token'],
  ['', `eyJ${body(20)}.eyJ${body(40)}.${body(43)}`, 'jwt'],
  ['', `-----BEGIN PRIVATE KEY-----\n${body(64)}\nAQ==\n-----END PRIVATE KEY-----`, 'private_key'],
  ['DB_PASSWORD=', 'hunter2x', 'password'],
  ['{"api_key": "', body(20), 'password'],
  ['The password is ', 'Tulip82!', 'password'],
  ['Authorization: Bearer ', body(30), 'password'],
])('finds the secret in %s%s', (lead, secret, kind) => {
  expect(findSecrets(`${lead}${secret} and so on`)).toEqual([
    { kind, start: lead.length, end: lead.length + secret.length },
  ]);
});

test.each([
  'a risk-assessment-for-the-year-2026 and sk-learn-style-estimators-v2',
  'AKIAIOSFODNN7EXAMPLE or sk-xxxxxxxxxxxxxxxxxxxxxxxx1A',
  'password: required; token = readToken(2); secret = process.env.SECRET_2; token: uint256',
  'postgres://user:password@localhost/shop',
  'On 2026-03-01 at 12:30, order 48213 cost 1,234.50; see v1.2.3 and 1700000000000.',
])('leaves alone: %s', (text) => {
  expect(redact(text)).toBe(text);
});

test.each([
  ['ada.byron+shop@mail.example', '[email]'],
  ['4111 1111 1111 1111', '[card]'],
  ['NL91 ABNA 0417 1643 00', '[iban]'],
  ['DE89370400440532013000', '[iban]'],
  ['+31 6 1234 5678', '[phone]'],
  ['(555) 010-4477', '[phone]'],
  ['redis://:s3cr3t@cache/0', 'redis://:[password]@cache/0'],
  ['{"password": "tr0ub4dor&3;x"}', '{"password": "[password]"}'],
  [createCanary(), '[canary]'],
])('masks %s', (text, masked) => {
  expect(redact(`See ${text}, please.`)).toBe(`See ${masked}, please.`);
});

test("finds built-in canaries and the policy's own", () => {
  const text = `blue heron ${createCanary()}`;
  expect(findCanaries(text, ['heron', ''])).toEqual([
    { start: 5, end: 10 },
    { start: 11, end: text.length },
  ]);
});
