// The manual's checks must be able to fail.
import { expect, test } from 'vitest';
import { callsIn, callsInSpan, parseCall } from './commands.ts';
import { runProgram } from './reader.ts';
import { loadSettings } from './settings.ts';

test.each([
  ['sluis surf', /too many arguments/],
  ['sluis keys rotate', /unknown command/],
  ['A=b sluis serve \\\n --prot 1 # a comment', /unknown option/],
  ['cat a | npx sluis serve --mode loud', /invalid/],
  ['sluis keys revoke', /missing required/],
])('the command line %j is refused', async (line, problem) => {
  const [{ args }] = callsIn(line);
  await expect(parseCall(args)).rejects.toThrow(problem);
});

test('in prose a value may be a placeholder, and each alternative counts', async () => {
  const calls = ['sluis serve [--port N]', 'sluis keys revoke|rotate'].flatMap(callsInSpan);
  const results = await Promise.allSettled(calls.map(({ args }) => parseCall(args, { inProse: true })));
  expect(results.map(({ status }) => status)).toEqual(['fulfilled', 'fulfilled', 'rejected']);
});

test('a misspelled setting is no file of any kind', () => {
  expect(loadSettings('port: 1')).toBe('sluis.yaml');
  expect(() => loadSettings('prot: 1')).toThrow('no file that sluis reads');
});

test.each([
  [{ code: "import { missing } from 'sluis';" }, /missing/],
  [{ code: "console.log('a b c')", output: 'a … d' }, /to match/],
])('the program %j fails', (block, problem) =>
  expect(runProgram({ language: 'js', ...block })).rejects.toThrow(problem),
);
