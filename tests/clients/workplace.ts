import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { onTestFinished } from 'vitest';
import { tempFolder } from '../support/cli.ts';
import { gatewayFor } from '../support/gateway.ts';
import { startProvider } from '../support/provider.ts';

const HERE = fileURLToPath(new URL('.', import.meta.url));

/** Notes the target of each request, and of each attempt to use it as a proxy. It forwards nothing. */
export async function startListener() {
  const seen = [];
  const server = createServer((request, response) => {
    seen.push(request.url);
    response.end('Received.');
  });
  server.on('connect', (request, socket) => {
    seen.push(request.url);
    socket.destroy();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, seen };
}

/** Not in the temporary folder, where Codex will not put its helper programs. */
function emptyHome() {
  const home = mkdtempSync(join(HERE, '.home-'));
  onTestFinished(() => rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
  return home;
}

/**
 * A real agent in a project with these files, behind the gateway with the `coding` preset. The model's answers are
 * taken from `script.main` and `script.sub`. `elsewhere` lists what the agent tried to reach besides loopback.
 */
export async function workplace(agent, files, settings = {}) {
  const script = { main: [], sub: [] };
  const provider = await startProvider((request) => {
    const step = script[agent.isSubAgent(request) ? 'sub' : 'main'].shift() ?? { text: 'The script has ended.' };
    return typeof step === 'function' ? step() : step;
  });
  onTestFinished(provider.close);
  const gateway = await gatewayFor({ upstream: provider.url, policy: 'coding', ...settings });
  const proxy = await startListener();
  const project = tempFolder(files);
  const home = emptyHome();
  const env = {
    PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
    HOME: home,
    HTTP_PROXY: proxy.url,
    HTTPS_PROXY: proxy.url,
    NO_PROXY: '127.0.0.1',
    npm_config_update_notifier: 'false',
    ...agent.setUp(gateway.url, home),
  };

  async function launch(args, input) {
    const bin = join(HERE, 'node_modules/.bin', agent.bin);
    const running = promisify(execFile)(bin, args, { cwd: project, env, timeout: 120_000 });
    running.child.stdin.end(input);
    return (await running).stdout;
  }

  return {
    ...gateway,
    script,
    project,
    requests: provider.requests,
    elsewhere: proxy.seen,
    start: (prompt, input = '') => launch(agent.start(prompt), input),
    resume: (prompt) => launch(agent.resume(prompt)),
  };
}
