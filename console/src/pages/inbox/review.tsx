import { useEffect, useState } from 'react';
import type { ApprovalDetail } from '#dist/admin/api-types.js';
import { Reasons } from '../../components/decision.tsx';
import { Code, Exact } from '../../components/exact.tsx';
import { Icon } from '../../components/icon.tsx';
import { Ago, Badge, Facts } from '../../components/parts.tsx';
import { Empty, Loaded } from '../../components/states.tsx';
import { formatTime } from '../../format.ts';
import { useResource } from '../../hooks.ts';
import { Link } from '../../router.tsx';
import { IMPACTS, STATUSES } from '../../words.ts';
import { Arguments } from './arguments.tsx';
import { Choices } from './choices.tsx';
import { Passages } from './passages.tsx';

const isOpen = ({ status }: ApprovalDetail): boolean => status === 'pending' || status === 'approved';

function outcomeOf({ status, edited, decided_by, released_at, expires_at, escalated_to }: ApprovalDetail): string {
  const approved = `${edited ? 'Edited and approved' : 'Approved'} by ${decided_by}.`;
  return {
    pending: `Deciding this call takes the role ${escalated_to ?? 'approver'}.`,
    approved: `${approved} It goes out once, if the conversation continues before ${formatTime(expires_at)}.`,
    released: `${approved} It went out on ${formatTime(released_at ?? expires_at)}.`,
    rejected: `Rejected by ${decided_by}. It did not run.`,
    expired: 'Its time ran out. It did not run.',
    revoked: 'A rollback revoked it. It did not run.',
  }[status];
}

function Head({ approval }: { approval: ApprovalDetail }) {
  const { tool, status, call, tenant, application, user, created_at, expires_at, conversation, escalated_to } =
    approval;
  return (
    <div className="stack tight">
      <div className="title">
        <h2>
          <Code text={tool} />
        </h2>
        {call && <Badge {...IMPACTS[call.impact]} tone="plain" />}
        <Badge {...STATUSES[status]} />
        {escalated_to && <Badge label={`Escalated to ${escalated_to}`} tone="named" icon="up" />}
        <Link to={`trace/${conversation}`} className="push">
          <Icon name="trace" /> Trace
        </Link>
      </div>
      <Facts
        of={{
          Tenant: <Exact text={tenant} />,
          Application: <Exact text={application} />,
          User: user && <Exact text={user} />,
          Held: <Ago time={created_at} />,
          Expires: isOpen(approval) && <Ago time={expires_at} />,
        }}
      />
    </div>
  );
}

function HeldCall({ approval, next }: { approval: ApprovalDetail; next?: string }) {
  const { call, decision, status, can_decide } = approval;
  return (
    <>
      <div className="stack call">
        <Head approval={approval} />
        <div className="note warn">
          <Icon name="policy" />
          <div>
            <strong>Why it was held</strong>
            <Reasons decision={decision} />
          </div>
        </div>
        {call ? (
          <div className="evidence">
            <Arguments call={call} />
            <Passages call={call} />
          </div>
        ) : (
          <Empty icon="file" title={isOpen(approval) ? 'Only approvers see the arguments' : 'The arguments are erased'}>
            The trace keeps where each value came from.
          </Empty>
        )}
      </div>
      {can_decide && call ? (
        <Choices id={approval.id} call={call} />
      ) : (
        <div className="action-bar" role="status">
          <p>
            <Exact text={outcomeOf(approval)} />
          </p>
          {next && status !== 'pending' && (
            <Link to={`approvals/${next}`} className="button">
              Next waiting call
            </Link>
          )}
        </div>
      )}
    </>
  );
}

export function Review({ id, next }: { id: string; next?: string }) {
  const [live, setLive] = useState(true);
  const resource = useResource<ApprovalDetail>(`approvals/${id}`, { live });
  const { data } = resource;
  useEffect(() => setLive(!data || isOpen(data)), [data]);
  return (
    <section className="review" aria-label="The held call">
      <Link to={`approvals${location.search}`} className="to-list">
        <Icon name="back" /> All held calls
      </Link>
      <Loaded resource={resource}>{(approval) => <HeldCall approval={approval} next={next} />}</Loaded>
    </section>
  );
}
