// Whole commands, from the start of the process to its end.
import { execFile } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { openStore } from '#dist/store/open.js';
import { commitOf } from '../tests/store/samples.ts';
import { BIN } from '../tests/support/serve.ts';
import { KB, text } from './support/inputs.ts';
import { percentile, printTable, rounded, timed } from './support/measure.ts';
import { inFolder, withGateway, withProvider } from './support/processes.ts';

const REPORT_MEMORY =
  'data:text/javascript,process.on("exit",()=>console.error("peak",process.resourceUsage().maxRSS))';
const rows = [['command', 'input', 'ms', 'peak MB']];

async function run(cwd, args, input, runs = 1) {
  const times = [];
  let stderr = '';
  for (let i = 0; i < runs; i++) {
    const work = async () => {
      const running = promisify(execFile)(process.execPath, ['--import', REPORT_MEMORY, BIN, ...args], {
        cwd,
        maxBuffer: 2 ** 30,
      });
      // Status 1 is a finding.
      ({ stderr } = await running.catch((error) => (error.code === 1 ? error : Promise.reject(error))));
    };
    times.push(await timed(work));
  }
  const peak = Number([...stderr.matchAll(/peak (\d+)/g)].at(-1)[1]);
  rows.push([
    args.slice(0, args[0] === 'scan' ? 1 : 2).join(' '),
    input,
    rounded(percentile(times, 0.5)),
    Math.round(peak / 1024),
  ]);
}

async function measure(cwd, upstream) {
  await run(cwd, ['--help'], '', 9);

  const starts = [];
  for (let i = 0; i < 5; i++) {
    const begun = performance.now();
    await withGateway(upstream, () => starts.push(performance.now() - begun));
  }
  rows.push(['serve', 'until it listens', rounded(percentile(starts, 0.5)), '']);

  for (const files of [1, 200, 2000]) {
    const folder = join(cwd, `files-${files}`);
    mkdirSync(folder);
    for (let i = 0; i < files; i++) writeFileSync(join(folder, `${i}.md`), text(8 * KB));
    await run(cwd, ['scan', folder], `${files} Markdown files of 8 KB`);
  }

  let stored = 0;
  for (const records of [1000, 20_000, 200_000]) {
    const store = await openStore({ data: join(cwd, '.sluis') });
    for (; stored < records; stored += 1000)
      await Promise.all(Array.from({ length: 1000 }, () => store.commit(commitOf({}))));
    await store.close();
    for (const verb of ['list', 'verify', 'export']) await run(cwd, ['audit', verb], `${records} records`);
  }

  await run(cwd, ['eval', 'run'], 'the shipped corpus');
}

await withProvider(
  (response) => response.end(),
  (upstream) => inFolder((cwd) => measure(cwd, upstream)),
);
printTable('Commands', rows);
