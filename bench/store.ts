// The cost of a commit, and the console's queries on a large store.
// Usage: npm run bench -- store [--records 1000000] [--data DIR] [--url postgres://…]
// With --data or --url the store is kept, and a later run adds only the records that it lacks.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { parseArgs } from 'node:util';
import { openStore } from '#dist/store/open.js';
import { commitOf, item, randomHash, recordedCall } from '../tests/store/samples.ts';
import { query } from '../tests/support/postgres.ts';

const { values: flags } = parseArgs({
  options: { records: { type: 'string', default: '1000000' }, data: { type: 'string' }, url: { type: 'string' } },
});
const DAY = 86_400_000;
const KEYS = 200;

const cpuMicroseconds = (since) => Object.values(process.cpuUsage(since)).reduce((sum, part) => sum + part);
const keyId = (i) => `key_${String(i).padStart(12, '0')}`;

/** 20 tenants, 200 keys and 50 tools. One request in 20 has a flagged source, and one in 50 is stopped. */
function sample(i, at, conversation) {
  const key = Math.floor(Math.random() * KEYS);
  const stopped = i % 50 === 0;
  const flagged = { scan: 'suspicious', risk_score: 0.7, source_uri: `https://site${i % 9973}.example/` };
  return commitOf({
    at: new Date(at).toISOString(),
    tenant: `tenant${key % 20}`,
    application: `application${key % 40}`,
    key_id: keyId(key),
    conversation,
    mode: key % 2 ? 'report' : 'enforce',
    outcome: stopped ? 'escalated' : 'allowed',
    items: [item(i % 20 === 0 ? flagged : {})],
    calls: [recordedCall(`tool${Math.floor(Math.random() * 50)}`, stopped ? 'confirm' : 'allow')],
  });
}

async function fill(store, records) {
  const present = Object.values(await store.records.end()).reduce((sum, seq) => sum + seq, 0);
  const start = Date.now() - 30 * DAY;
  let conversation = randomHash();
  for (let first = present; first < records; first += 2000) {
    const commits = [];
    for (let i = first; i < Math.min(first + 2000, records); i++) {
      if (i % 10 === 0) conversation = randomHash();
      commits.push(store.commit(sample(i, start + (i / records) * 30 * DAY, conversation)));
    }
    await Promise.all(commits);
  }
}

async function commitCost(store, name, makeCommit) {
  const run = async (count) => {
    const commits = Array.from({ length: count }, (_, i) => makeCommit(i));
    const before = process.cpuUsage();
    const client = async () => {
      while (commits.length > 0) await store.commit(commits.pop());
    };
    await Promise.all(Array.from({ length: 8 }, client));
    return cpuMicroseconds(before) / count;
  };
  await run(4000);
  const bytes = JSON.stringify(makeCommit(1).record).length;
  console.log(`commit of ${bytes} bytes, 8 at once, ${name}: ${(await run(16_000)).toFixed(0)} µs of CPU`);
}

async function timeQueries({ records, reports }) {
  const { items, next } = await records.search();
  const queries = {
    'newest page': () => records.search(),
    'next page': () => records.search({ cursor: next }),
    'by tenant': () => records.search({ tenants: ['tenant7'] }),
    'by time': () => records.search({ since: Date.now() - 21 * DAY, until: Date.now() - 20 * DAY }),
    'by outcome': () => records.search({ outcome: 'escalated' }),
    'by key': () => records.search({ key_id: keyId(7) }),
    'by application and tool': () => records.search({ application: 'application7', tool: 'tool7' }),
    'no match: outcome': () => records.search({ outcome: 'blocked' }),
    'no match: tool': () => records.search({ tool: 'absent' }),
    'no match: tenants and key': () => records.search({ tenants: ['tenant1', 'tenant2'], key_id: keyId(3) }),
    trace: () => records.trace(items[0].conversation),
    'outcomes by hour': () => reports.outcomes(),
    'usage by tenant': () => reports.usage('tenant'),
    'usage by key': () => reports.usage('key'),
    'riskiest sources': () => reports.riskiestSources(),
    'would have stopped': () => reports.wouldHaveStopped(),
  };
  const delay = monitorEventLoopDelay({ resolution: 1 });
  delay.enable();
  const rows = {};
  for (const [name, ask] of Object.entries(queries)) {
    const runs = [];
    for (let i = 0; i < 5; i++) {
      const [clock, before] = [performance.now(), process.cpuUsage()];
      await ask();
      runs.push({ ms: Math.round(performance.now() - clock), cpu_ms: Math.round(cpuMicroseconds(before) / 1000) });
    }
    rows[name] = runs.sort((a, b) => a.ms - b.ms)[2];
  }
  console.table(rows);
  console.log(`medians of 5; longest pause of the event loop meanwhile: ${(delay.max / 1e6).toFixed(0)} ms`);
}

const data = flags.data ?? mkdtempSync(join(tmpdir(), 'sluis-bench-'));
const store = await openStore({ data, url: flags.url });
try {
  await fill(store, Number(flags.records));
  const note = () => ({ kind: 'echo', key: randomHash(), value: randomHash(), ttl: 3600 });
  await commitCost(store, 'one key and conversation', () => commitOf({ conversation: 'one' }));
  await commitCost(store, 'one key, new conversations', () => commitOf());
  await commitCost(store, 'the same with 3 notes', () => commitOf({}, { notes: [note(), note(), note()] }));
  await commitCost(store, `${KEYS} keys, new conversations`, (i) => sample(i, Date.now(), randomHash()));
  // Autovacuum does this within minutes. Until then PostgreSQL cannot search by the index alone.
  if (flags.url) await query(flags.url, 'vacuum analyze');
  await timeQueries(store);
} finally {
  await store.close();
  if (!flags.data) rmSync(data, { recursive: true });
}
