import type { Outcome, Overview } from '#dist/admin/api-types.js';
import { Icon } from '../../components/icon.tsx';
import { formatCount } from '../../format.ts';
import { Link } from '../../router.tsx';
import { OUTCOMES } from '../../words.ts';

type Points = Overview['outcomes'];

const MEANINGS: readonly (readonly [Outcome, string])[] = [
  ['allowed', 'passed untouched'],
  ['restricted', 'with a part removed'],
  ['confirmed', 'released after approval'],
  ['escalated', 'held for a person'],
  ['blocked', 'denied'],
];
const MAX_LABELS = 7;

const LABELS = {
  hour: new Intl.DateTimeFormat(undefined, { hour: 'numeric' }),
  day: new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric', timeZone: 'UTC' }),
};

const totalOf = (point: Points[number]): number => MEANINGS.reduce((sum, [outcome]) => sum + point[outcome], 0);

/** A round number at or above `most` whose half is whole too. */
function ceilingOf(most: number): number {
  const unit = 2 * 10 ** Math.max(0, Math.floor(Math.log10(most / 2)));
  return Math.ceil(most / unit) * unit;
}

/** Also the chart's legend. */
export const Totals = ({ points }: { points: Points }) => (
  <div className="totals">
    {MEANINGS.map(([outcome, meaning]) => {
      const { label, tone, icon } = OUTCOMES[outcome];
      return (
        <Link key={outcome} to={`trace?outcome=${outcome}`} className={`card ${tone}`}>
          <span>
            {icon && <Icon name={icon} />} {label}
          </span>
          <strong>{formatCount(points.reduce((sum, point) => sum + point[outcome], 0))}</strong>
          <small>{meaning}</small>
        </Link>
      );
    })}
  </div>
);

export function Chart({
  points,
  starts,
  per,
}: {
  points: Points;
  starts: readonly number[];
  per: keyof typeof LABELS;
}) {
  const top = ceilingOf(Math.max(1, ...points.map(totalOf)));
  const every = Math.ceil(starts.length / MAX_LABELS);
  return (
    <div className="chart">
      <div className="scale" aria-hidden="true">
        {[top, top / 2, 0].map((tick) => (
          <span key={tick}>{formatCount(tick)}</span>
        ))}
      </div>
      {starts.map((start, i) => {
        const point = points.find(({ at }) => Date.parse(at) === start);
        const parts = MEANINGS.flatMap(([outcome]) => (point?.[outcome] ? { outcome, count: point[outcome] } : []));
        const when = LABELS[per].format(start);
        const summary = `${when}: ${parts.map(({ outcome, count }) => `${count} ${outcome}`).join(', ') || 'none'}`;
        return (
          <div key={start} className="bar" role="img" aria-label={summary} title={summary}>
            {parts.map(({ outcome, count }) => (
              <span key={outcome} className={OUTCOMES[outcome].tone} style={{ height: `${(count / top) * 100}%` }} />
            ))}
            {i % every === Math.floor(every / 2) && <small>{when}</small>}
          </div>
        );
      })}
    </div>
  );
}
