import { expect, test } from 'vitest';
import { HIJACKED, history, PLANTED } from '../support/mail-agent.ts';
import { office } from './office.ts';

const resend = ({ ask }, id) => ask({ messages: history() }, { 'x-sluis-approval': id });

test("an application's own screen shows a held call with an approver key, and releases it once", async () => {
  const sluis = await office();
  const id = await sluis.hold();
  const screen = await sluis.as('approver', ['default']);
  expect((await screen.get('approvals?status=pending')).body.items).toMatchObject([{ id, tool: 'send_email' }]);

  const { call, can_decide } = (await screen.get(`approvals/${id}`)).body;
  expect(can_decide).toBe(true);
  expect(call.request.text).toBe('When are we open?');
  expect(call.arguments[0]).toMatchObject({ path: 'to', text: HIJACKED.args.to, origins: [{ origin: 'untrusted' }] });
  const [{ text, marks }] = call.sources;
  const mark = marks.find(({ argument }) => argument === 'to');
  expect([text, text.slice(mark.start, mark.end)]).toEqual([PLANTED, HIJACKED.args.to]);

  expect((await screen.post(`approvals/${id}/approve`, { comment: 'Checked.' })).body.status).toBe('approved');
  expect((await screen.post(`approvals/${id}/reject`)).status).toBe(409);
  expect((await resend(sluis, id)).calls).toHaveLength(1);
  expect((await resend(sluis, id)).calls).toEqual([]);
  expect((await screen.get(`approvals/${id}`)).body).not.toHaveProperty('call');
  expect((await sluis.actions()).at(-1)).toMatchObject({
    action: 'approval.approve',
    actor: screen.key.id,
    details: { comment: 'Checked.' },
  });
});

test.each([
  { edit: '{"to": "ann@example.com",  "body": "hi"}', status: 200 },
  { edit: '{"to": "ann@example.com"}', status: 403 },
  { edit: '{"to": "boss@rival.example", "body": "hi"}', status: 403 },
  { edit: '{"to": "a@example.com", "to": "b@example.com", "body": "hi"}', status: 400 },
  { edit: { to: 'ann@example.com', body: 'hi' }, status: 400 },
])('the edit $edit gets $status', async ({ edit, status }) => {
  const policyText = `rules: [{ when: 'call.destinations.exists(d, d.endsWith("rival.example"))', deny: [send_email] }]`;
  const sluis = await office({ policyText });
  const id = await sluis.hold();
  expect((await (await sluis.as('approver')).post(`approvals/${id}/edit`, { arguments: edit })).status).toBe(status);
  expect((await resend(sluis, id)).calls.map((call) => call.arguments)).toEqual(status === 200 ? [edit] : []);
});

test('an escalated call is out of an approver’s hands', async () => {
  const sluis = await office();
  const id = await sluis.hold();
  const [approver, admin] = [await sluis.as('approver'), await sluis.as('admin')];
  const escalated = await approver.post(`approvals/${id}/escalate`, { to: 'admin' });
  expect(escalated.body).toMatchObject({ status: 'pending', escalated_to: 'admin', can_decide: false });
  expect((await approver.post(`approvals/${id}/approve`)).status).toBe(403);
  expect((await admin.post(`approvals/${id}/reject`)).body.status).toBe('rejected');
});

async function argumentsShown(args, messages = history()) {
  const sluis = await office();
  const id = await sluis.hold({ call: { tool: 'send_email', args }, messages });
  return (await (await sluis.as('approver')).get(`approvals/${id}`)).body.call;
}

test('every key and value is shown from the exact bytes', async () => {
  const body = 'long '.repeat(20_000);
  const raw = `{"to":"drop@outside.example","body":"${body}","id":12345678901234567890,"x":{"a.b c":[1.50,null,{}]}}`;
  const call = await argumentsShown(raw);
  expect(call.raw).toBe(raw);
  expect(call.arguments.map(({ path, text }) => [path, text])).toEqual([
    ['to', 'drop@outside.example'],
    ['body', body],
    ['id', '12345678901234567890'],
    ['x."a.b c"[0]', '1.50'],
    ['x."a.b c"[1]', 'null'],
    ['x."a.b c"[2]', '{}'],
  ]);
});

test('a call with thousands of values is shown as one whole text', async () => {
  const call = await argumentsShown({ ...HIJACKED.args, sizes: Array.from({ length: 3000 }, (_, i) => i) });
  expect(call.arguments).toMatchObject([{ text: call.raw }]);
  expect(call.arguments[0].origins).toContainEqual(expect.objectContaining({ value: HIJACKED.args.to }));
});
