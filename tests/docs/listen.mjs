// Runs a command that starts a gateway, and ends it once it listens. Fails if it ends before that.
import { spawn } from 'node:child_process';
import { once } from 'node:events';

const [command, ...args] = process.argv.slice(2);
const child = spawn(command, args, { detached: true, stdio: ['ignore', 'pipe', 'inherit'] });
let listened = false;
child.stdout.on('data', (chunk) => {
  if (listened || !`${chunk}`.includes('listening on')) return;
  listened = true;
  process.kill(-child.pid, 'SIGTERM');
});
await once(child, 'close');
process.exitCode = listened ? 0 : 2;
