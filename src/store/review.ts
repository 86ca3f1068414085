// A person's decision on a held call, for every door through which people decide.
import { judgeEdit } from '../authorize/judge-edit.ts';
import { freeTextCall, jsonCall } from '../conversation/call.ts';
import type { ToolCall } from '../conversation/types.ts';
import { SluisError } from '../errors.ts';
import type { HeldPayload } from '../gate/store.ts';
import type { StoredApproval } from './approval-row.ts';
import type { Approvals } from './approvals.ts';
import type { Scope } from './paging.ts';

export type Reviewer = Scope & {
  readonly name: string;
  /** `approver` or `admin` may decide. An escalated request needs the role that it was escalated to, or `admin`. */
  readonly roles: readonly string[];
};

export type Review = { readonly comment?: string } & (
  | { readonly choice: 'approve' | 'reject' }
  /** Approves other arguments: JSON text, or the free text of a custom tool. */
  | { readonly choice: 'edit'; readonly arguments: string }
  | { readonly choice: 'escalate'; readonly to: string }
);

const ROLE_NAME = /^[\p{L}\p{N}][\p{L}\p{N} _.:/@-]{0,99}$/u;

export async function findApproval(approvals: Approvals, id: string, scope: Scope = {}): Promise<StoredApproval> {
  const approval = await approvals.get(id, scope);
  if (!approval) throw new SluisError('NOT_FOUND', 'There is no held call with this id.');
  return approval;
}

function notPending({ id, status, decided_by }: StoredApproval): SluisError {
  if (status === 'pending')
    return new SluisError('CONFLICT', `Held call ${id} was escalated meanwhile. Look at it again.`);
  const decided = decided_by === undefined ? '' : `, decided by ${decided_by}`;
  return new SluisError('CONFLICT', `Held call ${id} is no longer pending: it is ${status}${decided}.`);
}

async function checkedEdit(payload: HeldPayload, text: string): Promise<ToolCall> {
  const { id, tool, shape, freeText } = payload.call;
  const edit = freeText ? freeTextCall({ id, tool, shape }, text) : jsonCall({ id, tool, shape }, text);
  if (edit.malformed) throw new SluisError('USAGE', `The edit was not stored. ${edit.malformed}`);
  const decision = await judgeEdit(payload, edit);
  if (decision.kind !== 'deny') return edit;
  const reasons = decision.reasons.map(({ message }) => message).join(' ');
  throw new SluisError(
    'CALL_WITHHELD',
    `The policy denies the edited call, so the request is still pending. ${reasons}`,
    {
      details: decision,
    },
  );
}

async function apply(approvals: Approvals, approval: StoredApproval, by: string, review: Review): Promise<boolean> {
  const { tenant, id, payload, escalated_to } = approval;
  const { comment } = review;
  if (review.choice === 'escalate') {
    if (ROLE_NAME.test(review.to)) return approvals.escalate(tenant, id, { to: review.to, by, comment });
    throw new SluisError('USAGE', 'A role is up to 100 letters, digits, spaces or _ . : / @ -, such as "security".');
  }
  if (!payload) return false;
  const edit = review.choice === 'edit' ? await checkedEdit(payload, review.arguments) : undefined;
  const status = review.choice === 'reject' ? 'rejected' : 'approved';
  return approvals.decide(tenant, id, { status, by, comment, edit }, escalated_to);
}

/**
 * Resolves to the approval as it now stands. Rejects with NOT_FOUND (also outside the reviewer's tenants), FORBIDDEN,
 * CONFLICT when it is not pending, USAGE for a malformed edit, and CALL_WITHHELD for one that the policy denies.
 */
export async function reviewApproval(
  approvals: Approvals,
  id: string,
  reviewer: Reviewer,
  review: Review,
): Promise<StoredApproval> {
  const approval = await findApproval(approvals, id, reviewer);
  const needed = approval.escalated_to ?? 'approver';
  if (!reviewer.roles.some((role) => role === needed || role === 'admin')) {
    throw new SluisError('FORBIDDEN', `Deciding held call ${id} takes the role ${needed}.`);
  }
  if (approval.status !== 'pending') throw notPending(approval);
  const applied = await apply(approvals, approval, reviewer.name, review);
  const now = await findApproval(approvals, id, reviewer);
  if (!applied) throw notPending(now);
  return now;
}
