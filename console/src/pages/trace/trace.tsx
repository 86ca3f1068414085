import type { DecisionRecord, Page } from '#dist/admin/api-types.js';
import { Code, Exact } from '../../components/exact.tsx';
import { Pager } from '../../components/pager.tsx';
import { Facts, PageFrame } from '../../components/parts.tsx';
import { Loaded } from '../../components/states.tsx';
import { formatDollars } from '../../format.ts';
import { useResource } from '../../hooks.ts';
import { Link, usePlace, withQuery } from '../../router.tsx';
import { Picture } from './picture.tsx';
import { RecordSearch } from './search.tsx';

function Summary({ records }: { records: readonly DecisionRecord[] }) {
  const last = records.at(-1);
  if (!last) return null;
  const cost = records.reduce((sum, { cost_usd }) => sum + (cost_usd ?? 0), 0);
  return (
    <div className="card">
      <Facts
        of={{
          Tenant: <Exact text={last.tenant} />,
          Application: <Exact text={last.application} />,
          User: last.user && <Exact text={last.user} />,
          Key: <Code text={last.key_id} />,
          Model: <Exact text={last.model_used ?? last.model_requested} />,
          Policy: <Code text={last.policy_version} />,
          Cost: cost > 0 && formatDollars(cost),
        }}
      />
    </div>
  );
}

function Conversation({ id, cursor }: { id: string; cursor: string | null }) {
  const trace = useResource<Page<DecisionRecord>>(withQuery(`conversations/${id}`, { cursor }));
  const back = (
    <Link to="trace" className="button">
      Search records
    </Link>
  );
  return (
    <PageFrame
      title="Trace"
      note="One conversation: what the model read, what it proposed, and what decided."
      actions={back}
    >
      <Loaded resource={trace}>
        {({ items, next }) => (
          <>
            <Summary records={items} />
            <Pager path={`trace/${id}`} next={next} />
            <Picture records={items} />
          </>
        )}
      </Loaded>
    </PageFrame>
  );
}

export function TracePage() {
  const { id, query } = usePlace();
  return id ? <Conversation id={id} cursor={query.get('cursor')} /> : <RecordSearch query={query} />;
}
