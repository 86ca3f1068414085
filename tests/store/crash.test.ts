import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';

test('a gateway that is killed under load has a record of every call that it released', async () => {
  const { stdout } = await promisify(execFile)(process.execPath, ['--import', 'tsx', 'bench/crash.ts', '--kills', '3']);
  expect(JSON.parse(stdout)).toMatchObject({ kills: 3, lost: 0, failed_verifications: 0 });
});
