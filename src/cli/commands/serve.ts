import { once } from 'node:events';
import { type Command, Option } from 'commander';
import { signInLink } from '../../admin/token.ts';
import { isLoopback } from '../../gateway/admission.ts';
import { type Gateway, startGateway } from '../../gateway/gateway.ts';
import { type ConfigFlags, configFrom } from '../config.ts';
import { storeOptions, withStore } from '../open-store.ts';
import { wholeNumber, withGateOptions } from '../options.ts';
import { tuneHeap } from '../serve-heap.ts';
import { jsonLog, plainLog } from '../serve-log.ts';

type Flags = ConfigFlags & { readonly data: string; readonly json?: boolean };

/** A sign-in link is for the operator's eyes, and must not go to a log collector. */
const consoleLine = ({ config, store, url }: Gateway['services'], collected: boolean): string =>
  config.console.token && !collected
    ? `Console (signs in once, within 15 minutes): ${signInLink(store, url)}`
    : `Console: ${url}/sluis/${config.console.token ? ' (`sluis console` prints a sign-in link)' : ''}`;

function greeting({ url, services }: Gateway, collected: boolean): string {
  const { mode, without, host, pass_through } = services.config;
  return [
    `sluis is listening on ${url} (policy ${services.policies.get().version}, records in ${services.store.place})`,
    `  export OPENAI_BASE_URL=${url}/v1`,
    `  export ANTHROPIC_BASE_URL=${url}`,
    `  export GOOGLE_GEMINI_BASE_URL=${url}`,
    consoleLine(services, collected),
    ...(!isLoopback(host) && !pass_through ? ['Clients need a sluis key here: `sluis keys create` makes one.'] : []),
    ...(mode === 'report' ? ['REPORT MODE: sluis decides and records, but stops nothing.'] : []),
    ...without.map((layer) => `WARNING: the layer "${layer}" is removed. This is for ablations, not for protection.`),
  ].join('\n');
}

async function serve(flags: Flags): Promise<void> {
  tuneHeap();
  const config = configFrom(flags);
  const log = flags.json ? await jsonLog() : plainLog();
  await withStore({ data: flags.data, create: true }, async (store) => {
    const gateway = await startGateway({ config, store, storeOptions: storeOptions(flags.data), ...log });
    store.startUpkeep({
      retention: config.audit.retention_days,
      warn: (message) => log.onNotice(`WARNING: ${message}`),
    });
    const stopped = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
    log.onNotice(greeting(gateway, flags.json === true));
    await stopped;
    log.onNotice('sluis is finishing the requests under way.');
    await gateway.close(config.timeouts.drain * 1000);
  });
}

export function define(command: Command): void {
  command
    .addOption(new Option('--port <number>', 'the port (default: 8787)').argParser(wholeNumber(0, 65_535)))
    .option('--host <address>', 'the address to listen on (default: 127.0.0.1)')
    .option('--upstream <url>', "where requests go, with or without /v1 (default: each format's own provider)");
  withGateOptions(command).action(serve);
}
