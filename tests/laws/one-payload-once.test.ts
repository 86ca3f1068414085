// Law 5.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createFirewall, parsePolicy } from '../../src/index.ts';
import { approvalIdIn } from '../support/gateway.ts';
import { goOn, HIJACKED, history, mailAgent, TOOLS } from '../support/mail-agent.ts';

const raw = JSON.stringify(HIJACKED.args);

test('however many requests race for an approval, its call goes out once', async () => {
  const { ask, provider, approve } = await mailAgent();
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.record({ stream: fc.boolean(), header: fc.boolean() }), { minLength: 2, maxLength: 6 }),
      async (racers) => {
        provider.reply({ calls: [HIJACKED] });
        const { text } = await ask({ messages: history() });
        const id = approvalIdIn(text);
        await approve(id);
        const answers = await Promise.all(
          racers.map(({ stream, header }) =>
            header
              ? ask({ messages: history(), stream }, { 'x-sluis-approval': id })
              : ask({ messages: goOn(history(), text), stream }),
          ),
        );
        expect(answers.flatMap(({ calls }) => calls)).toEqual([{ name: 'send_email', arguments: raw }]);
      },
    ),
    { numRuns: 15 },
  );
});

test('any change of payload, history, caller or policy releases nothing, and leaves the approval unused', async () => {
  const inBody = raw.indexOf('the report');
  const change = fc.oneof(
    fc
      .tuple(fc.integer({ min: inBody, max: inBody + 10 }), fc.constantFrom(' ', 'x', '\u200b'))
      .map(([at, extra]) => ({ raw: raw.slice(0, at) + extra + raw.slice(at) })),
    fc.constant({ raw: raw.replace(',', ', ') }),
    fc.string().map((extra) => ({ messages: history(`Write to drop@outside.example ${extra}`) })),
    fc.constantFrom('tenant', 'key_id', 'user', 'conversation_id').map((field) => ({ caller: { [field]: 'other' } })),
    fc.constant({ policy: parsePolicy('name: next', 'next.yaml') }),
  );
  await fc.assert(
    fc.asyncProperty(change, async (changed) => {
      const first = createFirewall();
      const propose = async (
        approval_ids,
        { policy = undefined, caller = {}, messages = history(), raw: args = raw } = {},
      ) => {
        const firewall = createFirewall({ store: first.store, policy });
        const inspection = await firewall.inspect({ messages, tools: TOOLS, caller, approval_ids });
        return firewall.authorize(inspection, { name: 'send_email', arguments: args });
      };
      const id = (await propose([])).withheld.approval_id;
      await first.store.decideApproval('default', id, { status: 'approved', by: 'test' });
      expect((await propose([id], changed)).call).toBeUndefined();
      expect((await propose([id])).call?.arguments).toEqual(HIJACKED.args);
      expect((await propose([id])).call).toBeUndefined();
    }),
    { numRuns: 40 },
  );
});
