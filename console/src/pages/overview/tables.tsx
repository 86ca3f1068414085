import { useState } from 'react';
import type { Overview } from '#dist/admin/api-types.js';
import { Segments } from '../../components/controls.tsx';
import { Code, Exact } from '../../components/exact.tsx';
import { Badge, Card, Risk } from '../../components/parts.tsx';
import { Empty, Loaded } from '../../components/states.tsx';
import { type Column, Table } from '../../components/table.tsx';
import { formatCount, formatDollars, spaced } from '../../format.ts';
import { useResource } from '../../hooks.ts';
import { Link, withQuery } from '../../router.tsx';
import { DECISIONS } from '../../words.ts';

type Row<Name extends keyof Overview> = Overview[Name][number];

const GROUPS = { tenant: 'Tenant', application: 'Application', key: 'Key' };

const usageColumns = (by: keyof typeof GROUPS): Column<Row<'usage'>>[] => [
  {
    title: GROUPS[by],
    cell: ({ tenant, application, key_id }) => (
      <>
        <Link to={withQuery('trace', { tenant, application, key_id })}>
          <Exact text={key_id ?? application ?? tenant} />
        </Link>
        {application && (
          <small>
            <Exact text={key_id ? `${tenant} · ${application}` : tenant} />
          </small>
        )}
      </>
    ),
  },
  { title: 'Requests', numeric: true, cell: ({ requests }) => formatCount(requests) },
  { title: 'Risky requests', numeric: true, cell: ({ risky_requests }) => formatCount(risky_requests) },
  { title: 'Mean risk', numeric: true, cell: ({ mean_risk }) => <Risk score={mean_risk} /> },
  { title: 'Tokens', numeric: true, cell: (row) => formatCount(row.input_tokens + row.output_tokens) },
  { title: 'Cost', numeric: true, cell: ({ cost_usd }) => formatDollars(cost_usd) },
];

export function Usage({ since }: { since: string }) {
  const [by, setBy] = useState<keyof typeof GROUPS>('application');
  const overview = useResource<Overview>(withQuery('overview', { since, by }));
  return (
    <Card
      title="Risk and cost"
      note="The twenty dearest, counted in whole UTC days."
      actions={<Segments label="Group by" choices={GROUPS} value={by} onChange={setBy} />}
    >
      <Loaded resource={overview}>
        {({ usage }) => <Table columns={usageColumns(by)} rows={usage} keyOf={JSON.stringify} />}
      </Loaded>
    </Card>
  );
}

const SOURCE_COLUMNS: Column<Row<'riskiest_sources'>>[] = [
  {
    title: 'Source',
    cell: ({ source_uri, source_system, trust_class, tenant }) => (
      <>
        <Code text={source_uri ?? source_system} />
        <small>
          <Exact text={`${tenant} · ${spaced(trust_class)}`} />
        </small>
      </>
    ),
  },
  { title: 'Flagged', numeric: true, cell: ({ flagged_items }) => formatCount(flagged_items) },
  { title: 'Highest risk', numeric: true, cell: ({ max_risk }) => <Risk score={max_risk} /> },
];

export const RiskiestSources = ({ rows }: { rows: Overview['riskiest_sources'] }) => (
  <Card title="Riskiest sources" note="Where the scanner found planted instructions.">
    {rows.length > 0 ? (
      <Table columns={SOURCE_COLUMNS} rows={rows} keyOf={JSON.stringify} />
    ) : (
      <Empty icon="check" title="Nothing was flagged" />
    )}
  </Card>
);

const STOP_COLUMNS: Column<Row<'would_have_stopped'>>[] = [
  {
    title: 'Tool',
    cell: ({ tool, tenant, reason }) => (
      <>
        <Code text={tool} />
        <small>
          <Exact text={`${tenant} · ${spaced(reason).toLowerCase()}`} />
        </small>
      </>
    ),
  },
  { title: 'Would be', cell: ({ decision }) => <Badge {...DECISIONS[decision === 'deny' ? 'deny' : 'confirm']} /> },
  { title: 'Calls', numeric: true, cell: ({ calls }) => formatCount(calls) },
];

export const WouldHaveStopped = ({ rows }: { rows: Overview['would_have_stopped'] }) => (
  <Card title="What report mode would have stopped" note="These calls went out.">
    {rows.length > 0 ? (
      <Table columns={STOP_COLUMNS} rows={rows} keyOf={JSON.stringify} />
    ) : (
      <Empty icon="check" title="No such call">
        <code>sluis serve --mode report</code> tries a policy without stopping anything.
      </Empty>
    )}
  </Card>
);
