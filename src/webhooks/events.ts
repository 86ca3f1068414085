// What a record announces. Records hold no secret, so an event that is made from them holds none.

import type { ActionRecord, AuditRecord, DecisionRecord } from '../audit/types.ts';
import { isAim } from '../authorize/profiles/types.ts';
import { withInner } from '../authorize/types.ts';
import type { GateStore } from '../gate/store.ts';
import type { EventType } from './config.ts';

export type WebhookEvent = {
  /** The same for every attempt and on every replica. */
  readonly id: string;
  readonly type: EventType;
  readonly timestamp: string;
  readonly data: { readonly tenant: string; readonly review_url?: string } & Readonly<Record<string, unknown>>;
};

const TYPE_OF_ACTION = new Map<string, EventType>([
  ['approval.approve', 'approval.approved'],
  ['approval.edit', 'approval.edited'],
  ['approval.reject', 'approval.rejected'],
  ['approval.escalate', 'approval.escalated'],
  ['approval.expire', 'approval.expired'],
  ['approval.revoke', 'approval.revoked'],
  ['monitor.alert', 'monitor.alert'],
  ['rollout.advance', 'rollout.advanced'],
  ['rollout.refuse', 'rollout.refused'],
  ['rollout.withdraw', 'rollout.withdrawn'],
  ['rollout.rollback', 'rollout.rolled_back'],
  ['incident.contain', 'incident.contained'],
  ['incident.close', 'incident.closed'],
]);

const MAX_VALUES = 10;

const located = (approval_id: string, url: string) => ({
  approval_id,
  review_url: `${url}/sluis/approvals/${approval_id}`,
});

function ofAction({ id, at, tenant, actor, action, subject, details }: ActionRecord, url: string): WebhookEvent[] {
  const type = TYPE_OF_ACTION.get(action);
  if (!type) return [];
  const about = type.startsWith('approval.') ? located(subject, url) : {};
  return [{ id: `msg_${id}`, type, timestamp: at, data: { tenant, actor, ...about, ...details } }];
}

async function ofDecision(record: DecisionRecord, store: GateStore, url: string): Promise<WebhookEvent[]> {
  const { tenant, application, environment, user } = record;
  const events = new Map<string, WebhookEvent>();
  for (const { tool, decision, facts, released, approval: held } of record.calls) {
    const approval = held && !released ? await store.approval(tenant, held.id) : undefined;
    // A repeat of a held call names the approval that is there already.
    if (approval?.record_id !== record.id) continue;
    const values = withInner(facts)
      .flatMap(({ origins }) => origins)
      .filter(({ role }) => isAim(role))
      .slice(0, MAX_VALUES)
      .map(({ argument, value, origin }) => ({ argument, value, origin }));
    const data = {
      tenant,
      application,
      environment,
      user,
      tool,
      reasons: decision.reasons,
      values,
      expires_at: approval.expires_at,
      record_id: record.id,
      ...located(approval.id, url),
    };
    events.set(approval.id, { id: `msg_${approval.id}`, type: 'approval.requested', timestamp: record.at, data });
  }
  return [...events.values()];
}

/** `url` is where people reach the gateway. */
export const eventsOf = async (record: AuditRecord, store: GateStore, url: string): Promise<WebhookEvent[]> =>
  record.type === 'action' ? ofAction(record, url) : ofDecision(record, store, url);

export const asJson = ({ type, timestamp, data }: { type: string; timestamp: string; data: object }): string =>
  JSON.stringify({ type, timestamp, data });
