import type { Command } from 'commander';
import { loadPolicy } from '../../authorize/policy/load.ts';
import type { Check } from '../../doctor/check.ts';
import { checkConfig, checkPolicies, checkUpstreams } from '../../doctor/setup.ts';
import { checkTraffic } from '../../doctor/traffic.ts';
import { messageOf, SluisError } from '../../errors.ts';
import { type ConfigFlags, configFrom } from '../config.ts';
import { withStore } from '../open-store.ts';
import { configOption, dataOption, jsonOption, policyOption } from '../options.ts';
import { formatTable, printJson } from '../print.ts';

type Flags = ConfigFlags & { readonly data: string; readonly json?: boolean };

async function checkStore(data: string, policy: string): Promise<Check[]> {
  try {
    return await withStore({ data }, async (store) => {
      await store.ping();
      const works: Check = {
        area: 'store',
        status: 'ok',
        message: `${store.place} opens with this master key, and takes writes.`,
      };
      return [works, ...(await checkTraffic(store, loadPolicy(policy)))];
    });
  } catch (error) {
    const isNew = error instanceof SluisError && error.code === 'NOT_FOUND';
    return [{ area: 'store', status: isNew ? 'ok' : 'problem', message: messageOf(error) }];
  }
}

async function doctor(flags: Flags): Promise<void> {
  const config = configFrom(flags);
  const policies = checkPolicies(config);
  const policy = (policies[0]?.status === 'ok' && config.policy) || 'default';
  const checks = [
    ...checkConfig(config),
    ...policies,
    ...(await checkUpstreams(config)),
    ...(await checkStore(flags.data, policy)),
  ];
  if (flags.json) printJson(checks);
  else
    console.log(
      formatTable(
        checks.flatMap(({ status, area, message }) => message.split('\n').map((line) => [status, area, line])),
      ),
    );
  process.exitCode = checks.every(({ status }) => status === 'ok') ? 0 : 1;
}

export function define(command: Command): void {
  command
    .addOption(configOption())
    .addOption(policyOption())
    .option('--upstream <url>', 'as for serve')
    .addOption(dataOption())
    .addOption(jsonOption())
    .action(doctor);
}
