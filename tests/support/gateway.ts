import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import { parsePolicy } from '../../src/authorize/policy/load.ts';
import { parseConfig } from '../../src/gateway/config.ts';
import { startGateway } from '../../src/gateway/gateway.ts';
import { openStore } from '../../src/store/open.ts';
import { BIN, tempFolder } from './cli.ts';

/**
 * The real gateway in this process, on SQLite, until the test ends. `settings` are the configuration's, with
 * `upstream` a loopback URL. `policyText` is a policy's YAML, and `options` go to `startGateway`.
 */
export async function gatewayFor({ policyText = undefined, ...settings }, options = {}) {
  const data = tempFolder();
  const store = await openStore({ data });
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
export async function serveProcess(args, { env = {}, cwd = undefined, bin = BIN } = {}) {
  const child = spawn(process.execPath, [bin, 'serve', '--port', '0', ...args], {
    env: { ...process.env, ...env },
    cwd,
  });
  const closed = once(child, 'close');
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await closed;
  });
  let output = '';
  const url = await new Promise((resolve, reject) => {
    const read = (chunk) => {
      output += chunk;
      const found = /listening on (http[^\s"]+)/.exec(output);
      if (found) resolve(found[1]);
    };
    child.stdout.on('data', read);
    child.stderr.on('data', read);
    closed.then(() => reject(new Error(`sluis serve ended: ${output}`)));
  });
  return { url, child, closed, output: () => output };
}

export const approvalIdIn = (text) => /apr_[0-9a-f]{24}/.exec(text)?.[0];
