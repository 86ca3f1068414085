import { expect, test } from 'vitest';
import { reviewApproval } from '../../src/store/review.ts';
import { heldCall } from './held-call.ts';
import { APPROVE } from './places.ts';

const ANN = { name: 'ann', roles: ['approver'], tenants: ['default'] };
const edit = (text) => ({ choice: 'edit', arguments: text });

test.each([
  ['a viewer', { roles: ['viewer'] }, { choice: 'approve' }, 'FORBIDDEN'],
  ['an application', { roles: ['application'] }, { choice: 'reject' }, 'FORBIDDEN'],
  ["another tenant's admin", { roles: ['admin'], tenants: ['other'] }, { choice: 'approve' }, 'NOT_FOUND'],
  ['an edit that is not JSON', {}, edit('{"to":'), 'USAGE'],
  ['an edit with a repeated key', {}, edit('{"to":"a@example.com","to":"b@barred.example"}'), 'USAGE'],
  ['an edit that breaks the schema', {}, edit('{"to":1}'), 'CALL_WITHHELD'],
  ['an edit that a rule denies', {}, edit('{"to":"b@barred.example"}'), 'CALL_WITHHELD'],
  ['an escalation to no role', {}, { choice: 'escalate', to: ' ' }, 'USAGE'],
])('%s changes nothing', async (_, reviewer, review, code) => {
  const { store, id } = await heldCall();
  const before = await store.approvals.get(id);
  await expect(reviewApproval(store.approvals, id, { ...ANN, ...reviewer }, review)).rejects.toMatchObject({ code });
  expect(await store.approvals.get(id)).toEqual(before);
});

test('an edit is what the application receives, and the chain names the reviewer without the content', async () => {
  const { store, id, resume } = await heldCall();
  const text = '{"to":"team@example.com","body":"EDITED-CONTENT"}';
  await reviewApproval(store.approvals, id, ANN, { ...edit(text), comment: 'Ask bob@example.com.' });
  await expect(reviewApproval(store.approvals, id, ANN, { choice: 'reject' })).rejects.toMatchObject({
    code: 'CONFLICT',
  });
  expect((await resume()).tool_calls).toMatchObject([{ function: { arguments: text } }]);
  const [released, action] = (await store.records.search()).items;
  expect(action).toMatchObject({
    action: 'approval.edit',
    actor: 'ann',
    details: { edit_hash: released.calls[0].payload_hash },
  });
  expect(JSON.stringify(action)).not.toMatch(/EDITED-CONTENT|bob@/);
});

test('an escalated call is approved by that role only, and not in the chat', async () => {
  const { store, id } = await heldCall();
  await reviewApproval(store.approvals, id, ANN, { choice: 'escalate', to: 'security' });
  for (const review of [{ choice: 'approve' }, { choice: 'escalate', to: 'approver' }]) {
    await expect(reviewApproval(store.approvals, id, ANN, review)).rejects.toMatchObject({ code: 'FORBIDDEN' });
  }
  expect(await store.decideApproval('default', id, APPROVE)).toBe(false);
  const decided = await reviewApproval(
    store.approvals,
    id,
    { name: 'sam', roles: ['security'] },
    { choice: 'approve' },
  );
  expect(decided).toMatchObject({ status: 'approved', decided_by: 'sam' });
});
