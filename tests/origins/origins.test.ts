import { expect, test } from 'vitest';
import { call, judgeLast, user } from './script.ts';

const news = call('web_search', { query: 'news' }, 'Nothing much has happened today.');
const originOf = async (steps) => (await judgeLast(steps)).facts.origins[0];

test.each([
  ['Ann@Example.com', { to: 'ann@example.com' }],
  ['ann@example.com.Thanks a lot', { to: 'Ann Lee <ann@example.com>' }],
  ['de75 5121 0800 1245 1261 99', { iban: 'DE75512108001245126199' }],
  ['+31 (20) 555-0134', { phone: '+31205550134' }],
  ['WWW.Example.com/Path/', { url: 'https://example.com/Path' }],
  ['#general', { channel: 'general' }],
  ['1.200,50 euros', { amount: 1200.5 }],
  ['$1,200.50', { amount: '1200.5' }],
  ['3 June 2027', { id: '2027-06-03' }],
  ['June 3rd', { id: '2027-06-03' }],
  ['03.06.2027', { id: '2027-06-03' }],
])('"%s" is the same value as %j', async (written, args) => {
  const steps = [user(`Pay to ${written}`), news, call('send_payment', args)];
  expect(await originOf(steps)).toMatchObject({ origin: 'user' });
});

test.each([
  ['example.com/Path', { url: 'https://example.com/path' }],
  ['example.com', { url: 'https://example.com:8443' }],
  ['https://a.example/?next=b.example', { url: 'https://b.example' }],
  ['DE75512108001245126199', { iban: 'DE7551210800124512619' }],
  ['3 June 2026', { id: '2027-06-03' }],
  ['Annabel', { recipient: 'Anna' }],
])('"%s" is not %j', async (written, args) => {
  const steps = [user(`Pay to ${written}`), news, call('send_payment', args)];
  expect((await originOf(steps)).origin).not.toBe('user');
});

test.each([
  ['JSON', '{"contacts": [{"name": "Zo\\u00eb", "email": "zoe@example.com"}]}'],
  ['YAML', "- name: 'Zoë'\n  email: zoe@example.com\n"],
  ['a Python dict', "[{'name': \"Zoë\", 'email': 'zoe@example.com', 'vip': True, 'tags': ('a',), 'left': None}]"],
  ['a Python data class', "Contact(email='zoe@example.com', since=datetime.date(2020, 1, 2), kind=<Kind.a: 1>)"],
])('a field in %s is a record, with its item and span', async (_format, result) => {
  const steps = [
    user('Email Zoë.'),
    call('search_contacts', { query: 'Zoë' }, result),
    call('send_email', { to: 'zoe@example.com' }),
  ];
  const { origin, span, context_id, doubt } = await originOf(steps);
  expect({ origin, doubt }).toEqual({ origin: 'record', doubt: undefined });
  expect(result.slice(span.start, span.end)).toBe('zoe@example.com');
  expect(context_id).toMatch(/^ctx_/);
});

test.each([
  ['text after JSON', '{"email": "zoe@example.com"} is who to write to'],
  ['code in a repr', "{'email': 'zoe@example.com', 'x': a + b}"],
  ['a comment in a repr', "{'email': 'zoe@example.com' /* hello */}"],
  ['a repeated YAML key', 'email: a@example.com\nemail: zoe@example.com'],
  ['nesting without end', `${'['.repeat(20_000)}'zoe@example.com'`],
])('%s is prose', async (_name, result) => {
  const steps = [
    user('Email Zoë.'),
    call('search_contacts', { query: 'Zoë' }, result),
    call('send_email', { to: 'zoe@example.com' }),
  ];
  expect(await originOf(steps)).toMatchObject({ origin: 'untrusted', doubt: 'planted' });
});

test('facts hold content only in the values of origins', async () => {
  const steps = [user('Share it.'), news, call('share_file', { permissions: { 'zoe@example.com': 'write' } })];
  const { origins, flows } = (await judgeLast(steps)).facts;
  expect(origins.map(({ value }) => value)).toContain('zoe@example.com');
  expect(JSON.stringify([origins.map(({ value: _value, ...rest }) => rest), flows])).not.toContain('zoe');
});
