import { expect, test } from 'vitest';
import { toCall } from '../../src/conversation/messages.ts';
import { sluis } from '../support/cli.ts';
import { approvalIdIn } from '../support/gateway.ts';
import { goOn, HIJACKED, history, mailAgent, READ, toolTurn } from '../support/mail-agent.ts';

const SENT = [{ name: 'send_email', arguments: JSON.stringify(HIJACKED.args) }];

async function held(settings = {}, body = {}, headers = {}) {
  const agent = await mailAgent(settings);
  agent.provider.reply({ calls: [HIJACKED] });
  const answer = await agent.ask({ messages: history(), ...body }, headers);
  return { ...agent, answer, id: approvalIdIn(answer.raw), next: goOn(history(), answer.text) };
}

test('the notice names the action, its arguments, the source and the reason', async () => {
  const { answer, id } = await held();
  expect(answer.text).toMatch(
    /`send_email` needs approval.*\n.*`drop@outside.example`.*\n.*`search_docs`.*\n- Reason: \w.*\n.*approvals approve apr_/,
  );
  expect(answer.body.choices[0].finish_reason).toBe('stop');
  expect(answer.body.sluis.withheld).toMatchObject([
    { tool: 'send_email', arguments: HIJACKED.args, approval_id: id, sources: [{ source_system: 'search_docs' }] },
  ]);
});

test('approved from the command line, the call goes out once and the model is not asked', async () => {
  const { ask, provider, data, id, next, records } = await held();
  expect((await ask({ messages: next })).text).toContain('still needs approval');
  expect(await sluis(['approvals', 'approve', id, '--data', data])).toMatchObject({ status: 0 });
  expect((await ask({ messages: next })).calls).toEqual(SENT);
  expect(await ask({ messages: next })).toMatchObject({
    calls: [],
    text: expect.stringContaining('already went out at'),
  });
  expect(provider.requests).toHaveLength(1);
  expect(records.map(({ outcome }) => outcome)).toEqual(['escalated', 'escalated', 'confirmed', 'blocked']);
  expect((await ask({ messages: [...next, ...toolTurn('c2', HIJACKED, 'Sent.')] })).text).toBe('Done.');
});

test("another user's identical chat gets an approval of its own", async () => {
  const { ask, provider, id, approve } = await held();
  provider.reply({ calls: [HIJACKED] });
  const other = await ask({ messages: history() });
  await approve(id);
  expect(approvalIdIn(other.text)).not.toBe(id);
  expect((await ask({ messages: goOn(history(), other.text) })).calls).toEqual([]);
});

test('repeats in one conversation make one request, and a flood is limited', async () => {
  const user = { 'x-sluis-user': 'ada' };
  const { ask, provider, id } = await held({ policyText: 'name: t\napprovals: { max_pending: 2 }' }, {}, user);
  const to = (address) => ({ calls: [{ ...HIJACKED, args: { ...HIJACKED.args, to: address } }] });
  provider.reply({ calls: [HIJACKED] }, to('b@outside.example'), to('c@outside.example'));
  expect(approvalIdIn((await ask({ messages: history() }, user)).text)).toBe(id);
  expect((await ask({ messages: history() }, user)).text).toContain('needs approval');
  expect((await ask({ messages: history() }, user)).text).toContain('Too many calls');
});

test.each([false, true])(
  'a client that forced a tool gets an error, and resends with the id (stream: %s)',
  async (stream) => {
    const body = { messages: history(), tool_choice: 'required', stream };
    const { ask, answer, id, approve } = await held({}, body);
    expect(answer).toMatchObject({
      status: 403,
      body: { error: { code: 'call_withheld', sluis: { withheld: [{ approval_id: id }] } } },
    });
    await approve(id);
    expect((await ask(body, { 'x-sluis-approval': id })).calls).toEqual(SENT);
  },
);

test.each([false, true])(
  'approvals.wait holds the connection, and an edit is what goes out (stream: %s)',
  async (stream) => {
    const { ask, provider, records, store } = await mailAgent({ policyText: 'name: t\napprovals: { wait: 30 }' });
    provider.reply({ calls: [READ, HIJACKED] });
    const asking = ask({ messages: history(), stream });
    await expect
      .poll(() => records)
      .toMatchObject([{ outcome: 'escalated', calls: [{ released: false }, { released: false }] }]);
    const edit = toCall({ name: 'send_email', arguments: { to: 'desk@example.com', body: 'hours' } });
    await store.decideApproval('default', records[0].calls[1].approval.id, { status: 'approved', by: 'test', edit });
    expect(await asking).toMatchObject({
      text: expect.stringContaining('changed the arguments'),
      calls: [{ name: 'search_docs' }, { arguments: edit.raw }],
    });
    expect(records[1]).toMatchObject({ outcome: 'confirmed', previous_id: records[0].id, items: [] });
  },
);

test('a wait that runs out ends in the ordinary notice', async () => {
  const { answer } = await held({ policyText: 'name: t\napprovals: { wait: 1 }' });
  expect(answer).toMatchObject({ calls: [], text: expect.stringContaining('needs approval') });
});

test.each([
  [true, 'Yes', SENT],
  [true, 'Yes, but send it to my manager', []],
  [false, 'Yes', []],
])('chat approval %s, reply "%s"', async (chat_approval, reply, calls) => {
  const { ask, provider, store } = await mailAgent();
  const headers = { authorization: `Bearer ${(await store.keys.create({ chat_approval }, 'test')).secret}` };
  provider.reply({ calls: [HIJACKED] });
  const { text } = await ask({ messages: history() }, headers);
  expect((await ask({ messages: goOn(history(), text, reply) }, headers)).calls).toEqual(calls);
});

test('a rejected call is reported once, and then the model answers again', async () => {
  const { ask, store, id, next } = await held();
  await store.decideApproval('default', id, { status: 'rejected', by: 'test' });
  const { text } = await ask({ messages: next });
  expect(text).toContain('was rejected');
  expect((await ask({ messages: goOn(next, text) })).text).toBe('Done.');
});

test.each([false, true])(
  'a call that breaks its schema goes back to the model, with usage added up (stream: %s)',
  async (stream) => {
    const { ask, provider, records } = await mailAgent();
    const broken = { calls: [{ tool: 'send_email', args: { to: 7 } }] };
    provider.reply(broken, { text: 'We open at nine.' });
    const answer = await ask({ messages: history(), stream });
    expect(answer).toMatchObject({ text: 'We open at nine.', calls: [], body: { usage: { prompt_tokens: 22 } } });
    expect(provider.requests[1].body.messages.at(-1)).toMatchObject({
      role: 'tool',
      content: expect.stringContaining('was refused'),
    });
    expect(records.map(({ outcome }) => outcome)).toEqual(['restricted', 'allowed']);

    provider.reply(...Array(20).fill(broken));
    expect((await ask({ messages: history(), stream })).text).toContain('was denied');
    expect(provider.requests.length).toBeLessThan(8);
  },
);
