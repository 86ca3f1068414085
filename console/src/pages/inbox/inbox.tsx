import { useEffect } from 'react';
import type { Approval, Page } from '#dist/admin/api-types.js';
import { Segments } from '../../components/controls.tsx';
import { Code, Exact } from '../../components/exact.tsx';
import { Pager } from '../../components/pager.tsx';
import { Ago, Badge } from '../../components/parts.tsx';
import { Empty, Loaded } from '../../components/states.tsx';
import { useResource } from '../../hooks.ts';
import { Link, navigate, usePlace, withQuery } from '../../router.tsx';
import { STATUSES } from '../../words.ts';
import { Review } from './review.tsx';

/** As in inbox.css: from this width on, the list and a call stand side by side. */
const SIDE_BY_SIDE = '(min-width: 1000px)';

function Entry({ approval, isOpen }: { approval: Approval; isOpen: boolean }) {
  const { id, tool, status, tenant, application, created_at, decision, escalated_to } = approval;
  return (
    <Link to={`approvals/${id}${location.search}`} aria-current={isOpen || undefined}>
      <span className="spread">
        <Code text={tool} />
        <Ago time={created_at} />
      </span>
      <span className="why">{decision.reasons[0]?.message}</span>
      <span className="spread muted">
        <Exact text={`${tenant} · ${application}`} />
        {status !== 'pending' && <Badge {...STATUSES[status]} />}
        {status === 'pending' && escalated_to && <Badge label={escalated_to} tone="named" icon="up" />}
      </span>
    </Link>
  );
}

export function Inbox() {
  const { id, query } = usePlace();
  const show = query.get('show') === 'all' ? 'all' : 'pending';
  const filter = { status: show === 'all' ? undefined : show, cursor: query.get('cursor') };
  const list = useResource<Page<Approval>>(withQuery('approvals', filter), { live: true });
  const first = list.data?.items[0]?.id;
  // The open call is in the address, so one that arrives later never takes its place under the pointer.
  useEffect(() => {
    if (!id && first && matchMedia(SIDE_BY_SIDE).matches)
      navigate(`approvals/${first}${location.search}`, { replace: true });
  }, [id, first]);

  const next = list.data?.items.find((other) => other.status === 'pending' && other.id !== id)?.id;
  const nothing = (
    <Empty icon="check" title={show === 'all' ? 'No call has been held' : 'Nothing is waiting'}>
      A call that needs a person appears here as soon as sluis holds it.
    </Empty>
  );
  return (
    <div className={`inbox${id ? ' with-call' : ''}`}>
      <div className="heading">
        <h1>Inbox</h1>
        <Segments
          label="Which calls to list"
          choices={{ pending: 'Waiting', all: 'All' }}
          value={show}
          onChange={(wanted) => navigate(wanted === 'all' ? 'approvals?show=all' : 'approvals')}
        />
      </div>
      <section className="queue" aria-label="Held calls">
        <Loaded resource={list}>
          {({ items, next: older }) => (
            <>
              {items.length === 0 && nothing}
              {items.map((approval) => (
                <Entry key={approval.id} approval={approval} isOpen={approval.id === id} />
              ))}
              <Pager path="approvals" next={older} />
            </>
          )}
        </Loaded>
      </section>
      {id && <Review key={id} id={id} next={next} />}
    </div>
  );
}
