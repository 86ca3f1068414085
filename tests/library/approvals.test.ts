import { expect, test } from 'vitest';
import { createFirewall } from '../../src/index.ts';
import { goOn, HIJACKED, history, TOOLS } from '../support/mail-agent.ts';

test('resume() gives a reviewed call once, and review() decides only what is pending', async () => {
  const firewall = createFirewall();
  const inspect = (messages) => firewall.inspect({ messages, tools: TOOLS });
  const call = { name: HIJACKED.tool, arguments: HIJACKED.args };
  expect(await firewall.resume(await inspect(history()))).toBeUndefined();
  const { notice, withheld } = await firewall.authorize(await inspect(history()), call);
  const resume = async () => firewall.resume(await inspect(goOn(history(), notice)));
  const review = (fields) => firewall.review(withheld.approval_id, { status: 'approved', by: 'ann', ...fields });

  await expect(review({ tenant: 'other' })).rejects.toMatchObject({ code: 'CONFLICT' });
  await expect(review({ status: 'yes' })).rejects.toMatchObject({ code: 'USAGE' });
  expect((await resume()).notice).toContain('still needs approval');
  await review({});
  expect(await resume()).toMatchObject({ kind: 'allow', call });
  expect((await resume()).call).toBeUndefined();
  await expect(review({})).rejects.toMatchObject({ code: 'CONFLICT' });
});
