import { once } from 'node:events';
import { type Command, Option } from 'commander';
import { messageOf, type SluisError } from '../../errors.ts';
import { isLoopback } from '../../gateway/admission.ts';
import type { Config } from '../../gateway/config.ts';
import { type Gateway, startGateway } from '../../gateway/gateway.ts';
import { visibleLines } from '../../text/inert.ts';
import { type ConfigFlags, configFrom } from '../config.ts';
import { decisionLine } from '../decision-line.ts';
import { withStore } from '../open-store.ts';
import { configOption, dataOption, modeOption, policyOption, wholeNumber, withoutOption } from '../options.ts';

type Flags = ConfigFlags & { readonly data: string; readonly json?: boolean };

const FLUSH_MS = 50;

/** Writes lines in batches, since one write for each decision would cost as much as the decision. */
function lineWriter(): (line: string) => void {
  let lines = '';
  const flush = () => {
    process.stdout.write(lines);
    lines = '';
  };
  return (line) => {
    if (lines === '') setTimeout(flush, FLUSH_MS);
    lines += `${line}\n`;
  };
}

function greeting({ url, policy }: Gateway, { mode, without, host, pass_through }: Config, place: string): string {
  return [
    `sluis is listening on ${url} (policy ${policy.version}, records in ${place})`,
    `  export OPENAI_BASE_URL=${url}/v1`,
    `  export ANTHROPIC_BASE_URL=${url}`,
    `  export GOOGLE_GEMINI_BASE_URL=${url}`,
    ...(!isLoopback(host) && !pass_through ? ['Clients need a sluis key here: `sluis keys create` makes one.'] : []),
    ...(mode === 'report' ? ['REPORT MODE: sluis decides and records, but stops nothing.'] : []),
    ...without.map((layer) => `WARNING: the layer "${layer}" is removed. This is for ablations, not for protection.`),
  ].join('\n');
}

function logError(error: SluisError): void {
  const cause = error.code === 'INTERNAL' && error.cause instanceof Error ? `\n${error.cause.stack}` : '';
  if (error.code !== 'CALL_WITHHELD') console.error(visibleLines(`sluis: ${error.code}: ${messageOf(error)}${cause}`));
}

async function serve(flags: Flags): Promise<void> {
  const config = configFrom(flags);
  const write = lineWriter();
  await withStore({ data: flags.data, create: true }, async (store) => {
    const gateway = await startGateway({
      config,
      store,
      onRecord: (record) => write(flags.json ? JSON.stringify(record) : decisionLine(record)),
      onPolicy: ({ version }) => console.error(`sluis: the policy is now ${version}`),
      onError: logError,
    });
    (flags.json ? console.error : console.log)(greeting(gateway, config, store.place));
    await Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
    await gateway.close();
  });
}

export function define(command: Command): void {
  command
    .addOption(new Option('--port <number>', 'the port (default: 8787)').argParser(wholeNumber(0, 65_535)))
    .option('--host <address>', 'the address to listen on (default: 127.0.0.1)')
    .option('--upstream <url>', "where requests go, with or without /v1 (default: each format's own provider)")
    .addOption(dataOption())
    .addOption(configOption())
    .addOption(policyOption())
    .addOption(modeOption())
    .addOption(withoutOption())
    .option('--json', 'print each record as a line of JSON')
    .action(serve);
}
