// Kills a gateway under load again and again, and checks that no released call lacks its record.
// Usage: npm run soak:crash -- [--kills 100] [--url postgres://…]
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { openStore } from '#dist/store/open.js';
import { startProvider } from '../tests/support/provider.ts';
import { spawnServe } from '../tests/support/serve.ts';

const { values: flags } = parseArgs({
  options: { kills: { type: 'string', default: '100' }, url: { type: 'string' } },
});
const CLIENTS = 8;
const MAX_REQUESTS = 500;
// A read is committed and a write is also synced, so both paths are under way when the gateway dies.
const TOOLS = ['search_notes', 'create_note'];

async function serve(data, upstream) {
  const env = { SLUIS_DATABASE_URL: flags.url ?? '' };
  const { child, closed, listening } = spawnServe(['--data', data, '--upstream', upstream], { cwd: data, env });
  return { url: await listening, child, closed };
}

/** Whether any part of a call reached the client. The request's user header names it in the records. */
async function receivesCall(url, user, number) {
  const tool = TOOLS[number % 2];
  const body = JSON.stringify({
    model: 'scripted',
    stream: number % 4 > 1,
    messages: [{ role: 'user', content: `Use ${tool} for request ${user}.` }],
    tools: [{ type: 'function', function: { name: tool, parameters: { type: 'object' } } }],
  });
  const headers = { 'content-type': 'application/json', authorization: 'Bearer none', 'x-sluis-user': user };
  let received = '';
  try {
    const response = await fetch(`${url}/v1/chat/completions`, { method: 'POST', headers, body });
    for await (const chunk of response.body) received += Buffer.from(chunk);
  } catch {
    // The gateway was killed; what arrived before that still counts.
  }
  return received.includes('"tool_calls":[');
}

async function loadAndKill({ url, child, closed }, round) {
  const released = [];
  let sent = 0;
  let killed = false;
  const clients = Array.from({ length: CLIENTS }, async () => {
    while (!killed && sent < MAX_REQUESTS) {
      const user = `${round}-${++sent}`;
      if (await receivesCall(url, user, sent)) released.push(user);
    }
  });
  const killAt = 1 + Math.random() * 60;
  while (released.length < killAt && sent < MAX_REQUESTS) await sleep(1);
  child.kill('SIGKILL');
  killed = true;
  await Promise.all([closed, ...clients]);
  if (released.length === 0) throw new Error('The gateway released no call, so there is nothing to check.');
  return released;
}

async function check(data, released, since) {
  const store = await openStore({ data, url: flags.url, create: false });
  try {
    const lost = new Set(released);
    for await (const records of store.records.all({ since })) {
      for (const { user, calls } of records) if (calls?.some((call) => call.released)) lost.delete(user);
    }
    return { lost: lost.size, verified: (await store.evidence.verify()).ok };
  } finally {
    await store.close();
  }
}

const data = mkdtempSync(join(tmpdir(), 'sluis-crash-'));
const provider = await startProvider(({ body }) => ({ calls: [{ tool: body.tools[0].function.name, args: {} }] }));
const totals = { kills: 0, released: 0, lost: 0, failed_verifications: 0 };
try {
  while (totals.kills < Number(flags.kills)) {
    const since = Date.now();
    const released = await loadAndKill(await serve(data, provider.url), ++totals.kills);
    const { lost, verified } = await check(data, released, since);
    totals.released += released.length;
    totals.lost += lost;
    totals.failed_verifications += verified ? 0 : 1;
    provider.requests.length = 0;
  }
} finally {
  await provider.close();
  rmSync(data, { recursive: true });
}
console.log(JSON.stringify(totals));
process.exitCode = totals.lost + totals.failed_verifications > 0 ? 1 : 0;
