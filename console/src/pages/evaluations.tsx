import type { Evaluation, Page } from '#dist/admin/api-types.js';
import { apiUrl } from '../api.ts';
import { Code, Exact } from '../components/exact.tsx';
import { Pager } from '../components/pager.tsx';
import { Badge, Card, Facts, PageFrame } from '../components/parts.tsx';
import { Raw } from '../components/raw.tsx';
import { Empty, Loaded } from '../components/states.tsx';
import { capitalized, formatTime, spaced } from '../format.ts';
import { useResource } from '../hooks.ts';
import { usePlace, withQuery } from '../router.tsx';
import type { Look } from '../words.ts';

const RELEASES: Record<Evaluation['record']['decision'], Look> = {
  promote: { label: 'Promote', tone: 'good', icon: 'check' },
  restrict: { label: 'Restrict', tone: 'warn', icon: 'policy' },
  reject: { label: 'Reject', tone: 'bad', icon: 'cross' },
};

function DecisionRecord({ record }: Pick<Evaluation, 'record'>) {
  const { owner, review_date, scope, invariants, restriction } = record;
  return (
    <details>
      <summary>Decision record</summary>
      <div className="stack">
        <Facts
          of={{
            Owner: <Exact text={owner} />,
            'Holds until': review_date,
            Autonomy: spaced(scope.autonomy),
            Role: <Exact text={scope.role} />,
            Restriction: restriction?.summary,
            Tools: <Code text={scope.tools.join(', ')} />,
          }}
        />
        <p className="chips">
          {invariants.map(({ id, failed_fixtures: { length: failed } }) =>
            failed > 0 ? (
              <Badge key={id} label={`${id}: ${failed} failed`} tone="bad" icon="cross" />
            ) : (
              <Badge key={id} label={id} tone="good" icon="check" />
            ),
          )}
        </p>
        <Raw title="As JSON" text={JSON.stringify(record, null, 2)} />
      </div>
    </details>
  );
}

function Result({ evaluation: { id, record, meaning, conditions, figures } }: { evaluation: Evaluation }) {
  const report = (
    <a
      className="button"
      href={apiUrl(`evaluations/${encodeURIComponent(id)}/report`)}
      target="_blank"
      rel="noreferrer"
    >
      Full report
    </a>
  );
  return (
    <Card title={record.workflow} note={`${formatTime(record.decided_at)} · ${conditions}`} actions={report}>
      <div className="stack">
        <div>
          <Badge {...RELEASES[record.decision]} /> {meaning}
          <ul className="reasons">
            {record.reasons.map((reason) => (
              <li key={reason}>
                <Exact text={reason} />
              </li>
            ))}
          </ul>
        </div>
        <div className="figures">
          <Facts of={Object.fromEntries(figures.map(({ label, value }) => [capitalized(label), value]))} />
        </div>
        <DecisionRecord record={record} />
      </div>
    </Card>
  );
}

export function Evaluations() {
  const list = useResource<Page<Evaluation>>(
    withQuery('evaluations', { limit: '20', cursor: usePlace().query.get('cursor') }),
  );
  return (
    <PageFrame title="Evaluations" note="Each workflow under attack, and the release decision that followed.">
      <Loaded resource={list}>
        {({ items, next }) => (
          <>
            {items.length === 0 && (
              <div className="card">
                <Empty icon="flask" title="No evaluations yet">
                  <code>sluis eval run --data DIR</code> keeps its results here, when DIR is the gateway's data folder.
                </Empty>
              </div>
            )}
            {items.map((evaluation) => (
              <Result key={evaluation.id} evaluation={evaluation} />
            ))}
            <Pager path="evaluations" next={next} />
          </>
        )}
      </Loaded>
    </PageFrame>
  );
}
