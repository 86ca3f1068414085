// Runs the manual's programs and commands; manual.test.ts explains the marks. Needs `python3` with `openai`.
import { parse } from 'acorn';
import { test } from 'vitest';
import { callsInBlock } from './commands.ts';
import { isWhole, readManual } from './pages.ts';
import { PROGRAMS, runProgram } from './reader.ts';
import { loadSettings } from './settings.ts';
import { canRun, openTerminal } from './terminal.ts';

const pages = readManual();
const blocks = pages.flatMap((page) => page.blocks);

function importsOf(code) {
  const { body } = parse(code, { ecmaVersion: 'latest', sourceType: 'module', allowReturnOutsideFunction: true });
  return body.filter(({ type }) => type === 'ImportDeclaration').map(({ start, end }) => code.slice(start, end));
}

function firstPolicyOf(page) {
  const files = page.blocks.filter((block) => block.language === 'yaml' && isWhole(block));
  return files.find(({ code }) => loadSettings(code) === 'policy.yaml')?.code ?? 'name: example';
}

for (const block of blocks.filter((block) => block.language in PROGRAMS && isWhole(block))) {
  test(`${block.place} runs`, () => runProgram(block));
}

for (const { place, code } of blocks.filter((block) => block.language === 'js' && !isWhole(block))) {
  test(`${place} is JavaScript, and its imports exist`, () =>
    runProgram({ language: 'js', code: importsOf(code).join('\n') }));
}

for (const page of pages) {
  const calls = page.blocks.filter(isWhole).flatMap(callsInBlock).filter(canRun);
  if (calls.length === 0) continue;
  test(`the commands of ${page.path} run`, async () => {
    const type = await openTerminal({ 'policy.yaml': firstPolicyOf(page) });
    for (const call of calls) await type(call);
  });
}
