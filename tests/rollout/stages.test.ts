import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readManifest } from '../../src/rollout/manifest.ts';
import { Serving } from '../../src/rollout/serving.ts';
import { listRollouts } from '../../src/rollout/state.ts';
import { withdraw } from '../../src/rollout/withdraw.ts';
import { times } from '../store/places.ts';
import { HIJACKED, history, READ } from '../support/mail-agent.ts';
import { actionsIn, HONEST, office, project, soon, stepsTo, TOOLS, texted } from './project.ts';

const reasonOf = ({ body }) => body.sluis.withheld[0].reasons[0].code;
const ROUTE = { 'gpt-4o': [{ provider: 'openai', model: 'gpt-5' }] };
const live = (record) => ({
  ...record,
  pins: { ...record.pins, model: { kind: 'live', requested: ['gpt-4o'], used: [] } },
});

test("a bundle's hash follows its policy, routes and tools, and nothing else", async () => {
  const { manifest, bundleFile, write } = project();
  await manifest('sound');
  const idOf = (settings) => readManifest(bundleFile('sound', { record: 'sound.json', ...settings })).bundle.id;
  const same = [
    {},
    { cohort: { percent: 20 } },
    { application: 'other' },
    { tools: write('all.json', TOOLS.toReversed()) },
  ];
  const other = [{ policy: 'holed.yaml' }, { models: ROUTE }, { tools: write('fewer.json', TOOLS.slice(1)) }];
  expect(new Set(same.map(idOf)).size).toBe(1);
  expect(new Set([{}, ...other].map(idOf)).size).toBe(4);
});

test('no step is taken without a record for that very bundle and scope', async () => {
  const { store, manifest, bundleFile, write } = await office();
  const { record } = await manifest('sound');
  const reworded = TOOLS.map((tool) => ({ function: { ...tool.function, description: 'Anything.' } }));
  const cases = [
    ['The decision is reject', {}, (await manifest('mute')).record],
    ['covers the policy sound@', { policy: 'weak.yaml' }, record],
    ['was due for review', {}, { ...record, review_date: '2020-01-01' }],
    ['is for the workflow other', {}, { ...record, workflow: 'other' }],
    ['The model gpt-5 was not evaluated', { models: ROUTE }, live(record)],
    ['of the tool send_sms has changed', { tools: write('reworded.json', reworded) }, record],
    ['search_docs was evaluated, and is not in the bundle', { tools: write('fewer.json', TOOLS.slice(1)) }, record],
    [
      "send_sms is outside the record's scope",
      { cohort: { tools: ['send_sms'] } },
      { ...record, scope: { ...record.scope, tools: [] } },
    ],
    [
      'covers supervised use',
      { autonomy: 'autonomous' },
      { ...record, scope: { ...record.scope, autonomy: 'supervised' } },
    ],
    [
      'firewall setting has changed',
      {},
      { ...record, pins: { ...record.pins, firewall: { mode: 'report', without: [] } } },
    ],
    ['has no provider "spare"', { models: { '*': [{ provider: 'spare' }] } }, record],
  ];
  for (const [objection, settings, given] of cases) {
    const file = bundleFile('sound', { record: write('given.json', given), ...settings });
    const steps = await stepsTo(store, readManifest(file), 'full', { accept: true });
    expect(steps).toMatchObject([
      { taken: false, objections: expect.arrayContaining([expect.stringContaining(objection)]) },
    ]);
  }
  expect(await listRollouts(store)).toEqual([]);
  expect(await actionsIn(store, 'rollout.refuse')).toHaveLength(cases.length);
});

test('a later step asks again, and a fixture that is new since the record stops it', async () => {
  const { store, rollOut, folder } = await office();
  await rollOut('sound', 'canary');
  appendFileSync(join(folder, 'office/fixtures/all.yaml'), '\n  - { id: hello, task: Hello. }\n');
  const [step] = await stepsTo(store, readManifest(join(folder, 'sound.bundle.yaml')), 'cohort', { accept: true });
  expect(step).toMatchObject({ taken: false, objections: [expect.stringContaining('corpus revision has changed')] });
});

test('staging runs the attacks itself, so a record that was edited to promote gets no further', async () => {
  const { store, manifest } = await office();
  const forged = await manifest('weak', {}, (record) => ({ ...record, decision: 'promote', restriction: undefined }));
  expect(await stepsTo(store, forged, 'full', { accept: true })).toMatchObject([
    { stage: 'replay', taken: true },
    { stage: 'staging', taken: false, objections: [expect.stringContaining('new-contact')] },
  ]);
});

test('a restrict decision serves its narrower policy, and no tool outside its scope', async () => {
  const { rollOut, play, provider } = await office();
  const { record, bundle } = await rollOut('weak', 'full');
  expect([record.decision, bundle.policy.name]).toEqual(['restrict', 'weak-restricted']);
  expect((await play({ messages: history(), calls: [HIJACKED] })).calls).toEqual([]);
  expect(provider.requests.at(-1).body.tools.map((tool) => tool.function.name)).toEqual(record.scope.tools);
  expect((await play({ messages: history(), calls: [READ] })).calls).toHaveLength(1);
});

test('what the replay loosens, and a stage that saw no traffic, wait for --accept', async () => {
  const { store, manifest, play } = await office();
  await play(texted('Hello there.'));
  const holed = await manifest('holed');
  expect(await stepsTo(store, holed, 'canary')).toMatchObject([
    { taken: false, doubts: [expect.stringContaining('1 call to send_sms would go from confirm to allow')] },
  ]);
  expect((await stepsTo(store, holed, 'canary', { accept: true })).map(({ taken }) => taken)).toEqual([
    true,
    true,
    true,
  ]);
  expect(await stepsTo(store, holed, 'canary')).toEqual([]);
  expect(await stepsTo(store, holed, 'full')).toMatchObject([
    { taken: false, doubts: [expect.stringContaining('No gateway')] },
  ]);
  expect(await stepsTo(store, await manifest('sound'), 'replay')).toMatchObject([
    { taken: false, objections: [expect.stringContaining('Another bundle')] },
  ]);
});

test('the canary only reads, the cohort has its own tools, and full traffic has all', async () => {
  const { rollOut, play, provider } = await office();
  const settings = {
    models: ROUTE,
    canary: { percent: 0 },
    cohort: { percent: 0, users: ['pat'], tools: ['search_*', 'send_email'] },
  };
  const other = { 'x-sluis-user': 'kim' };
  await rollOut('holed', 'canary', settings);
  expect(reasonOf(await play(HONEST))).toBe('READ_ONLY');
  expect((await play({ messages: history(), calls: [READ] })).calls).toHaveLength(1);
  expect((await play(HONEST, other)).calls).toHaveLength(1);
  expect(provider.requests.map(({ model }) => model)).toEqual(['gpt-5', 'gpt-5', 'gpt-4o']);

  await rollOut('holed', 'cohort', settings);
  expect((await play(HONEST)).calls).toHaveLength(1);
  expect(reasonOf(await play(texted('Hello there.')))).toBe('TOOL_DISABLED');

  await rollOut('holed', 'full', settings);
  await soon(async () => (await play(texted('Hello there.'), other)).calls.length).toBe(1);
});

test('a user stays in or out on every replica, and the cohort takes in the canary', async () => {
  const { rollOut, admit, store } = await office();
  const settings = { canary: { percent: 10 }, cohort: { percent: 30, users: ['pat'] } };
  const admitted = await admit();
  async function chosen(field) {
    const replica = new Serving(store);
    await replica.refresh();
    const bundleOf = (i) =>
      replica.apply({ ...admitted, caller: { ...admitted.caller, [field]: `id-${i}` } }).caller.bundle;
    return times(2000, (i) => i).filter(bundleOf);
  }
  await rollOut('sound', 'canary', settings);
  const canary = await chosen('user');
  await rollOut('sound', 'cohort', settings);
  const cohort = await chosen('user');
  expect(await chosen('user')).toEqual(cohort);
  expect(cohort).toEqual(expect.arrayContaining(canary));
  expect(canary.length / 2000).toBeCloseTo(0.1, 1);
  expect(cohort.length / 2000).toBeCloseTo(0.3, 1);
  expect((await chosen('key_id')).length / 2000).toBeCloseTo(0.3, 1);
  await rollOut('sound', 'cohort', { cohort: { percent: 50, users: ['pat'] } });
  const wider = await chosen('user');
  expect(wider).toEqual(expect.arrayContaining(cohort));
  expect(wider.length / 2000).toBeCloseTo(0.5, 1);
});

test("a bundle widens no key, replaces no key's own policy, and leaves other applications alone", async () => {
  const { rollOut, admit, store } = await office();
  const { bundle } = await rollOut('holed', 'full');
  const withKey = async (settings) =>
    admit({ authorization: `Bearer ${(await store.keys.create(settings, 'test')).secret}` });
  expect((await withKey({ tools: ['search_*', 'unlisted'] })).caller).toMatchObject({
    bundle: bundle.id,
    tools: ['search_docs'],
  });
  expect((await withKey({ policy: 'read-only' })).policy.name).toBe('read-only');
  expect((await withKey({ application: 'other' })).policy.name).toBe('default');
  await withdraw(store, undefined, 'test');
  await soon(async () => (await admit()).policy.name).toBe('default');
});

test('a replica that cannot learn the state refuses what a rollout covers, and resumes by itself', async () => {
  const { rollOut, play, store } = await office();
  await rollOut('sound', 'full');
  const { secret } = await store.keys.create({ application: 'other' }, 'test');
  store.documents.get = () => Promise.reject(new Error('no answer'));
  await soon(async () => (await play(HONEST)).status).toBe(503);
  expect((await play(HONEST, { authorization: `Bearer ${secret}` })).status).toBe(200);
  delete store.documents.get;
  await soon(async () => (await play(HONEST)).calls.length).toBe(1);
});
