import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test, vi } from 'vitest';
import { tempFolder } from '../support/cli.ts';
import { logRestarts, newPlace } from './places.ts';
import { commitOf } from './samples.ts';

const worker = vi.hoisted(() => ({ url: undefined }));
vi.mock('../../src/package.ts', async (original) => ({ ...(await original()), packageFile: () => worker.url }));

test.each([
  ['cannot load', 'throw new Error("broken")'],
  ['exits', 'process.exit(1)'],
])('when the worker for the log %s, commits go on and SQLite empties the log itself', async (_, source) => {
  worker.url = pathToFileURL(join(tempFolder({ 'worker.mjs': source }), 'worker.mjs'));
  const { store } = await newPlace();
  for (let i = 0; i < 2000; i++) await store.commit(commitOf());
  expect(logRestarts(store)).toBeGreaterThan(0);
  expect(await store.evidence.verify()).toMatchObject({ ok: true, records: 2000 });
});
