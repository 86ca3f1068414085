import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Cohorts, OTHERS_FIRST } from '../../src/text/cohort.ts';

beforeEach(() => vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] }));
afterEach(() => vi.useRealTimers());

const turnOfLoop = () => new Promise(setImmediate);

function watch(cohorts, count) {
  const seen = { started: 0 };
  for (let i = 0; i < count; i++) cohorts.join().then(() => seen.started++);
  return seen;
}

async function afterCohortOf(size) {
  const cohorts = new Cohorts();
  watch(cohorts, size);
  await turnOfLoop();
  return cohorts;
}

test('callers who come alone wait for no timer', async () => {
  const cohorts = new Cohorts();
  for (let i = 0; i < 3; i++) {
    const seen = watch(cohorts, 1);
    await turnOfLoop();
    expect(seen.started).toBe(1);
  }
});

test('a cohort passes one stage before the next', async () => {
  const cohorts = new Cohorts();
  const steps = [];
  const pass = async (name) => {
    await cohorts.join();
    steps.push(`${name} reads`);
    await OTHERS_FIRST;
    steps.push(`${name} scans`);
  };
  await Promise.all([pass('a'), pass('b')]);
  expect(steps).toEqual(['a reads', 'b reads', 'a scans', 'b scans']);
});

test('under load a caller waits until as many have come as last time', async () => {
  const cohorts = await afterCohortOf(3);
  const early = watch(cohorts, 2);
  await turnOfLoop();
  expect(early.started).toBe(0);
  const last = watch(cohorts, 1);
  await turnOfLoop();
  expect([early.started, last.started, vi.getTimerCount()]).toEqual([2, 1, 0]);
});

test('when the load ends, callers wait 2 ms at most, and soon not at all', async () => {
  const cohorts = await afterCohortOf(3);
  const startedAtOnce = [];
  for (let i = 0; i < 3; i++) {
    const seen = watch(cohorts, 1);
    await turnOfLoop();
    startedAtOnce.push(seen.started === 1);
    vi.advanceTimersByTime(2);
    await turnOfLoop();
    expect(seen.started).toBe(1);
  }
  expect(startedAtOnce).toEqual([false, false, true]);
});

test('a burst is split, and none of it waits for a later turn of the event loop', async () => {
  const cohorts = new Cohorts(4);
  const starts = Array.from({ length: 10 }, () => cohorts.join());
  let started = 0;
  for (const start of starts) start.then(() => started++);
  await turnOfLoop();
  expect([new Set(starts).size, started]).toEqual([3, 10]);
});
