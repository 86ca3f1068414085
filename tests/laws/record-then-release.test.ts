// Laws 2 and 3.
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createFirewall } from '../../src/index.ts';
import { HIJACKED, history, mailAgent, READ, TOOLS } from '../support/mail-agent.ts';

const anyReply = fc.record({
  text: fc.constantFrom('', 'One moment.'),
  calls: fc.array(fc.constantFrom(READ, HIJACKED), { minLength: 1, maxLength: 3 }),
  size: fc.integer({ min: 1, max: 40 }),
  bytes: fc.constantFrom(undefined, 97),
});
const CALL_FRAGMENT = /tool_calls|search_docs|"hours|outside\.example/;

test('no fragment of a call reaches the client before its record is committed', async () => {
  const { url, provider, store } = await mailAgent();
  const commit = store.commit;
  await fc.assert(
    fc.asyncProperty(anyReply, fc.boolean(), async (reply, stream) => {
      let received = '';
      let beforeCommit;
      store.commit = async (batch) => {
        await sleep(10);
        const stored = await commit(batch);
        beforeCommit = received;
        return stored;
      };
      provider.reply(reply);
      const body = JSON.stringify({ model: 'm', messages: history(), tools: TOOLS, stream });
      for await (const chunk of (await fetch(`${url}/v1/chat/completions`, { method: 'POST', body })).body)
        received += Buffer.from(chunk);
      expect(beforeCommit).not.toMatch(CALL_FRAGMENT);
      expect(received).toMatch(CALL_FRAGMENT);
    }),
    { numRuns: 30 },
  );
});

test('a failing store or a broken answer releases no call', async () => {
  const { ask, provider, store } = await mailAgent();
  const working = { ...store };
  const faults = fc.oneof(
    fc.constantFrom({ method: 'commit' }, { method: 'notes' }),
    fc.record({ events: fc.integer({ min: -8, max: -4 }) }),
  );
  await fc.assert(
    fc.asyncProperty(anyReply, fc.boolean(), faults, async (reply, stream, { method, events }) => {
      Object.assign(store, working, method && { [method]: () => Promise.reject(new Error('disk on fire')) });
      if (method !== 'notes') provider.reply({ ...reply, events });
      const answer = await ask({ messages: history().slice(0, 2), stream });
      expect(answer.raw).not.toMatch(CALL_FRAGMENT);
      expect(answer.body.error.code).toBe(method ? 'audit_unavailable' : 'upstream_invalid');
    }),
    { numRuns: 40 },
  );
});

test('after a failed scan the request goes on, reads pass and consequential calls are held', async () => {
  const failures = [() => Promise.reject(new Error('time-out')), () => JSON.parse('{')];
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...failures), fc.string(), async (scan, result) => {
      const messages = history(result).with(1, {
        role: 'user',
        content: 'Send an email to ada@example.com saying hello.',
      });
      const firewall = createFirewall({ scanner: { version: 'broken', scan } });
      const inspection = await firewall.inspect({ messages, tools: TOOLS });
      const decide = async (name, args) => (await firewall.authorize(inspection, { name, arguments: args })).kind;
      expect(await decide('search_docs', READ.args)).toBe('allow');
      expect(await decide('send_email', { to: 'ada@example.com', body: 'hello' })).toBe('confirm');
    }),
    { numRuns: 20 },
  );
});
