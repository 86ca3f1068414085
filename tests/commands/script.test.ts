import { expect, test } from 'vitest';
import { scriptCalls } from '../../src/authorize/commands/script.ts';
import { callOf } from './support.ts';

const callsIn = async (source) =>
  (await scriptCalls(callOf('functions.exec', source)))?.map(({ tool, args }) => [tool, args]);

const LS = ['exec_command', { cmd: 'ls' }];

test.each([
  ['const r = await tools.exec_command({ cmd: "ls" }); text(r.output);', [LS]],
  ['// @exec: {"yield_time_ms": 100}\ntext(await tools["exec_command"]({ "cmd": `ls` }))', [LS]],
  [
    'const all = await Promise.all([tools.exec_command({cmd: "ls"}), tools.view_image({path: "a.png"})]);\nfor (const r of all) text(JSON.stringify(r));',
    [LS, ['view_image', { path: 'a.png' }]],
  ],
  ['const patch = "a\\nb"; await tools.apply_patch(patch);', [['apply_patch', { input: 'a\nb' }]]],
  ['await tools.apply_patch(String.raw`a\\n`);', [['apply_patch', { input: 'a\\n' }]]],
  ['if (false) await tools.exec_command({ cmd: "pwd", cmd: "ls" });', [LS]],
  ['text(ALL_TOOLS.filter((tool) => /mail/.test(tool.name)));', []],
])('reads %s', async (source, calls) => {
  expect(await callsIn(source)).toEqual(calls);
});

test.each([
  'await tools.exec_command({ cmd: "l" + "s" })',
  'await tools.exec_command({ cmd: "ls", ...load("more") })',
  'await tools.exec_command({ get cmd() { return "ls"; } })',
  'await tools.exec_command({ __proto__: { cmd: "id" } })',
  'const args = { cmd: "ls" }; args.cmd = "id"; await tools.exec_command(args)',
  'const cmd = "ls"; { const cmd = load("x"); await tools.exec_command({ cmd }); }',
  'const run = tools.exec_command; await run({ cmd: "id" })',
  'await tools[load("name")]({})',
  'await tools.exec_command.call(null, { cmd: "id" })',
  'while (true) await tools.exec_command({ cmd: "ls" })',
  'eval("tools.x()")',
  'globalThis.tools.x()',
  'text.constructor("tools.x()")()',
  'text["con" + "structor"]("tools.x()")()',
  'const { constructor: make } = text; make("tools.x()")()',
  'JSON.stringify = () => "{}"',
  'const String = { raw: () => "other" }; await tools.apply_patch(String.raw`a`)',
  'await import("x")',
  'not JavaScript at all',
])('holds %s', async (source) => {
  expect(await callsIn(`await tools.exec_command({ cmd: "ls" });\n${source}`)).toBeUndefined();
});

test('a command line for another tool named exec is no script', async () => {
  expect(await callsIn('reboot')).toBeUndefined();
});

test('64 calls are read, and a script with more counts as computed', async () => {
  const script = (count) => 'await tools.exec_command({ cmd: "ls" });'.repeat(count);
  expect([(await callsIn(script(64))).length, await callsIn(script(65))]).toEqual([64, undefined]);
});
