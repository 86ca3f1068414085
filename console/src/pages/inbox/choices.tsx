import { useState } from 'react';
import type { HeldCall } from '#dist/admin/api-types.js';
import { change } from '../../api.ts';
import { asChoices, Dialog, Form, Select } from '../../components/controls.tsx';
import { Icon } from '../../components/icon.tsx';
import { Problem } from '../../components/states.tsx';
import { useAction } from '../../hooks.ts';
import { useSession } from '../../session.ts';
import { EditForm } from './edit-form.tsx';

function EscalateForm({ onEscalate }: { onEscalate(to?: string): Promise<unknown> }) {
  const { escalation_roles } = useSession().gateway;
  const { busy, problem, run } = useAction();
  return (
    <Form className="stack" onValues={({ to }) => run(() => onEscalate(to))}>
      <p className="muted">The call keeps waiting. Only this role or an admin can then decide it.</p>
      <Select label="Role" name="to" choices={asChoices(escalation_roles)} />
      <Problem message={problem} />
      <button type="submit" className="primary" disabled={busy}>
        Escalate the call
      </button>
    </Form>
  );
}

export function Choices({ id, call }: { id: string; call: HeldCall }) {
  const [comment, setComment] = useState('');
  const [dialog, setDialog] = useState<'edit' | 'escalate'>();
  const { busy, problem, run } = useAction();
  const close = () => setDialog(undefined);
  const send = (choice: string, body?: object) =>
    change('POST', `approvals/${id}/${choice}`, { ...body, comment: comment || undefined }).then(close);

  return (
    <div className="action-bar">
      <Problem message={problem} />
      <input
        aria-label="Note for the record"
        placeholder="Note for the record (optional)"
        maxLength={2000}
        value={comment}
        onChange={(event) => setComment(event.target.value)}
      />
      <div className="buttons">
        <button type="button" disabled={busy} onClick={() => setDialog('escalate')}>
          <Icon name="up" /> Escalate
        </button>
        <button type="button" disabled={busy} onClick={() => setDialog('edit')}>
          <Icon name="pencil" /> Edit
        </button>
        <button type="button" className="danger" disabled={busy} onClick={() => run(() => send('reject'))}>
          <Icon name="cross" /> Reject
        </button>
        <button type="button" className="primary" disabled={busy} onClick={() => run(() => send('approve'))}>
          <Icon name="check" /> Approve
        </button>
      </div>
      {dialog === 'edit' && (
        <Dialog title="Edit the call" onClose={close}>
          <EditForm call={call} onApprove={(raw) => send('edit', { arguments: raw })} />
        </Dialog>
      )}
      {dialog === 'escalate' && (
        <Dialog title="Escalate" onClose={close}>
          <EscalateForm onEscalate={(to) => send('escalate', { to })} />
        </Dialog>
      )}
    </div>
  );
}
