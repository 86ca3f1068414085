import type { Rollout } from '#dist/admin/api-types.js';
import { change } from '../../api.ts';
import { ConfirmButton } from '../../components/confirm.tsx';
import { Input, listIn } from '../../components/controls.tsx';
import { Code, Exact } from '../../components/exact.tsx';
import { Icon } from '../../components/icon.tsx';
import { Badge, Card, Facts } from '../../components/parts.tsx';
import { formatTime } from '../../format.ts';
import { ownsAll, useSession } from '../../session.ts';

type Release = Rollout['released'][number];

const STAGES: Record<Release['stage'], string> = {
  replay: 'Replay',
  staging: 'Staging',
  canary: 'Canary',
  cohort: 'Cohort',
  full: 'Full',
};

function Stages({ stage: current, steps }: Release) {
  return (
    <ol className="stages">
      {Object.entries(STAGES).map(([stage, label]) => {
        const step = steps.findLast((each) => each.stage === stage);
        return (
          <li key={stage} className={step ? 'good' : 'plain'} aria-current={stage === current ? 'step' : undefined}>
            <strong>
              {step && <Icon name="check" />} {label}
            </strong>
            <small>{step ? <Exact text={`${formatTime(step.at)}, ${step.by}`} /> : 'Not reached'}</small>
          </li>
        );
      })}
    </ol>
  );
}

function Bundle({ release }: { release: Release }) {
  const { bundle, stage, policy_version, decision, alerts } = release;
  const mayAct = ownsAll(useSession());
  return (
    <div className="stack bundle">
      <div className="spread">
        <Facts
          of={{
            [stage === 'full' ? 'Serving' : 'Candidate']: <Code text={bundle} />,
            Policy: <Code text={policy_version} />,
            Decision: `${decision.decision}, ${decision.evidence}`,
            Owner: <Exact text={decision.owner} />,
            'Holds until': decision.review_date,
          }}
        />
        {mayAct && (
          <ConfirmButton
            label="Roll back"
            deed="Roll the bundle back"
            className="danger"
            onConfirm={({ reason, disable }) =>
              change('POST', 'incidents', { target: bundle, reason, disable: listIn(disable) })
            }
          >
            <p>
              <Code text={bundle} /> stops serving. Its keys and approvals are revoked, and what it wrote to memory is
              quarantined.
            </p>
            <Input label="Reason" name="reason" required />
            <Input label="Tools to switch off meanwhile" name="disable" placeholder="none, or send_email, crm.*" />
          </ConfirmButton>
        )}
      </div>
      <Stages {...release} />
      {alerts.map(({ at, summary }) => (
        <p key={at + summary} className="note warn">
          <Icon name="alert" />
          <Exact text={`${formatTime(at)}: ${summary}`} />
        </p>
      ))}
      {stage !== 'full' && (
        <small>
          The next stage needs the bundle's files: <code>sluis rollout advance bundle.yaml</code>
        </small>
      )}
    </div>
  );
}

export function RolloutCard({ rollout: { name, candidate, released, disabled_tools } }: { rollout: Rollout }) {
  const releases = [...(candidate ? [candidate] : []), ...released.slice(-1)];
  const disabled = disabled_tools.map((tool) => <Badge key={tool} label={`${tool} is off`} tone="bad" icon="cross" />);
  return (
    <Card
      title={name}
      note={released.length === 0 && "The gateway's own policy serves."}
      actions={<span className="chips">{disabled}</span>}
    >
      <div className="stack">
        {releases.map((release) => (
          <Bundle key={release.bundle} release={release} />
        ))}
      </div>
    </Card>
  );
}
