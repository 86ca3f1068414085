import { z } from 'zod';
import type { StoredApproval } from '../../store/approval-row.ts';
import { findApproval, type Review, reviewApproval } from '../../store/review.ts';
import { describeHeld, heldCall } from '../held-call.ts';
import { covers, narrowed, type Principal, reviewerFor, scopeFor } from '../principal.ts';
import { type Admin, nothing, type Route, route } from '../route.ts';
import { decision, pageOf, paging, tenantFilter, time } from '../schemas.ts';

const status = z.enum(['pending', 'approved', 'rejected', 'released', 'expired', 'revoked']);

export const approval = z.object({
  id: z.string(),
  status,
  tenant: z.string(),
  application: z.string(),
  key_id: z.string(),
  user: z.string().nullable(),
  conversation: z.string(),
  record_id: z.string(),
  tool: z.string(),
  decision,
  created_at: time,
  expires_at: time,
  escalated_to: z.string().optional(),
  decided_by: z.string().optional(),
  decided_at: time.optional(),
  released_at: time.optional(),
  edited: z.boolean().optional(),
});

export const approvalDetail = approval.extend({
  can_decide: z.boolean(),
  call: heldCall.optional().describe('For approvers, until the call is settled and its payload erased.'),
});

const comment = { comment: z.string().max(2000).optional().describe('A note for the record.') };
const plain = z.strictObject(comment);
const edit = z.strictObject({
  arguments: z
    .string('expected the JSON as a string, so that its bytes are kept')
    .min(1)
    .describe('All arguments as JSON text, or the free text of a custom tool.'),
  ...comment,
});
const escalation = z.strictObject({ to: z.string().trim().describe('The role that must decide.'), ...comment });

function detailFor(principal: Principal, held: StoredApproval): z.input<typeof approvalDetail> {
  const { tenant, status, payload, escalated_to = 'approver' } = held;
  const { roles } = reviewerFor(principal, tenant);
  // A payload may hold whatever the model wanted to send, secrets included.
  const maySee = covers(scopeFor(principal, 'approver'), tenant);
  return {
    ...held,
    can_decide: status === 'pending' && (roles.includes(escalated_to) || roles.includes('admin')),
    call: maySee && payload ? describeHeld(payload) : undefined,
  };
}

export function approvalRoutes({ store: { approvals } }: Admin): Route[] {
  const deciding = <Input extends z.ZodObject>(
    choice: Review['choice'],
    summary: string,
    input: Input,
    reviewOf: (given: z.output<Input>) => Review,
  ) =>
    route(
      {
        name: `${choice}Call`,
        method: 'POST',
        path: `/approvals/:id/${choice}`,
        summary,
        role: 'approver',
        input,
        output: approvalDetail,
      },
      async (given, { id, principal, scope }) => {
        const { tenant } = await findApproval(approvals, id, scope);
        return detailFor(
          principal,
          await reviewApproval(approvals, id, reviewerFor(principal, tenant), reviewOf(given)),
        );
      },
    );

  return [
    route(
      {
        name: 'listApprovals',
        method: 'GET',
        path: '/approvals',
        summary: 'Held calls, newest first',
        role: 'viewer',
        input: z.strictObject({ status: status.optional(), tenant: tenantFilter, ...paging }),
        output: pageOf(approval),
      },
      ({ tenant, ...filter }, { scope }) => approvals.list({ ...filter, ...narrowed(scope, tenant) }),
    ),
    route(
      {
        name: 'getApproval',
        method: 'GET',
        path: '/approvals/:id',
        summary: 'A held call with its arguments, their origins and the passages',
        role: 'viewer',
        input: nothing,
        output: approvalDetail,
      },
      async (_input, { id, principal, scope }) => detailFor(principal, await findApproval(approvals, id, scope)),
    ),
    deciding('approve', 'Let the call go out, once', plain, (given) => ({ ...given, choice: 'approve' })),
    deciding('edit', 'Approve other arguments, unless the policy denies them', edit, (given) => ({
      ...given,
      choice: 'edit',
    })),
    deciding('reject', 'Refuse the call and erase its payload', plain, (given) => ({ ...given, choice: 'reject' })),
    deciding('escalate', 'Leave the decision to another role', escalation, (given) => ({
      ...given,
      choice: 'escalate',
    })),
  ];
}
