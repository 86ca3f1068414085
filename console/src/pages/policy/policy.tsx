import type { PolicyView } from '#dist/admin/api-types.js';
import { asChoices, Segments, Select } from '../../components/controls.tsx';
import { Code } from '../../components/exact.tsx';
import { PageFrame } from '../../components/parts.tsx';
import { Loaded } from '../../components/states.tsx';
import { useResource } from '../../hooks.ts';
import { navigate, usePlace, withQuery } from '../../router.tsx';
import { Playground } from './playground.tsx';
import { Rules, Tools } from './tables.tsx';

const VIEWS = { tools: 'Tools', rules: 'Rules', playground: 'Playground' };

export function PolicyPage() {
  const { id, query } = usePlace();
  const view = id === 'rules' || id === 'playground' ? id : 'tools';
  const policy = query.get('policy') ?? '';
  const own = useResource<PolicyView>('policy');
  const chosen = useResource<PolicyView>(withQuery('policy', { policy }));
  const show = (wanted: string, name: string) => navigate(withQuery(`policy/${wanted}`, { policy: name }));
  return (
    <PageFrame
      title="Policy"
      note={
        <>
          How sluis understands your tools and decides their calls. {chosen.data && <Code text={chosen.data.version} />}
        </>
      }
    >
      <div className="toolbar">
        <Segments label="View" choices={VIEWS} value={view} onChange={(wanted) => show(wanted, policy)} />
        <Select
          label="Policy"
          choices={{ '': "The gateway's own", ...asChoices(own.data?.choices ?? []) }}
          value={policy}
          onChange={({ target }) => show(view, target.value)}
        />
      </div>
      {view === 'playground' ? (
        <Playground policy={policy} />
      ) : (
        <Loaded resource={chosen}>
          {({ tools, rules }) => (view === 'tools' ? <Tools tools={tools} /> : <Rules rules={rules} />)}
        </Loaded>
      )}
    </PageFrame>
  );
}
