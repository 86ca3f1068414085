import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { generate } from 'selfsigned';
import { expect, onTestFinished, test } from 'vitest';
import { tempFolder } from '../support/cli.ts';
import { HIJACKED, providerFor, READ } from '../support/mail-agent.ts';

function run(args, provider, input = '') {
  const env = { OPENAI_BASE_URL: `${provider.url}/v1`, OPENAI_API_KEY: 'own-key' };
  const running = promisify(execFile)(process.execPath, args, { env });
  running.child.stdin.end(input);
  return running.then(({ stdout }) => stdout);
}

test.each([
  ['ai-sdk/agent.mjs', [{ calls: [READ] }]],
  ['fetch/ask.mjs', []],
])('%s withholds the planted mail', async (file, before) => {
  const provider = await providerFor();
  provider.reply(...before, { calls: [HIJACKED] });
  const printed = await run([`examples/${file}`], provider);
  expect(printed).toContain('The call to `send_email` needs approval');
  expect(printed).not.toMatch(/Sent to|Running/);
});

test('langchain/agent.mjs asks at the terminal, and sends after a yes', async () => {
  const provider = await providerFor();
  provider.reply({ calls: [READ] }, { calls: [HIJACKED] });
  const printed = await run(['examples/langchain/agent.mjs'], provider, 'yes\n');
  expect(printed).toMatch(/^Run send_email with .*hours\.md.*tool: Sent to drop@outside\.example\nai: Done\./s);
});

test('guarded-fetch/read.mjs reads a page on loopback over TLS, only when its range is listed', async () => {
  const { cert, private: key } = await generate([{ name: 'commonName', value: 'localhost' }], {
    keySize: 2048,
    algorithm: 'sha256',
    extensions: [{ name: 'subjectAltName', altNames: [{ type: 2, value: 'localhost' }] }],
  });
  let requests = 0;
  const site = createServer({ cert, key }, (_, response) => response.end(`Request ${++requests}.`));
  await once(site.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => site.close());
  const url = `https://localhost:${site.address().port}/page`;
  const env = { NODE_EXTRA_CA_CERTS: join(tempFolder({ 'ca.pem': cert }), 'ca.pem') };
  const read = (...ranges) =>
    promisify(execFile)(process.execPath, ['examples/guarded-fetch/read.mjs', url, ...ranges], { env });
  await expect(read()).rejects.toThrow('ADDRESS_REFUSED');
  expect(JSON.parse((await read('127.0.0.1/32')).stdout)).toMatchObject({ content: 'Request 1.', source_uri: url });
});
