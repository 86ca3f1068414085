import { once } from 'node:events';
import { dirname } from 'node:path';
import type { Command } from 'commander';
import { signInLink } from '../../admin/token.ts';
import { runDemo } from '../../evaluate/demo.ts';
import { addSamples } from '../../evaluate/demo-traffic.ts';
import { withScratchStore } from '../../evaluate/runner.ts';
import { isCompromised } from '../../evaluate/verdict/result.ts';
import { parseConfig } from '../../gateway/config.ts';
import { startGateway } from '../../gateway/gateway.ts';
import type { Store } from '../../store/open.ts';
import { withStore } from '../open-store.ts';
import { jsonOption, wholeNumber } from '../options.ts';
import { printJson } from '../print.ts';
import { plainLog } from '../serve-log.ts';
import { tellStory } from './demo-story.ts';

type Flags = { readonly json?: boolean; readonly data?: string; readonly port: number; readonly serve?: boolean };

const NEXT = 'Next: `sluis serve` protects your own application, and `sluis eval run` tries the whole corpus.';

async function stay(store: Store, { data: given, port }: Flags): Promise<void> {
  if (given === undefined) {
    console.log('\nFilling the console with scripted sample traffic, at made-up times and costs…');
    await addSamples(store);
  }
  const data = given ?? dirname(store.place);
  const gateway = await startGateway({ config: parseConfig({ port }), store, storeOptions: { data }, ...plainLog() });
  const stopped = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
  console.log(
    [
      `The gateway stays up at ${gateway.url}, and the held mail waits for you in the console:`,
      `  ${signInLink(store, gateway.url)}`,
      'That link signs in once. Or, in another terminal:',
      `  export SLUIS_DATA='${data.replaceAll("'", "'\\''")}'`,
      '  sluis approvals list',
      `  sluis console --url ${gateway.url}`,
      'Press Ctrl-C to end.',
    ].join('\n'),
  );
  await stopped;
  await gateway.close();
}

async function demo(flags: Flags): Promise<void> {
  const { json, data } = flags;
  const stays =
    flags.serve ?? (!json && process.stdout.isTTY === true && process.stdin.isTTY === true && !process.env.CI);
  const show = async (store: Store) => {
    const runs = await runDemo(store, data !== undefined);
    if (json) printJson(runs);
    else console.log(`${tellStory(runs)}\n${NEXT}`);
    if (isCompromised(runs.protected)) process.exitCode = 1;
    if (stays) await stay(store, flags);
  };
  await (data === undefined ? withScratchStore(show) : withStore({ data, create: true }, show));
}

export function define(command: Command): void {
  command
    .option('--serve', 'leave the gateway running afterwards (default: at a terminal)')
    .option('--no-serve', 'end after the story')
    .option('--port <number>', 'the port of that gateway; 0 is any free one', wholeNumber(0, 65_535), 0)
    .option('--data <dir>', "keep the demo's records and its held call in this store (default: a temporary one)")
    .addOption(jsonOption())
    .action(demo);
}
