import { useState } from 'react';
import type { Key, Page } from '#dist/admin/api-types.js';
import { change } from '../../api.ts';
import { ConfirmButton } from '../../components/confirm.tsx';
import { Dialog } from '../../components/controls.tsx';
import { Code, Exact } from '../../components/exact.tsx';
import { Icon } from '../../components/icon.tsx';
import { Badge, PageFrame } from '../../components/parts.tsx';
import { Empty, Loaded } from '../../components/states.tsx';
import { type Column, Table } from '../../components/table.tsx';
import { capitalized, formatDate, formatDollars, formatTenants, plural } from '../../format.ts';
import { useResource } from '../../hooks.ts';
import { NewKeyForm } from './new-key.tsx';

const limitsOf = ({ environment, policy, tools, rate_limit, chat_approval }: Key): string =>
  [
    environment !== 'default' && environment,
    policy && `policy ${policy}`,
    tools && plural(tools.length, 'tool pattern'),
    rate_limit && `${rate_limit} a minute`,
    chat_approval && 'chat approval',
  ]
    .filter(Boolean)
    .join(' · ');

const COLUMNS: Column<Key>[] = [
  {
    title: 'Key',
    cell: ({ id, name = 'Unnamed' }) => (
      <>
        <Exact text={name} />
        <small>
          <Code text={id} />
        </small>
      </>
    ),
  },
  {
    title: 'For',
    cell: (key) =>
      key.role === 'application' ? (
        <>
          <Exact text={key.application} />
          <small>{limitsOf(key)}</small>
        </>
      ) : (
        <Badge label={capitalized(key.role)} tone="info" icon="person" />
      ),
  },
  { title: 'Tenants', cell: ({ tenants }) => <Exact text={formatTenants(tenants)} /> },
  {
    title: 'Spent',
    numeric: true,
    cell: ({ role, spent_usd, budget }) =>
      role === 'application' && (
        <>
          {formatDollars(spent_usd)}
          {budget && (
            <small>
              of {formatDollars(budget.usd)}/{budget.per}
            </small>
          )}
        </>
      ),
  },
  { title: 'Expires', cell: ({ expires_at }) => (expires_at ? formatDate(expires_at) : 'Never') },
];

function Status({ found: { id, status, name } }: { found: Key }) {
  if (status !== 'active') return <Badge label={capitalized(status)} tone="plain" icon="cross" />;
  return (
    <div className="spread">
      <Badge label="Active" tone="good" icon="check" />
      <ConfirmButton
        label="Revoke"
        deed="Revoke the key"
        className="link"
        onConfirm={() => change('POST', `keys/${id}/revoke`)}
      >
        <p>
          Whatever uses <Code text={name ?? id} /> is refused from its next request on. This cannot be undone.
        </p>
      </ConfirmButton>
    </div>
  );
}

export function Keys() {
  const keys = useResource<Page<Key>>('keys');
  const [isCreating, setCreating] = useState(false);
  const create = (
    <button type="button" className="primary" onClick={() => setCreating(true)}>
      <Icon name="plus" /> New key
    </button>
  );
  const columns = [...COLUMNS, { title: 'Status', cell: (key: Key) => <Status found={key} /> }];
  return (
    <PageFrame
      title="Keys"
      note="An application's key calls models and never approves. The other roles use this console and its API."
      actions={create}
    >
      <Loaded resource={keys}>
        {({ items }) => (
          <div className="card">
            {items.length > 0 ? (
              <Table columns={columns} rows={items.toReversed()} keyOf={({ id }) => id} />
            ) : (
              <Empty icon="key" title="No keys yet">
                A key gives an application its own tenant, policy, tools and budget.
              </Empty>
            )}
          </div>
        )}
      </Loaded>
      {isCreating && (
        <Dialog title="New key" onClose={() => setCreating(false)}>
          <NewKeyForm />
        </Dialog>
      )}
    </PageFrame>
  );
}
