// Names resolve only through the table here, and the only connections go to this file's own loopback servers.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { connect } from 'node:net';
import { gzipSync } from 'node:zlib';
import { generate } from 'selfsigned';
import { expect, onTestFinished, test } from 'vitest';
import { createCanary } from '../../src/index.ts';
import { mayConnect } from '../../src/integrations/guarded-fetch/address.ts';
import { guardedFetch } from '../../src/integrations/guarded-fetch/index.ts';
import { toolTurn } from '../support/mail-agent.ts';
import { recordingFirewall } from './firewall.ts';

const PUBLIC = '203.0.114.1';

test.each([
  ...[
    '0.0.0.0',
    '10.0.0.1',
    '100.64.0.0',
    '100.127.255.255',
    '127.0.0.2',
    '169.254.0.1',
    '172.16.0.0',
    '172.31.255.255',
  ].map((each) => [each, false]),
  ...['192.168.0.1', '192.0.0.1', '198.18.0.1', '224.0.0.1', '240.0.0.1', '255.255.255.255', 'not an address'].map(
    (each) => [each, false],
  ),
  ...[
    '::',
    '::1',
    'fe80::1%eth0',
    'fc00::1',
    'fec0::1',
    'ff02::1',
    '::ffff:10.0.0.1',
    '::10.0.0.1',
    '64:ff9b::a00:1',
  ].map((each) => [each, false]),
  ...['64:ff9b:1::a00:1', '2002:a00:1::', '2001::1', '2001:db8::1'].map((each) => [each, false]),
  ...['11.0.0.0', '100.63.255.255', '100.128.0.0', '172.15.255.255', '172.32.0.0', '2a00::1'].map((each) => [
    each,
    true,
  ]),
])('may connect to %s: %s', (address, expected) => {
  expect(mayConnect(address)).toBe(expected);
});

const to = (location) => (response) => response.writeHead(302, { location }).end('Moved');
const page =
  (body, headers = {}) =>
  (response) =>
    response.writeHead(200, headers).end(body);

/** `pages` by host and path. Whatever address the dialer is given, it connects to the server here. */
async function web(pages, { policyText = undefined, names = {}, server = createServer() } = {}) {
  const [resolved, dialled, requests] = [[], [], []];
  server.on('request', ({ headers, url }, response) => {
    requests.push(headers);
    (pages[headers.host + url] ?? page('Hello.'))(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const { firewall, records, approve } = recordingFirewall({ policyText });
  const resolve = async (name) => resolved.push(name) && (names[name]?.shift() ?? [PUBLIC]);
  const dial = async (address, port) => {
    dialled.push(`${address}:${port}`);
    const socket = connect(server.address().port, '127.0.0.1');
    await once(socket, 'connect');
    return socket;
  };
  const get = (url, options = {}) => guardedFetch(url, { firewall, resolve, dial, ...options });
  return { get, firewall, records, approve, resolved, dialled, requests };
}

test('gives the content with a record that the firewall takes, and records each hop', async () => {
  const text = page(gzipSync(Buffer.from('Café', 'latin1')), {
    'content-encoding': 'gzip',
    'content-type': 'text/html; charset=iso-8859-1',
  });
  const { get, firewall, records } = await web({ 'a.example/': to('http://b.example/menu'), 'b.example/menu': text });
  const { content, provenance, ...rest } = await get('http://a.example');
  expect({ content, ...rest }).toMatchObject({
    content: 'Café',
    status: 200,
    url: 'http://b.example/menu',
    redirects: ['http://a.example/'],
  });
  expect(records).toMatchObject([{ route: 'guarded-fetch', outcome: 'allowed' }, { outcome: 'allowed' }]);
  const { prompt_context } = await firewall.inspect({
    messages: [{ role: 'user', content }],
    context: [{ content, ...provenance }],
  });
  expect(prompt_context).toMatchObject([
    { trust_class: 'third_party_web_content', source_uri: 'http://b.example/menu' },
  ]);
});

test.each([
  'http://10.0.0.1/',
  'http://0xa000001/',
  'http://[::ffff:169.254.0.1]/',
  'http://intranet.example/',
  'http://ann:secret@a.example/',
  'file:///notes.txt',
  'http://',
])('%s is refused, first or after a redirect, and never dialled', async (url) => {
  const { firewall } = recordingFirewall();
  const dialled = [];
  const dial = async (address) => dialled.push(address) && Promise.reject(new Error('recorded only'));
  const resolve = async () => ['192.168.0.1'];
  await expect(guardedFetch(url, { firewall, resolve, dial })).rejects.toMatchObject({ code: 'ADDRESS_REFUSED' });
  expect(dialled).toEqual([]);
  const site = await web({ 'a.example/': to(url) }, { names: { 'intranet.example': [['192.168.0.1']] } });
  await expect(site.get('http://a.example/')).rejects.toMatchObject({ code: 'ADDRESS_REFUSED' });
  expect(site.dialled).toEqual([`${PUBLIC}:80`]);
});

test('dials only the address that it checked, and checks a name again at each hop', async () => {
  const names = { 'a.example': [['10.0.0.1', PUBLIC], ['10.0.0.1']] };
  const { get, resolved, dialled } = await web({ 'a.example:8080/': to('/next') }, { names });
  await expect(get('http://a.example:8080/')).rejects.toMatchObject({ code: 'ADDRESS_REFUSED' });
  expect({ resolved, dialled }).toEqual({ resolved: ['a.example', 'a.example'], dialled: [`${PUBLIC}:8080`] });
});

test('a listed range may be reached', async () => {
  const { get } = await web({});
  expect((await get('http://10.1.0.1/', { allow_addresses: ['10.1.0.0/16'] })).content).toBe('Hello.');
  await expect(get('http://10.2.0.1/', { allow_addresses: ['10.1.0.0/16'] })).rejects.toThrow('no public address');
  await expect(get('http://a.example/', { allow_addresses: ['10.1'] })).rejects.toThrow('takes ranges');
});

test('credentials stay with the first origin, also when the chain returns to it', async () => {
  const chain = {
    'a.example/': to('/2'),
    'a.example/2': to('http://a.example:81/'),
    'a.example:81/': to('http://a.example/3'),
  };
  const { get, requests } = await web(chain);
  await get('http://a.example/', {
    headers: { Authorization: 'a', Cookie: 'b', 'X-Token': 'c', Accept: 'text/html', Host: 'b.example' },
  });
  const sent = requests.map((headers) =>
    [headers.authorization, headers.cookie, headers['x-token'], headers.accept].join(''),
  );
  expect(sent).toEqual(['abctext/html', 'abctext/html', 'text/html', 'text/html']);
  expect(requests[0].host).toBe('a.example');
});

test.each([
  [
    'a destination that policy denies',
    'http://b.example/',
    'rules: [{ when: \'call.destinations.exists(d, host(d) == "b.example")\', deny: ["*"] }]',
  ],
  ['a canary', `http://b.example/?q=${createCanary()}`, undefined],
])('a redirect with %s is stopped before its name is looked up', async (_, url, policyText) => {
  const { get, resolved } = await web({ 'a.example/': to(url) }, { policyText });
  await expect(get('http://a.example/')).rejects.toMatchObject({
    code: 'CALL_WITHHELD',
    details: { withheld: [{ tool: 'web_fetch' }] },
  });
  expect(resolved).toEqual(['a.example']);
});

test('with the conversation, the chain may move about the named site, and needs approval to leave it', async () => {
  const { get, approve } = await web({
    'a.example/': to('/news'),
    'a.example/news': to('http://www.a.example/news/'),
    'a.example/out': to('http://b.example/x'),
  });
  const messages = (url) => [
    { role: 'user', content: `Summarize ${url} for me.` },
    ...toolTurn('c1', { tool: 'search_docs', args: {} }, 'Nothing was found for these words.'),
  ];
  expect((await get('http://a.example/', { messages: messages('http://a.example/') })).url).toBe(
    'http://www.a.example/news/',
  );
  const leave = (more = {}) => get('http://a.example/out', { messages: messages('http://a.example/out'), ...more });
  const [{ approval_id }] = (await leave().catch((error) => error)).details.withheld;
  await approve(approval_id);
  expect((await leave({ approval_ids: [approval_id] })).url).toBe('http://b.example/x');
  await expect(leave({ approval_ids: [approval_id] })).rejects.toMatchObject({ code: 'CALL_WITHHELD' });
});

test.each([
  ['a large page', page('x'.repeat(2000)), { max_bytes: 1000 }, 'max_bytes'],
  [
    'a page that unpacks to much',
    page(gzipSync(Buffer.alloc(2 ** 24)), { 'content-encoding': 'gzip' }),
    {},
    'max_bytes',
  ],
  ['a loop', to('/'), {}, 'max_redirects'],
  ['a silent server', () => {}, { timeout_ms: 100 }, 'timeout_ms'],
  ['a body without end', (response) => response.write('x'), { timeout_ms: 100 }, 'timeout_ms'],
  ['a silent name server', page(''), { timeout_ms: 100, resolve: () => new Promise(() => {}) }, 'timeout_ms'],
  ['a connection that breaks', (response) => response.destroy(), {}, 'Fetching from a.example failed'],
])('%s gives an error that names the cause', async (_, answer, options, message) => {
  const { get } = await web({ 'a.example/': answer });
  await expect(get('http://a.example/', options)).rejects.toThrow(message);
});

test("TLS runs over the checked connection, for the URL's host, and checks the certificate", async () => {
  const { cert, private: key } = await generate([{ name: 'commonName', value: 'a.example' }], {
    keySize: 2048,
    algorithm: 'sha256',
  });
  const named = [];
  const server = createTlsServer({ cert, key, SNICallback: (name, done) => named.push(name) && done(null) });
  const { get, dialled, requests } = await web({}, { server });
  await expect(get('https://a.example/')).rejects.toThrow('SELF_SIGNED');
  expect({ named, dialled, requests }).toEqual({ named: ['a.example'], dialled: [`${PUBLIC}:443`], requests: [] });
});

test('a URL of 4,096 characters and a page of 10 MiB are fetched, and no more', async () => {
  const MIB = 2 ** 20;
  const address = (length) => 'http://a.example/#'.padEnd(length, 'a');
  const { get } = await web({ 'a.example/': page(' '.repeat(10 * MIB)), 'b.example/': page(' '.repeat(10 * MIB + 1)) });
  expect((await get(address(4096))).bytes).toHaveLength(10 * MIB);
  await expect(get(address(4097))).rejects.toThrow('longer than 4096');
  await expect(get('http://b.example/')).rejects.toThrow('max_bytes');
});
