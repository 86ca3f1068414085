import type { Incident, Page, Rollout } from '#dist/admin/api-types.js';
import { Pager } from '../../components/pager.tsx';
import { PageFrame } from '../../components/parts.tsx';
import { Empty, Loaded } from '../../components/states.tsx';
import { useResource } from '../../hooks.ts';
import { usePlace, withQuery } from '../../router.tsx';
import { IncidentCard } from './incident.tsx';
import { RolloutCard } from './stages.tsx';

export function RolloutPage() {
  const rollouts = useResource<Page<Rollout>>('rollouts', { live: true });
  const incidents = useResource<Page<Incident>>(
    withQuery('incidents', { limit: '10', cursor: usePlace().query.get('cursor') }),
    { live: true },
  );
  return (
    <PageFrame title="Rollout" note="Bundles on their way to production, and what is left to do after a rollback.">
      <Loaded resource={rollouts}>
        {({ items }) =>
          items.length > 0 ? (
            items.map((rollout) => <RolloutCard key={rollout.name} rollout={rollout} />)
          ) : (
            <div className="card">
              <Empty icon="steps" title="No rollouts yet">
                <code>sluis rollout</code> takes an evaluated bundle to production in stages.
              </Empty>
            </div>
          )
        }
      </Loaded>
      <Loaded resource={incidents}>
        {({ items, next }) => (
          <>
            {items.map((incident) => (
              <IncidentCard key={incident.id} incident={incident} />
            ))}
            <Pager path="rollout" next={next} />
          </>
        )}
      </Loaded>
    </PageFrame>
  );
}
