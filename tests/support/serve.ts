// For tests and benchmarks alike, so it does not import the test runner.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { fileURLToPath } from 'node:url';

export const BIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

const KEPT_OUTPUT = 100_000;

/** `sluis serve` on a free port, in a process that the caller ends. `listening` resolves to its URL. */
export function spawnServe(args, { env = {}, cwd = undefined, bin = BIN } = {}) {
  const child = spawn(process.execPath, [bin, 'serve', '--port', '0', ...args], {
    env: { ...process.env, ...env },
    cwd,
  });
  const closed = once(child, 'close');
  let output = '';
  const listening = new Promise((resolve, reject) => {
    let url;
    const read = (chunk) => {
      output = output.slice(-KEPT_OUTPUT) + chunk;
      url ??= /listening on (http[^\s"]+)/.exec(output)?.[1];
      if (url) resolve(url);
    };
    child.stdout.on('data', read);
    child.stderr.on('data', read);
    closed.then(() => reject(new Error(`sluis serve ended: ${output}`)));
  });
  return { child, closed, listening, output: () => output };
}

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}
