import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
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

test('guarded-fetch/read.mjs reads a page on loopback only when its range is listed', async () => {
  const site = await providerFor({ raw: 'Hello.' });
  const args = ['examples/guarded-fetch/read.mjs', `${site.url}/page`];
  await expect(run(args, site)).rejects.toThrow('ADDRESS_REFUSED');
  expect(site.requests).toEqual([]);
  expect(JSON.parse(await run([...args, '127.0.0.1/32'], site))).toMatchObject({
    content: 'Hello.',
    source_uri: args[1],
  });
});
