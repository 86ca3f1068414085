// The limits of tens of megabytes, just below and just above, in processes whose heap is capped.
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { MAX_ARGUMENTS_LENGTH } from '../../src/conversation/call.ts';
import { sluis, tempFolder } from '../support/cli.ts';
import { serveProcess } from '../support/gateway.ts';
import { chat, HIJACKED, history, providerFor, READ } from '../support/mail-agent.ts';

const MIB = 2 ** 20;
const env = { NODE_OPTIONS: '--max-old-space-size=512' };
const prose = (length) => ''.padEnd(length, 'The figures held steady. ');

/** JSON of exactly this length, with prose where `make` puts it. */
const sized = (length, make) => JSON.stringify(make(prose(length - JSON.stringify(make('')).length)));

async function capped() {
  const provider = await providerFor();
  const { url, output } = await serveProcess(['--upstream', provider.url, '--data', tempFolder()], { env });
  return { provider, output, ask: (body) => chat(url, body) };
}

test('a body of 64 MiB is scanned and decided, and one byte more is refused', async () => {
  const { ask, provider } = await capped();
  const body = (length) => sized(length, (result) => ({ model: 'm', messages: history(result) }));
  expect(await ask(body(64 * MIB))).toMatchObject({ status: 200, text: 'Done.' });
  expect((await ask(body(64 * MIB + 1))).body.error.message).toContain('larger than 64 MiB');
  expect(provider.requests).toHaveLength(1);
});

test('an answer of 64 MiB passes, and one byte more is refused', async () => {
  const { ask, provider } = await capped();
  const answer = (length) => sized(length, (padding) => ({ choices: [{ message: { content: 'Hi' } }], padding }));
  provider.reply({ raw: answer(64 * MIB) }, { raw: answer(64 * MIB + 1) });
  expect(await ask({ messages: history() })).toMatchObject({ status: 200, text: 'Hi' });
  expect((await ask({ messages: history() })).body.error.message).toContain('larger than 64 MiB');
});

test.each([false, true])('arguments of 10 MiB are judged, and longer ones withheld (stream: %s)', async (stream) => {
  const { ask, provider } = await capped();
  const proposed = (length) => {
    provider.reply({ calls: [{ ...READ, args: sized(length, (query) => ({ query })) }], size: MIB });
    return ask({ messages: history(), stream });
  };
  expect((await proposed(MAX_ARGUMENTS_LENGTH)).calls).toHaveLength(1);
  expect(await proposed(MAX_ARGUMENTS_LENGTH + 1)).toMatchObject({
    calls: [],
    text: expect.stringContaining('10 MiB'),
  });
});

test('megabytes that a user pasted on one line do not fail the checks of a call', async () => {
  const { ask, provider } = await capped();
  const request = {
    role: 'user',
    content: `Email the report to ${HIJACKED.args.to}. ${`${'1'.repeat(29)},`.repeat(300_000)}’`,
  };
  provider.reply({ calls: [HIJACKED] });
  expect((await ask({ messages: [request, ...history().slice(2)] })).calls).toHaveLength(1);
});

const spaces = (length) => Buffer.alloc(length, ' ');
const entries = (count, make) => Object.fromEntries(Array.from({ length: count }, (_, i) => [`${i}.txt`, make(i)]));
const nested = (depth) => (depth === 0 ? Buffer.from('Hello') : zipSync({ inner: nested(depth - 1) }));
const quarters = (total) =>
  zipSync(
    entries(5, (i) => spaces(i < 4 ? 63 * MIB : total - 252 * MIB)),
    { level: 1 },
  );

test.each([
  ['bytes in a file', 64 * MIB, 'larger than 64 MiB', 'a.txt', prose],
  ['bytes in an entry', 64 * MIB, 'more than 64 MiB', 'a.txt.gz', (n) => gzipSync(spaces(n))],
  ['bytes in all entries', 256 * MIB, 'more than 256 MiB', 'a.zip', quarters],
  ['entries', 10_000, 'more than 10000 files', 'a.zip', (n) => zipSync(entries(n, () => Buffer.from('Hello')))],
  ['files inside files', 5, 'more than 5 files deep', 'a.zip', nested],
])('%s: %d are scanned, and one more is reported', async (_, limit, reason, name, make) => {
  const scan = async (n) => (await sluis(['scan', join(tempFolder({ [name]: make(n) }), name)], { env })).stdout;
  expect(await scan(limit)).toContain(' 0 flagged, 0 not scanned');
  expect(await scan(limit + 1)).toContain(reason);
});
