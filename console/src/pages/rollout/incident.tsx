import type { Incident } from '#dist/admin/api-types.js';
import { change } from '../../api.ts';
import { ConfirmButton } from '../../components/confirm.tsx';
import { Code, Exact } from '../../components/exact.tsx';
import { Badge, Card, Facts } from '../../components/parts.tsx';
import { Problem } from '../../components/states.tsx';
import { type Column, Table } from '../../components/table.tsx';
import { formatTime, plural } from '../../format.ts';
import { useAction } from '../../hooks.ts';
import { ownsAll, useSession } from '../../session.ts';
import type { Look } from '../../words.ts';

type SideEffect = Incident['side_effects'][number];

const STEPS: Record<Incident['steps'][number]['status'], Look> = {
  done: { label: 'Done', tone: 'good', icon: 'check' },
  skipped: { label: 'Skipped', tone: 'plain' },
  planned: { label: 'To do', tone: 'warn', icon: 'clock' },
  failed: { label: 'Failed', tone: 'bad', icon: 'cross' },
};

const COLUMNS: Column<SideEffect>[] = [
  {
    title: 'Call',
    cell: ({ tool, record_id }) => (
      <>
        <Code text={tool} />
        <small>{record_id}</small>
      </>
    ),
  },
  {
    title: 'Values',
    cell: ({ values, doubted }) => (
      <>
        <Code text={values.join(', ')} /> {doubted && <Badge label="Doubted" tone="bad" icon="alert" />}
      </>
    ),
  },
  { title: 'For', cell: ({ tenant, user }) => <Exact text={user ? `${tenant} · ${user}` : tenant} /> },
  { title: 'Released', cell: ({ at }) => <time dateTime={at}>{formatTime(at)}</time> },
];

function SideEffects({ incident: { id, side_effects, side_effects_omitted } }: { incident: Incident }) {
  const mayAct = ownsAll(useSession());
  const { busy, problem, run } = useAction();
  function tick({ id: effect, checked }: SideEffect) {
    if (checked) return <Badge label={`By ${checked.by}`} tone="good" icon="check" />;
    if (!mayAct) return <Badge {...STEPS.planned} />;
    return (
      <button
        type="button"
        disabled={busy}
        onClick={() => run(() => change('POST', `incidents/${id}/tick`, { side_effects: [effect] }))}
      >
        Tick off
      </button>
    );
  }
  const left = side_effects.filter(({ checked }) => !checked).length;
  return (
    <div className="stack tight">
      <h3>
        {plural(side_effects.length, 'side effect')}, {left} left to check
      </h3>
      <Problem message={problem} />
      {side_effects.length > 0 && (
        <Table
          columns={[...COLUMNS, { title: 'Checked', cell: tick }]}
          rows={side_effects}
          keyOf={(effect) => effect.id}
        />
      )}
      {side_effects_omitted > 0 && <small>{side_effects_omitted} more are in the records only.</small>}
    </div>
  );
}

export function IncidentCard({ incident }: { incident: Incident }) {
  const { id, rollout, bundle, restored, opened_at, opened_by, reason, steps, closed } = incident;
  const mayAct = ownsAll(useSession());
  const close = (
    <ConfirmButton
      label="Close"
      deed="Close the incident"
      onConfirm={({ false_alarm }) => change('POST', `incidents/${id}/close`, { false_alarm: Boolean(false_alarm) })}
    >
      <p>The tools that it switched off work again.</p>
      <label className="tick">
        <input type="checkbox" name="false_alarm" /> It was a false alarm: lift the quarantine too
      </label>
    </ConfirmButton>
  );
  const state = closed ? (
    <Badge label={closed.false_alarm ? 'False alarm' : 'Closed'} tone="plain" icon="check" />
  ) : (
    <Badge label="Open" tone="bad" icon="alert" />
  );
  return (
    <Card
      title={`Incident in ${rollout}`}
      note={<Exact text={reason} />}
      actions={
        <>
          {state}
          {mayAct && !closed && close}
        </>
      }
    >
      <div className="stack">
        <Facts
          of={{
            Id: <Code text={id} />,
            'Rolled back': <Code text={bundle} />,
            'In its place': restored ? <Code text={restored} /> : "The gateway's own policy",
            Opened: <Exact text={`${formatTime(opened_at)}, ${opened_by}`} />,
            Closed: closed && <Exact text={`${formatTime(closed.at)}, ${closed.by}`} />,
          }}
        />
        <details open={!closed}>
          <summary>What the rollback did</summary>
          <div className="stack">
            <ul className="recovery">
              {steps.map(({ name, status, summary }) => (
                <li key={name}>
                  <Badge {...STEPS[status]} /> <Exact text={summary} />
                </li>
              ))}
            </ul>
            <SideEffects incident={incident} />
          </div>
        </details>
      </div>
    </Card>
  );
}
