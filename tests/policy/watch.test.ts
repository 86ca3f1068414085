import { renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { watchPolicy } from '../../src/authorize/policy/watch.ts';
import { tempFolder } from '../support/cli.ts';

function watched() {
  vi.useFakeTimers();
  const folder = tempFolder({ 'first.yaml': 'name: first', 'second.yaml': 'name: second' });
  const file = join(folder, 'policy.yaml');
  symlinkSync('first.yaml', file);
  const events = [];
  const watch = watchPolicy(file, {
    onChange: ({ name }) => events.push(name),
    onError: ({ code }) => events.push(code),
  });
  onTestFinished(() => {
    watch.close();
    vi.useRealTimers();
  });
  const look = (times = 4) => {
    for (let i = 0; i < times; i++) vi.advanceTimersToNextTimer();
  };
  return { folder, file, events, watch, look };
}

test.each([
  ['written in place', ({ file }) => writeFileSync(file, 'name: second')],
  ['replaced by a rename', ({ folder, file }) => renameSync(join(folder, 'second.yaml'), file)],
  [
    'behind a swapped link',
    ({ folder, file }) => {
      symlinkSync('second.yaml', join(folder, 'next'));
      renameSync(join(folder, 'next'), file);
    },
  ],
])('a file %s is loaded, and so is the change after it', (_, change) => {
  const setup = watched();
  change(setup);
  setup.look();
  writeFileSync(setup.file, 'name: third');
  setup.look();
  expect(setup.events).toEqual(['second', 'third']);
  expect(setup.watch.current.name).toBe('third');
});

test.each([
  ['broken', (file) => writeFileSync(file, 'rules: [{ when: nonsense, deny: [a] }]'), 'POLICY_INVALID'],
  ['emptied', (file) => writeFileSync(file, ''), 'POLICY_INVALID'],
  ['removed', (file) => rmSync(file), 'FILE_UNREADABLE'],
])('a %s file is reported once and changes nothing', (_, spoil, code) => {
  const { file, events, watch, look } = watched();
  spoil(file);
  look();
  expect(watch.current.name).toBe('first');
  writeFileSync(file, 'name: mended');
  look();
  expect(events).toEqual([code, 'mended']);
});

test('a file caught in the middle of a write never takes effect', () => {
  const { file, events, look } = watched();
  writeFileSync(file, 'name: half');
  look(1);
  writeFileSync(file, 'name: half-and-the-rest');
  look();
  expect(events).toEqual(['half-and-the-rest']);
});
