import type { Command } from 'commander';
import { adminToken, LINK_MINUTES, rotateToken, signInLink } from '../../admin/token.ts';
import { SluisError } from '../../errors.ts';
import { type Config, httpUrl } from '../../gateway/config.ts';
import { configFrom } from '../config.ts';
import { commandActor, withStore } from '../open-store.ts';
import { configOption, dataOption, jsonOption } from '../options.ts';
import { printJson } from '../print.ts';
import type { StoreFlags } from './store-output.ts';

type Flags = StoreFlags & { config?: string; url?: string; token?: true; rotate?: true };

function addressOf({ public_url, tls, host, port }: Config): string {
  const name = host === '0.0.0.0' || host === '::' ? '127.0.0.1' : host;
  return public_url ?? `${tls ? 'https' : 'http'}://${name.includes(':') ? `[${name}]` : name}:${port}`;
}

async function run({ data, json, config, url = addressOf(configFrom({ config })), token, rotate }: Flags) {
  if (!httpUrl.safeParse(url).success)
    throw new SluisError('USAGE', '--url takes the address of the gateway, such as http://127.0.0.1:8787.');
  await withStore({ data }, async (store) => {
    if (rotate) await rotateToken(store, commandActor());
    const credential = token ? await adminToken(store) : signInLink(store, url.replace(/\/+$/, ''));
    if (json) return printJson(token ? { token: credential } : { link: credential, minutes: LINK_MINUTES });
    if (rotate) console.error('The admin token is replaced, and every session and earlier link has ended.');
    if (!token) console.error(`This link signs in as admin, once, within ${LINK_MINUTES} minutes:`);
    console.log(credential);
  });
}

export function define(command: Command): void {
  command
    .option('--url <url>', "the gateway's address (default: from the configuration)")
    .option('--token', 'print the admin token, for the admin API, in place of a link')
    .option('--rotate', 'replace the admin token first, which ends every session and link')
    .addOption(dataOption())
    .addOption(configOption())
    .addOption(jsonOption())
    .action(run);
}
