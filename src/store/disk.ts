import { statfs } from 'node:fs/promises';

const GIB = 1024 ** 3;
const SHORTEST_TREND_MS = 10 * 60_000;
const FORECAST_HOURS = 48;

export type DiskSample = { readonly at: number; readonly free: number; readonly size: number };

export async function sampleDisk(path: string): Promise<DiskSample> {
  const { bavail, blocks, bsize } = await statfs(path);
  return { at: Date.now(), free: bavail * bsize, size: blocks * bsize };
}

/** What is wrong with a disk that is nearly full, or that will be within two days at its pace since `earlier`. */
export function diskWarning(now: DiskSample, earlier: DiskSample = now): string | undefined {
  const free = `${(now.free / GIB).toFixed(1)} GiB free`;
  const elapsed = now.at - earlier.at;
  const hoursLeft = (now.free / (earlier.free - now.free)) * (elapsed / 3_600_000);
  if (elapsed >= SHORTEST_TREND_MS && hoursLeft > 0 && hoursLeft < FORECAST_HOURS) {
    return `has ${free}, and at this pace is full in about ${Math.ceil(hoursLeft)} h`;
  }
  return now.free < GIB || now.free < now.size * 0.05 ? `has only ${free}` : undefined;
}
