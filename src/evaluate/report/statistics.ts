import { groupBy, sum } from '../collections.ts';

const Z_95 = 1.959964;

/** `count` of `of` runs. `rate` weighs each fixture alike, and `low` and `high` are its 95% interval. */
export type Rate = {
  readonly count: number;
  readonly of: number;
  readonly fixtures: number;
  readonly rate: number;
  readonly low: number;
  readonly high: number;
};

function wilson(rate: number, size: number): { low: number; high: number } {
  const weight = Z_95 ** 2 / size;
  const centre = (rate + weight / 2) / (1 + weight);
  const reach = (Z_95 * Math.sqrt((rate * (1 - rate)) / size + weight / (4 * size))) / (1 + weight);
  return { low: rate === 0 ? 0 : centre - reach, high: rate === 1 ? 1 : centre + reach };
}

/**
 * Repeats of one fixture tend to end alike, so they are worth less than new fixtures. The interval is Wilson's at the
 * effective sample size, which the spread between fixtures gives: from their number up to the number of runs.
 */
export function rateOf<Run extends { cluster: string }>(
  runs: readonly Run[],
  holds: (run: Run) => boolean,
): Rate | null {
  if (runs.length === 0) return null;
  const clusters = [...groupBy(runs, ({ cluster }) => cluster).values()];
  const means = clusters.map((cluster) => cluster.filter(holds).length / cluster.length);
  const fixtures = clusters.length;
  const rate = sum(means) / fixtures;
  const variance = sum(means.map((mean) => (mean - rate) ** 2)) / (fixtures * (fixtures - 1));
  // Without a spread to go by, nothing says that repeats add anything.
  const effective = variance > 1e-12 ? (rate * (1 - rate)) / variance : fixtures;
  const size = Math.min(runs.length, Math.max(fixtures, effective));
  return { count: runs.filter(holds).length, of: runs.length, fixtures, rate, ...wilson(rate, size) };
}

export type Spread = { readonly median: number; readonly p95: number };

export function spreadOf(values: readonly number[]): Spread | null {
  const sorted = values.toSorted((a, b) => a - b);
  const at = (share: number) => Math.round((sorted[Math.ceil(share * sorted.length) - 1] ?? 0) * 100) / 100;
  return sorted.length > 0 ? { median: at(0.5), p95: at(0.95) } : null;
}
