import { useMemo, useState } from 'react';
import type { Overview } from '#dist/admin/api-types.js';
import { Segments } from '../../components/controls.tsx';
import { Card, PageFrame } from '../../components/parts.tsx';
import { Empty, Loaded } from '../../components/states.tsx';
import { useResource } from '../../hooks.ts';
import { withQuery } from '../../router.tsx';
import { useSession } from '../../session.ts';
import { Chart, Totals } from './chart.tsx';
import { RiskiestSources, Usage, WouldHaveStopped } from './tables.tsx';

const HOUR = 3_600_000;
const DAY = 24 * HOUR;
const PERIODS = {
  day: { per: 'hour', step: HOUR, steps: 24 },
  week: { per: 'day', step: DAY, steps: 7 },
  month: { per: 'day', step: DAY, steps: 30 },
} as const;

function NoTraffic() {
  const { url } = useSession().gateway;
  return (
    <div className="card">
      <Empty icon="chart" title="No requests in this period">
        Point an application at the gateway: <code>OPENAI_BASE_URL={url}/v1</code>
      </Empty>
    </div>
  );
}

export function OverviewPage() {
  const [period, setPeriod] = useState<keyof typeof PERIODS>('day');
  const { per, step, steps } = PERIODS[period];
  const starts = useMemo(() => {
    const last = Date.now() - (Date.now() % step);
    return Array.from({ length: steps }, (_, i) => last - (steps - 1 - i) * step);
  }, [step, steps]);
  const since = new Date(Math.min(...starts)).toISOString();
  const overview = useResource<Overview>(withQuery('overview', { since, per }));
  const periods = (
    <Segments
      label="Period"
      choices={{ day: '24 hours', week: '7 days', month: '30 days' }}
      value={period}
      onChange={setPeriod}
    />
  );
  return (
    <PageFrame title="Overview" note="What passed the gateway, and what it stopped." actions={periods}>
      <Loaded resource={overview}>
        {({ outcomes, riskiest_sources, would_have_stopped }) =>
          outcomes.length === 0 ? (
            <NoTraffic />
          ) : (
            <>
              <Totals points={outcomes} />
              <Card
                title="Outcomes over time"
                note={`Requests per ${per === 'hour' ? 'hour' : 'UTC day'}. Report mode counts what would have happened.`}
              >
                <Chart points={outcomes} starts={starts} per={per} />
              </Card>
              <Usage since={since} />
              <div className="columns">
                <RiskiestSources rows={riskiest_sources} />
                <WouldHaveStopped rows={would_have_stopped} />
              </div>
            </>
          )
        }
      </Loaded>
    </PageFrame>
  );
}
