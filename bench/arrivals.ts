// Requests that arrive at random at a given rate and wait for a slow provider: what waiting for a cohort costs and saves.
import { setTimeout as sleep } from 'node:timers/promises';
import { conversation, KB, READ, requestOf } from './support/inputs.ts';
import { cpuSeconds, percentile, printTable, rounded, timed } from './support/measure.ts';
import { post, withGateway, withProvider } from './support/processes.ts';

const SECONDS = 10;

/** How much longer than its provider each request took. */
async function send(url, rate, count) {
  const requests = Array.from({ length: count }, () => requestOf('chat', conversation(2 * KB)));
  const times = [];
  let due = performance.now();
  for (const request of requests) {
    due -= (1000 * Math.log(1 - Math.random())) / rate;
    if (due > performance.now()) await sleep(due - performance.now());
    const delay = 50 + Math.floor(50 * Math.random());
    times.push(timed(() => post(url, request, { 'x-delay': delay })).then((ms) => ms - delay));
  }
  return Promise.all(times);
}

await withProvider(
  (response, wire) => setTimeout(() => response.end(wire({ calls: [READ] }).join('')), response.req.headers['x-delay']),
  (upstream) =>
    withGateway(upstream, async ({ url, pid }) => {
      await send(url, 500, 6000);
      const rows = [['requests per second', 'per CPU-second', 'added p50 ms', 'added p99 ms']];
      for (const rate of [50, 300, 1000]) {
        const before = cpuSeconds(pid);
        const through = await send(url, rate, rate * SECONDS);
        const perCpuSecond = rounded(through.length / (cpuSeconds(pid) - before));
        const direct = await send(upstream, rate, rate * 2);
        const added = (share) => rounded(percentile(through, share) - percentile(direct, share));
        rows.push([rate, perCpuSecond, added(0.5), added(0.99)]);
      }
      printTable('Gateway: 2 KB requests that arrive at random', rows);
    }),
);
