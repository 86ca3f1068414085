// Times as people type them and read them, for the commands that use the store. All are UTC.
import { InvalidArgumentError } from 'commander';

const UNITS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };
const DATE = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:\d\d)?)?$/i;

function spanOf(text: string): number | undefined {
  const [, count, unit = ''] = /^(\d{1,5}) ?([smhdw])$/.exec(text) ?? [];
  return count === undefined ? undefined : Number(count) * (UNITS[unit] ?? 0);
}

function dateOf(text: string): number | undefined {
  const [, day = '', clock = '00:00', zone = 'Z'] = DATE.exec(text) ?? [];
  const time = Date.parse(`${day}T${clock}${zone.toUpperCase()}`);
  // Date.parse reads the 30th of February as a day in March.
  return !Number.isNaN(time) && new Date(day).toISOString().startsWith(day) ? time : undefined;
}

const timeFromNow =
  (direction: 1 | -1) =>
  (given: string): number => {
    const span = spanOf(given.trim());
    const time = span === undefined ? dateOf(given.trim()) : Date.now() + direction * span;
    if (time !== undefined) return time;
    throw new InvalidArgumentError(
      'Give a span such as 15m, 12h or 30d, or a UTC time such as 2027-01-31 or 2027-01-31T09:30.',
    );
  };

export const pastTime = timeFromNow(-1);
export const futureTime = timeFromNow(1);

export const formatTime = (iso: string): string => `${iso.slice(0, 19)}Z`;
