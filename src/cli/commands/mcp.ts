import { Console } from 'node:console';
import { hash } from 'node:crypto';
import { once } from 'node:events';
import { basename } from 'node:path';
import { type Command, Option } from 'commander';
import { SluisError } from '../../errors.ts';
import type { ServerEntry } from '../../mcp/servers-file.ts';
import type { ConfigFlags } from '../config.ts';
import { withStore } from '../open-store.ts';
import { wholeNumber, withGateOptions } from '../options.ts';
import { definePins } from './mcp-pins.ts';

type Flags = ConfigFlags & {
  readonly data: string;
  readonly json?: boolean;
  readonly servers?: string;
  readonly name?: string;
  readonly hold: number;
  readonly timeout: number;
  readonly chatApproval?: boolean;
};

/** It gets the environment that it would have had without sluis, apart from our own secrets. */
function wrapped(command: string, args: string[], name: string | undefined): ServerEntry {
  const inherited = Object.entries(process.env).filter(([variable]) => !variable.startsWith('SLUIS_'));
  const env = Object.fromEntries(inherited.map(([variable, value = '']) => [variable, value]));
  const derived = `${basename(command)}-${hash('sha256', JSON.stringify(args)).slice(0, 8)}`;
  return { name: name ?? derived, command, args, env, headers: {}, inherits: true };
}

async function serversOf([command, ...args]: string[], { servers, name }: Flags): Promise<ServerEntry[]> {
  if (command && !servers) return [wrapped(command, args, name)];
  if (servers && !command) return (await import('../../mcp/servers-file.ts')).loadServers(servers);
  throw new SluisError('USAGE', 'Give either one server, as `sluis mcp -- COMMAND…`, or a file, as --servers FILE.');
}

async function serve(words: string[], flags: Flags): Promise<void> {
  const overHttp = flags.port !== undefined;
  if (overHttp && flags.chatApproval) throw new SluisError('USAGE', 'With --port, --chat-approval is set on a key.');
  if (!overHttp && flags.host) throw new SluisError('USAGE', '--host needs --port.');
  // On stdio, nothing but messages may reach standard output.
  if (!overHttp) globalThis.console = new Console(process.stderr);
  const servers = await serversOf(words, flags);
  const { configFrom } = await import('../config.ts');
  const { jsonLog, plainLog } = await import('../serve-log.ts');
  const { startProxy } = await import('../../mcp/proxy.ts');
  const config = overHttp ? configFrom(flags) : { ...configFrom(flags), pass_through: true };
  const out = overHttp ? process.stdout : process.stderr;
  const log = flags.json ? await jsonLog(out) : plainLog(out);
  await withStore({ data: flags.data, create: true }, async (store) => {
    const times = { holdMs: flags.hold * 1000, timeoutMs: flags.timeout * 1000 };
    const proxy = await startProxy({ config, store, servers, ...times, ...log });
    store.startUpkeep({
      retention: config.audit.retention_days,
      warn: (message) => log.onNotice(`WARNING: ${message}`),
    });
    const stopped = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
    try {
      const stdio = { input: process.stdin, output: process.stdout, key: process.env.SLUIS_KEY };
      const door = overHttp
        ? await (await import('../../mcp/http.ts')).serveHttp(proxy, config)
        : await (await import('../../mcp/stdio.ts')).serveStdio(proxy, { ...stdio, chatApproval: flags.chatApproval });
      const names = servers.map(({ name }) => name).join(', ');
      log.onNotice(`sluis serves ${names} on ${'url' in door ? door.url : 'stdio'} (records in ${store.place})`);
      if (config.mode === 'report') log.onNotice('REPORT MODE: sluis decides and records, but stops nothing.');
      for (const layer of config.without) log.onNotice(`WARNING: the layer "${layer}" is removed.`);
      await ('ended' in door ? Promise.race([stopped, door.ended]) : stopped);
      await door.close();
    } finally {
      await proxy.close();
    }
  });
}

export function define(command: Command): void {
  const seconds = (flag: string, description: string, least: number, fallback: number) =>
    new Option(`${flag} <seconds>`, description).argParser(wholeNumber(least, 86_400)).default(fallback);
  command
    .enablePositionalOptions()
    .passThroughOptions()
    .argument('[command...]', 'after --, the one server to start')
    .option('--servers <file>', 'a file with "mcpServers", whose servers share one context')
    .option('--name <name>', 'what pins, records and policy call the one server')
    .addOption(new Option('--port <number>', 'serve Streamable HTTP, and not stdio').argParser(wholeNumber(0, 65_535)))
    .option('--host <address>', 'the address to listen on (default: 127.0.0.1)')
    .addOption(seconds('--hold', 'how long a call waits for a reviewer', 0, 50))
    .addOption(seconds('--timeout', 'how long a server may be silent about a request', 1, 300))
    .option('--chat-approval', "on stdio, ask the client's user to approve a held call");
  withGateOptions(command).action(serve);
  definePins(command);
}
