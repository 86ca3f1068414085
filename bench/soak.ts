// 1,000 streams at once, each with a 16 KB request, for ten minutes. Fails when memory passes 400 MB or keeps growing.
// Usage: npm run soak -- [--minutes 10]
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { conversation, KB, READ, requestOf } from './support/inputs.ts';
import { memoryMb, percentile, printTable } from './support/measure.ts';
import { post, withGateway, withProvider } from './support/processes.ts';

const { values: flags } = parseArgs({ options: { minutes: { type: 'string', default: '10' } } });
const STREAMS = 1000;
const STREAM_MS = 15_000;
const LIMIT_MB = 400;
const SAMPLES = 60;
const duration = Math.min(Number(flags.minutes), 60) * 60_000;

async function drip(response, wire) {
  const events = wire({
    text: `Page ${Math.random()} says that the figures held steady, so I will read the next one too.`,
    calls: [READ],
    size: 6,
  });
  for (const event of events) {
    response.write(event);
    await sleep(STREAM_MS / events.length);
  }
  response.end();
}

await withProvider(drip, (upstream) =>
  withGateway(upstream, async ({ url, pid }) => {
    const end = Date.now() + duration;
    let answers = 0;
    async function client(i) {
      await sleep((i / STREAMS) * STREAM_MS);
      for (; Date.now() < end; answers++)
        await post(url, requestOf('chat', conversation(16 * KB), { extra: { stream: true } }), { 'x-stream': '1' });
    }
    const samples = [];
    const timer = setInterval(() => Date.now() < end && samples.push(memoryMb(pid, 'VmRSS')), duration / SAMPLES);
    await Promise.all(Array.from({ length: STREAMS }, (_, i) => client(i))).finally(() => clearInterval(timer));

    const quarters = [0, 1, 2, 3].map((i) =>
      percentile(samples.slice((i * SAMPLES) / 4, ((i + 1) * SAMPLES) / 4), 0.5),
    );
    const peak = memoryMb(pid);
    printTable(`${answers} answers over ${STREAMS} connections`, [
      ['median MB by quarter', quarters.join(', ')],
      ['peak MB', peak],
    ]);
    if (peak > LIMIT_MB || quarters[3] > 1.1 * quarters[2]) process.exitCode = 1;
  }),
);
