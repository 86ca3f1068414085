import type { AuditRecord, DecisionRecord, Page } from '#dist/admin/api-types.js';
import { request } from '../../api.ts';
import { Form, type FormValues, Input, Select } from '../../components/controls.tsx';
import { Code, Exact } from '../../components/exact.tsx';
import { Pager } from '../../components/pager.tsx';
import { Badge, PageFrame, Risk } from '../../components/parts.tsx';
import { Raw } from '../../components/raw.tsx';
import { Empty, Loaded, Problem } from '../../components/states.tsx';
import { type Column, Table } from '../../components/table.tsx';
import { formatTenants, formatTime, plural } from '../../format.ts';
import { useAction, useResource } from '../../hooks.ts';
import { Link, navigate, withQuery } from '../../router.tsx';
import { OUTCOMES } from '../../words.ts';

const OUTCOME_CHOICES = {
  decision: 'Any decision',
  ...Object.fromEntries(Object.entries(OUTCOMES).map(([outcome, { label }]) => [outcome, label])),
  action: 'Administrative',
};

function Happening({ record: { calls, error, answer_findings } }: { record: DecisionRecord }) {
  if (calls.length > 0) return <Code text={[...new Set(calls.map(({ tool }) => tool))].join(', ')} />;
  if (error) return <Code text={error} />;
  return <>An answer{answer_findings.length > 0 && `, with ${plural(answer_findings.length, 'finding')}`}</>;
}

const COLUMNS: Column<AuditRecord>[] = [
  { title: 'Time', cell: ({ at }) => <time dateTime={at}>{formatTime(at)}</time> },
  {
    title: 'Outcome',
    cell: (record) =>
      record.type === 'action' ? (
        <Badge label="Administrative" tone="plain" icon="key" />
      ) : (
        <Badge {...OUTCOMES[record.outcome]} />
      ),
  },
  {
    title: 'What',
    cell: (record) =>
      record.type === 'action' ? (
        <>
          <Code text={`${record.action} ${record.subject}`} />
          <Raw title="Details" text={JSON.stringify(record.details, null, 2)} />
        </>
      ) : (
        <Link to={`trace/${record.conversation}`}>
          <Happening record={record} />
        </Link>
      ),
  },
  { title: 'Tenant', cell: ({ tenant }) => <Exact text={formatTenants([tenant])} /> },
  { title: 'By', cell: (record) => <Exact text={record.type === 'action' ? record.actor : record.application} /> },
  { title: 'Risk', numeric: true, cell: (record) => record.type === 'decision' && <Risk score={record.risk_score} /> },
];

/** A record's id or an approval's leads straight to its conversation. */
async function search({ id, ...filter }: FormValues): Promise<void> {
  const list = id?.startsWith('apr_') ? 'approvals' : 'records';
  if (!id || id.startsWith('key_') || id.startsWith('own_'))
    return navigate(withQuery('trace', { ...filter, key_id: id }));
  if (!/^(?:apr|rec)_/.test(id)) return navigate(withQuery('trace', { ...filter, conversation: id }));
  const { conversation } = await request<{ conversation?: string }>('GET', `${list}/${encodeURIComponent(id)}`);
  if (!conversation) throw new Error('This record is of an administrative action, which has no conversation.');
  navigate(`trace/${conversation}`);
}

export function RecordSearch({ query }: { query: URLSearchParams }) {
  const { day, ...filter } = Object.fromEntries(query);
  const start = day ? new Date(`${day}T00:00`) : undefined;
  const until = start && new Date(start.getFullYear(), start.getMonth(), start.getDate() + 1);
  const records = useResource<Page<AuditRecord>>(
    withQuery('records', { outcome: 'decision', ...filter, since: start?.toJSON(), until: until?.toJSON() }),
  );
  const { problem, run } = useAction();
  return (
    <PageFrame title="Trace" note="Find a record, and open it to see its conversation from sources to decisions.">
      <Form key={String(query)} className="filters" onValues={(values) => run(() => search(values))}>
        <Select label="Outcome" name="outcome" choices={OUTCOME_CHOICES} defaultValue={filter.outcome} />
        <Input label="Tool" name="tool" defaultValue={filter.tool} />
        <Input label="Tenant" name="tenant" defaultValue={filter.tenant} />
        <Input label="Application" name="application" defaultValue={filter.application} />
        <Input
          label="Id"
          name="id"
          placeholder="rec_, apr_, key_"
          defaultValue={filter.key_id ?? filter.conversation}
        />
        <Input label="Day" name="day" type="date" defaultValue={day} />
        <button type="submit">Search</button>
      </Form>
      <Problem message={problem} />
      <Loaded resource={records}>
        {({ items, next }) => (
          <div className="card">
            {items.length > 0 ? (
              <Table columns={COLUMNS} rows={items} keyOf={({ id }) => id} />
            ) : (
              <Empty icon="trace" title="No record matches">
                Every request through the gateway leaves one.
              </Empty>
            )}
            <Pager path="trace" next={next} />
          </div>
        )}
      </Loaded>
    </PageFrame>
  );
}
