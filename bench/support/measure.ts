// Linux only: CPU time and peak memory come from /proc.
import { readFileSync } from 'node:fs';
import { formatTable } from '#dist/cli/print.js';

export const percentile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];

export const rounded = (number) => Number(number.toPrecision(number < 1000 ? 3 : 4));

export const memoryMb = (pid, field = 'VmHWM') =>
  Math.round(Number(new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024);

export function cpuSeconds(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  return (Number(fields[11]) + Number(fields[12])) / 100;
}

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The median of the later half of `runs`, each on an input of its own that is made outside the timing. */
export async function medianMs(runs, make, work) {
  const times = [];
  for (let i = 0; i < runs; i++) {
    const input = make();
    times.push(await timed(() => work(input)));
  }
  return rounded(percentile(times.slice(Math.floor(runs / 2)), 0.5));
}

export const printTable = (title, rows) => console.log(`\n${title}\n${formatTable(rows)}`);
