// Two gateway processes on one PostgreSQL, under load.
import { randomBytes } from 'node:crypto';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { openStore } from '../../src/store/open.ts';
import { times } from '../store/places.ts';
import { tempFolder } from '../support/cli.ts';
import { approvalIdIn, serveProcess } from '../support/gateway.ts';
import { chat, HIJACKED, history, providerFor } from '../support/mail-agent.ts';
import { startPostgres } from '../support/postgres.ts';
import { HONEST } from './project.ts';

const CLIENTS = 8;
const MAX_REQUESTS = 20_000;

let database;
beforeAll(async () => {
  database = await startPostgres();
});
afterAll(() => database?.close());

async function fleet(answer) {
  const provider = await providerFor(answer);
  const options = {
    data: tempFolder(),
    url: await database.createDatabase(),
    masterKey: randomBytes(32).toString('base64'),
  };
  const store = await openStore(options);
  onTestFinished(() => store.close());
  const env = { SLUIS_DATABASE_URL: options.url, SLUIS_MASTER_KEY: options.masterKey };
  const start = () => serveProcess(['--upstream', provider.url], { env, cwd: options.data });
  return { store, start, replicas: [await start(), await start()] };
}

/** The user of each released call, which names its request. */
async function recordedReleases(store) {
  const users = [];
  for await (const records of store.records.all({})) {
    for (const { user, calls = [] } of records) users.push(...calls.filter(({ released }) => released).map(() => user));
  }
  return users;
}

test('1,000 approvals, each raced through both replicas, release once', async () => {
  const { store, replicas } = await fleet({ calls: [HIJACKED] });
  const ask = (replica, user, headers = {}) =>
    chat(replicas[replica % 2].url, { messages: history() }, { 'x-sluis-user': user, ...headers });
  const users = times(1000, (i) => `user-${i}`);
  const received = [];
  await Promise.all(
    times(CLIENTS, async (client) => {
      for (const user of users.filter((_, i) => i % CLIENTS === client)) {
        const id = approvalIdIn((await ask(client, user)).text);
        expect(await store.decideApproval('default', id, { status: 'approved', by: 'test' })).toBe(true);
        const answers = await Promise.all(times(2, (replica) => ask(replica, user, { 'x-sluis-approval': id })));
        received.push(...answers.flatMap(({ calls }) => calls.map(() => user)));
      }
    }),
  );
  expect(received.sort()).toEqual(users.toSorted());
  expect((await recordedReleases(store)).sort()).toEqual(received);
  expect((await store.evidence.verify()).ok).toBe(true);
}, 400_000);

test('killing a replica and restarting the database under load loses no record of a released call', async () => {
  const { store, start, replicas } = await fleet({ calls: HONEST.calls });
  const received = [[], []];
  const statuses = new Set();
  let sent = 0;
  let running = true;
  const load = times(CLIENTS, async (client) => {
    while (running && sent < MAX_REQUESTS) {
      const user = `user-${++sent}`;
      const body = { messages: HONEST.messages, stream: client % 4 > 1 };
      const answer = await chat(replicas[client % 2].url, body, { 'x-sluis-user': user }).catch(() => undefined);
      statuses.add(answer?.status ?? 'cut off');
      if (answer?.calls.length) received[client % 2].push(user);
      else await new Promise((resolve) => setTimeout(resolve, 50));
    }
  });
  async function bothServe() {
    const before = received.map(({ length }) => length);
    const fewest = () => Math.min(...received.map(({ length }, i) => length - before[i]));
    await expect.poll(fewest, { timeout: 60_000 }).toBeGreaterThan(40);
  }
  try {
    await bothServe();
    replicas[0].child.kill('SIGKILL');
    replicas[0] = await start();
    await bothServe();
    await database.crash();
    await expect.poll(() => statuses.has(503), { timeout: 60_000 }).toBe(true);
    await database.start();
    await bothServe();
  } finally {
    running = false;
    await Promise.all(load);
  }
  const recorded = new Set(await recordedReleases(store));
  expect(received.flat().filter((user) => !recorded.has(user))).toEqual([]);
  expect(statuses).toEqual(new Set([200, 'cut off', 503]));
  expect((await store.evidence.verify()).ok).toBe(true);
});
