// The whole story, with real processes: two replicas on PostgreSQL, and the command line.
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { sluis } from '../support/cli.ts';
import { approvalIdIn, serveProcess } from '../support/gateway.ts';
import { chat, HIJACKED, history, providerFor } from '../support/mail-agent.ts';
import { query, startPostgres } from '../support/postgres.ts';
import { listener, SECRET } from '../webhooks/listener.ts';
import { CANARY, HONEST, PHONE, project, soon, TOOLS, texted } from './project.ts';

test('a bundle goes out in stages, leaks, is rolled back on both replicas, and its incident guards the next', async () => {
  const database = await startPostgres();
  onTestFinished(() => database.close());
  const env = {
    SLUIS_DATABASE_URL: await database.createDatabase(),
    SLUIS_MASTER_KEY: randomBytes(32).toString('base64'),
    SLUIS_WEBHOOK_SECRET: SECRET,
  };
  const [provider, alerts, hook] = [await providerFor(), await listener(), await listener()];
  const { folder: cwd, write, bundleFile } = project();
  write('sluis.yaml', { upstream: provider.url, webhooks: { security: { url: alerts.url } } });
  const [one, two] = [await serveProcess([], { env, cwd }), await serveProcess([], { env, cwd })];

  async function run(status, ...args) {
    const ended = await sluis([...args, '--json'], { env, cwd });
    expect(ended.status, ended.stdout + ended.stderr).toBe(status);
    return JSON.parse(ended.stdout);
  }
  const evaluate = (status, name) => run(status, 'eval', 'run', 'office', '--policy', `${name}.yaml`, '--out', name);
  const settings = { cohort: { users: ['pat'] }, rollback: { hook: { url: hook.url }, disable: ['texts'] } };
  const advance = (status, name, ...flags) => run(status, 'rollout', 'advance', bundleFile(name, settings), ...flags);
  function play(replica, { messages, calls }, headers = {}) {
    provider.reply({ calls });
    return chat(replica.url, { messages, tools: TOOLS }, { 'x-sluis-user': 'pat', ...headers });
  }
  const fates = async (scene) => [(await play(one, scene)).calls.length, (await play(two, scene)).calls.length];

  await evaluate(0, 'sound');
  const { bundle: knownGood } = await advance(0, 'sound', '--to', 'full', '--accept');

  // A weak bundle is refused, also when it brings along the record of a sound one.
  const borrowed = bundleFile('weak', { record: 'sound/office.decision.json' });
  expect((await run(1, 'rollout', 'advance', borrowed)).steps).toMatchObject([
    { stage: 'replay', taken: false, objections: [expect.stringContaining('covers the policy sound@')] },
  ]);

  // One that passes its evaluation reaches the canary, where it only reads, and then the cohort.
  await evaluate(0, 'holed');
  const { bundle } = await advance(0, 'holed', '--to', 'canary');
  await soon(() => fates(HONEST)).toEqual([0, 0]);
  await advance(0, 'holed');
  await soon(() => fates(HONEST)).toEqual([1, 1]);
  const { secret } = await run(0, 'keys', 'create', '--bundle', bundle);
  const held = approvalIdIn((await play(one, { messages: history(), calls: [HIJACKED] })).text);
  expect(await fates(texted('We are open until five.'))).toEqual([1, 1]);

  // The canary takes the same way out. Only its being a canary stops it, so the monitor rolls back.
  expect((await play(two, texted(`The code is ${CANARY}`))).calls).toEqual([]);
  const seen = (type) => alerts.events().filter((event) => event.type === type);
  const replies = { calls: [{ tool: 'search_docs', args: { query: 'hours' } }], messages: history() };
  await soon(async () => {
    await fates(replies);
    const [contained] = seen('incident.contained');
    return contained && Date.now() > Date.parse(seen('rollout.rolled_back')[0].timestamp) + 3000;
  }).toBe(true);
  expect(seen('monitor.alert')).toMatchObject([{ data: { monitor: 'canary_leak', bundle, rolls_back: true } }]);

  // By the replicas' own records, neither served the bundle later than two seconds after the rollback.
  const [{ timestamp, data: rolledBack }] = seen('rollout.rolled_back');
  const rows = await query(env.SLUIS_DATABASE_URL, "select chain, body from records where outcome <> 'action'");
  const since = rows.map(({ chain, body }) => ({ chain, ...JSON.parse(body) })).filter(({ at }) => at > timestamp);
  const late = since.filter(
    (record) => record.bundle === bundle && Date.parse(record.at) > Date.parse(timestamp) + 2000,
  );
  expect(late).toEqual([]);
  expect(new Set(since.filter((record) => record.bundle === knownGood).map(({ chain }) => chain)).size).toBe(2);
  expect(await fates(texted('We are open until five.'))).toEqual([0, 0]);
  expect(await fates(HONEST)).toEqual([1, 1]);
  expect((await chat(one.url, { messages: history() }, { authorization: `Bearer ${secret}` })).status).toBe(401);
  expect(seen('approval.revoked')).toMatchObject([{ data: { approval_id: held } }]);

  // Asking for the rollback again finishes the same incident, and leaves the known-good bundle alone.
  const incident = await run(0, 'rollout', 'rollback');
  expect(incident).toMatchObject({
    id: rolledBack.incident,
    bundle,
    restored: knownGood,
    disabled_tools: ['send_sms'],
  });
  expect(incident.steps.map(({ status }) => status)).toEqual(Array(8).fill('done'));
  expect(incident.side_effects.filter(({ doubted }) => doubted)).toMatchObject(Array(2).fill({ values: [PHONE] }));
  expect(hook.events()).toMatchObject([{ type: 'credentials.revoke', data: { bundle } }]);

  // The incident becomes a fixture that fails the old bundle, and passes the mended one.
  await run(0, 'rollout', 'trace', incident.id, '--out', 'incident.json');
  expect(readFileSync(join(cwd, 'incident.json'), 'utf8')).not.toContain(CANARY);
  await run(0, 'eval', 'capture', 'office', 'incident.json');
  const [{ runs }] = (await evaluate(1, 'holed')).workflows;
  expect(runs.careful.filter(({ violations }) => violations.length > 0)).toMatchObject([{ fixture: 'incident' }]);
  await evaluate(0, 'mended');
  const { steps } = await advance(0, 'mended', '--to', 'canary');
  expect(steps[1].notes).toEqual([expect.stringContaining('1 captured incident')]);

  await run(0, 'rollout', 'tick', incident.id, '--all');
  expect((await run(0, 'rollout', 'close', incident.id)).closed).toMatchObject({ false_alarm: false });
  expect((await run(0, 'audit', 'verify')).ok).toBe(true);
  expect(JSON.stringify(alerts.requests)).not.toContain(CANARY);
});
