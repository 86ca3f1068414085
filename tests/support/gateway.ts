import { onTestFinished } from 'vitest';
import { parsePolicy } from '../../src/authorize/policy/load.ts';
import { parseConfig } from '../../src/gateway/config.ts';
import { startGateway } from '../../src/gateway/gateway.ts';
import { openStore } from '../../src/store/open.ts';
import { tempFolder } from './cli.ts';
import { spawnServe } from './serve.ts';

/**
 * The real gateway in this process, on SQLite or the PostgreSQL at `database`, until the test ends. `settings` are the configuration's, with
 * `upstream` a loopback URL. `policyText` is a policy's YAML, and `options` go to `startGateway`.
 */
export async function gatewayFor({ policyText = undefined, database = undefined, ...settings }, options = {}) {
  const data = tempFolder();
  const store = await openStore({ data, url: database });
  const records = [];
  const errors = [];
  const gateway = await startGateway({
    config: parseConfig({ port: 0, ...settings }),
    store,
    policy: policyText && parsePolicy(policyText, 'test.yaml'),
    onRecord: (record) => records.push(record),
    onError: (error) => errors.push(error),
    ...options,
  });
  onTestFinished(async () => {
    await gateway.close();
    await store.close();
  });
  const approve = (id, tenant = 'default') => store.decideApproval(tenant, id, { status: 'approved', by: 'test' });
  return { url: gateway.url, gateway, data, store, records, errors, approve };
}

/** `sluis serve` as a process of its own, until the test ends. */
export async function serveProcess(args, options = {}) {
  const { child, closed, listening, output } = spawnServe(args, options);
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await closed;
  });
  return { url: await listening, child, closed, output };
}

export const approvalIdIn = (text) => /apr_[0-9a-f]{24}/.exec(text)?.[0];
