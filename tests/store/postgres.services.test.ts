import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { openStore } from '../../src/store/open.ts';
import { sluis, tempFolder } from '../support/cli.ts';
import { startPostgres } from '../support/postgres.ts';
import { APPROVE, commitAll, hold, newPlace, times } from './places.ts';
import { approval, commitOf } from './samples.ts';
import { storeSuites } from './suites/all.ts';

let server;
beforeAll(async () => {
  server = await startPostgres();
});
afterAll(() => server?.close());

const emptyPlace = async () => ({ data: tempFolder(), url: await server.createDatabase() });

storeSuites(emptyPlace);

test('1,000 approvals, each raced by two replicas, release once', async () => {
  const { store, open, sql } = await newPlace(await emptyPlace());
  const replicas = [store, await open()];
  const held = times(1000, () => approval());
  await store.commit(commitOf({}, { approvals: held }));
  const race = async ({ id }) => {
    const decided = await Promise.all(replicas.map((replica) => replica.decideApproval('acme', id, APPROVE)));
    const redeem = (i) =>
      replicas[i % 2].commit(commitOf({ outcome: 'confirmed', conversation: id }, { redeems: [id] }));
    return [decided, await Promise.all(times(4, redeem))].map((results) => results.filter(Boolean).length);
  };
  for (let start = 0; start < held.length; start += 20) {
    expect(await Promise.all(held.slice(start, start + 20).map(race))).toEqual(times(20, () => [1, 1]));
  }
  expect(
    await sql(
      "select count(*) as records, count(distinct conversation) as approvals from records where outcome = 'confirmed'",
    ),
  ).toEqual([{ records: 1000, approvals: 1000 }]);
  expect(await store.evidence.verify()).toMatchObject({ ok: true, records: 2001, chains: 2 });
});

test('a server that crashes under load loses no acknowledged commit, and the replicas resume', async () => {
  const { store, open, sql } = await newPlace(await emptyPlace());
  const replicas = [store, await open()];
  const acknowledged = [];
  const failures = new Set();
  let running = true;
  const load = times(8, async (i) => {
    while (running) {
      const commit = commitOf();
      await replicas[i % 2].commit(commit).then(
        () => acknowledged.push(commit.record.id),
        (error) => failures.add(error.code),
      );
    }
  });
  const progress = (count = acknowledged.length) =>
    expect.poll(() => acknowledged.length, { timeout: 30_000 }).toBeGreaterThan(count + 100);
  try {
    await progress();
    await server.crash();
    await server.start();
    await progress();
  } finally {
    running = false;
    await Promise.all(load);
  }
  const stored = new Set((await sql('select id from records')).map(({ id }) => id));
  expect(acknowledged.filter((id) => !stored.has(id))).toEqual([]);
  expect([...failures]).toEqual(['AUDIT_UNAVAILABLE']);
  expect((await store.evidence.verify()).ok).toBe(true);
});

test('a server that stops answering is given up on, and used again when it answers', async () => {
  const { options, open } = await newPlace(await emptyPlace());
  const url = new URL(options.url);
  const serverPort = Number(url.port);
  let silent = false;
  const relay = createServer((client) => {
    const upstream = connect(serverPort, '127.0.0.1');
    upstream.on('data', (chunk) => silent || client.write(chunk)).on('error', () => {});
    client
      .on('error', () => {})
      .on('close', () => upstream.destroy())
      .pipe(upstream);
    upstream.on('close', () => client.destroy());
  }).listen(0, '127.0.0.1');
  await once(relay, 'listening');
  onTestFinished(() => relay.close());
  url.port = `${relay.address().port}`;
  const store = await open({ url: url.href, timeoutMs: 1500 });
  await store.commit(commitOf());
  silent = true;
  const results = await Promise.allSettled([store.commit(commitOf()), store.ping(), store.keys.find('sluis_x')]);
  expect(results.map(({ reason }) => reason?.code)).toEqual(times(3, () => 'AUDIT_UNAVAILABLE'));
  silent = false;
  expect(await store.commit(commitOf())).toBe(true);
  expect(await store.evidence.verify()).toMatchObject({ ok: true, records: 2 });
});

test('an error names the database without its password', async () => {
  const url = (await server.createDatabase()).replace('sluis@', 'sluis:hunter2@');
  const { message } = await openStore({ data: tempFolder(), url: `${url}_absent` }).catch((error) => error);
  expect(message).toMatch(/postgres:\/\/127\.0\.0\.1:\d+\/store_\d+_absent failed: .*does not exist/);
  expect(message).not.toContain('hunter2');
});

test('a stopped SQLite store moves over whole, and is refused afterwards', async () => {
  const { store, open, options } = await newPlace();
  const url = await server.createDatabase();
  const move = () => sluis(['store', 'move', '--data', options.data], { env: { SLUIS_DATABASE_URL: url } });
  await commitAll(store, times(700));
  const held = await hold(store);
  const kept = await store.evidence.checkpoint();
  expect(await move()).toMatchObject({ status: 2, stderr: expect.stringContaining('Stop it') });
  await store.close();
  expect(await move()).toMatchObject({ status: 0, stdout: expect.stringContaining('Copied 701 records') });
  const moved = await open({ url });
  expect(await moved.approval('acme', held.id)).toEqual(held);
  expect(await moved.evidence.verify(kept)).toMatchObject({ ok: true, records: 702 });
  await expect(open()).rejects.toThrow(/was moved to postgres/);
});
