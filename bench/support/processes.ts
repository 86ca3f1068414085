import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { Agent, createServer, request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { wireOf } from '../../tests/support/provider-formats.ts';
import { spawnServe } from '../../tests/support/serve.ts';

export async function inFolder(work) {
  const folder = mkdtempSync(join(tmpdir(), 'sluis-bench-'));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Runs `work` against `sluis serve` with default settings, in a process of its own. */
export const withGateway = (upstream, work) =>
  inFolder(async (folder) => {
    const { child, closed, listening } = spawnServe(['--upstream', upstream], { cwd: folder });
    try {
      return await work({ url: await listening, pid: child.pid });
    } finally {
      child.kill('SIGTERM');
      await closed;
    }
  });

/** A provider that neither parses nor keeps requests. `answer(response, wire)` writes each answer. */
export async function withProvider(answer, work) {
  const server = createServer({ keepAliveTimeout: 600_000 }, (incoming, response) => {
    const { 'x-protocol': protocol = 'chat', 'x-stream': stream } = incoming.headers;
    incoming.resume().on('end', () => {
      response.writeHead(200, { 'content-type': stream ? 'text/event-stream' : 'application/json' });
      answer(response, (reply) => wireOf({ protocol, stream: Boolean(stream), model: 'gpt-4o' }, reply));
    });
  });
  await once(server.listen(0, '127.0.0.1', 4096), 'listening');
  try {
    return await work(`http://127.0.0.1:${server.address().port}`);
  } finally {
    server.close().closeAllConnections();
  }
}

const agent = new Agent({ keepAlive: true, maxFreeSockets: 2000 });

/** Throws unless the answer is a 200 that releases its call, since a refusal would time something else. */
export async function post(url, { path, body }, headers = {}) {
  const options = {
    method: 'POST',
    agent,
    headers: { authorization: 'Bearer bench', 'content-type': 'application/json', ...headers },
  };
  const response = await new Promise((resolve, reject) =>
    request(url + path, options, resolve)
      .on('error', reject)
      .end(body),
  );
  const answer = await text(response);
  if (response.statusCode !== 200 || /\[sluis\]|"error"\s*:\s*\{/.test(answer))
    throw new Error(`${response.statusCode}: ${answer.slice(-600)}`);
}
