import { useState } from 'react';
import type { CreatedKey } from '#dist/admin/api-types.js';
import { change } from '../../api.ts';
import { Form, type FormValues, Input, listIn, Select } from '../../components/controls.tsx';
import { Problem } from '../../components/states.tsx';
import { useAction } from '../../hooks.ts';
import { USER_TRUSTS } from '../../words.ts';

const ROLES = { application: 'Application', viewer: 'Viewer', approver: 'Approver', admin: 'Admin' };
const LIFETIMES = { 30: 'In 30 days', 90: 'In 90 days', 365: 'In a year', never: 'Never' };
const DAY = 86_400_000;

const settingsOf = ({ tenants, tools, models, rate_limit, budget, days, chat_approval, ...same }: FormValues) => ({
  ...same,
  tenants: listIn(tenants),
  tools: listIn(tools),
  models: listIn(models),
  rate_limit: rate_limit && Number(rate_limit),
  budget: budget && { usd: Number(budget), per: 'month' },
  chat_approval: chat_approval && true,
  expires_at: days === 'never' ? null : new Date(Date.now() + Number(days) * DAY).toISOString(),
});

function Secret({ secret }: { secret: string }) {
  const [isCopied, setCopied] = useState(false);
  return (
    <div className="stack">
      <p>Its secret is shown only now. sluis keeps a hash of it.</p>
      <p className="value raw secret">{secret}</p>
      {isSecureContext && (
        <button
          type="button"
          className="primary"
          onClick={() => navigator.clipboard.writeText(secret).then(() => setCopied(true))}
        >
          {isCopied ? 'Copied' : 'Copy the secret'}
        </button>
      )}
    </div>
  );
}

export function NewKeyForm() {
  const [role, setRole] = useState('application');
  const [created, setCreated] = useState<CreatedKey>();
  const { busy, problem, run } = useAction();
  if (created) return <Secret secret={created.secret} />;
  return (
    <Form
      className="stack"
      onValues={(values) => run(() => change<CreatedKey>('POST', 'keys', settingsOf(values)).then(setCreated))}
    >
      <div className="pairs">
        <Input label="Name" name="name" required />
        <Select
          label="Role"
          name="role"
          choices={ROLES}
          value={role}
          onChange={({ target }) => setRole(target.value)}
        />
        <Input label="Tenants" name="tenants" placeholder="default" />
        <Select label="Expires" name="days" choices={LIFETIMES} defaultValue="90" />
        {role === 'application' && (
          <>
            <Input label="Application" name="application" placeholder="default" />
            <Input label="Environment" name="environment" placeholder="default" />
            <Input label="Policy" name="policy" placeholder="the gateway's" />
            <Select label="Who writes" name="user_trust" choices={USER_TRUSTS} />
            <Input label="Tools" name="tools" placeholder="all, or crm.*, search" />
            <Input label="Models" name="models" placeholder="all" />
            <Input label="Requests a minute" name="rate_limit" type="number" min={1} placeholder="no limit" />
            <Input label="Dollars a month" name="budget" type="number" min={0.01} step={0.01} placeholder="no limit" />
          </>
        )}
      </div>
      {role === 'application' && (
        <label className="tick">
          <input type="checkbox" name="chat_approval" /> The user's reply in the chat may approve a held call
        </label>
      )}
      <Problem message={problem} />
      <button type="submit" className="primary" disabled={busy}>
        Create the key
      </button>
    </Form>
  );
}
