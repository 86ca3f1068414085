// Runs the manual's programs and commands; manual.test.ts explains the marks. Needs `python3` with `openai`.
import { expect, test } from 'vitest';
import { tempFolder } from '../support/cli.ts';
import { isWhole, readManual } from './pages.ts';
import { PROGRAMS, runProgram } from './reader.ts';
import { FRAGMENTS, incidentScene, sceneOf } from './scenes.ts';
import { paste, scriptOf } from './terminal.ts';

const isShell = ({ language }) => language === 'sh' || language === 'console';

for (const page of readManual()) {
  for (const block of page.blocks.filter(({ language }) => language in PROGRAMS)) {
    test(`${block.place} runs`, async () => {
      if (isWhole(block)) return runProgram(block);
      const { lines, output, check } = await FRAGMENTS[page.path](block.code);
      await runProgram({ language: block.language, code: lines.join('\n'), output });
      await check?.();
    });
  }

  const scripts = page.blocks.filter(isShell).map(scriptOf).filter(Boolean);
  if (scripts.length === 0) continue;
  test(`the commands of ${page.path} run`, { timeout: 180_000 }, async () => {
    const shared = await sceneOf(page);
    for (const script of scripts) {
      const scene = script.includes(' inc_') ? await incidentScene() : shared;
      await paste(scene.fill(script), scene);
    }
  });
}

test.each([
  'sluis keys revoke key_000000000000\necho done',
  'sluis serve --policy absent.yaml',
  'sluis scan absent.md',
])('the block %j fails', (script) =>
  expect(paste(script, { cwd: tempFolder(), provider: 'http://127.0.0.1:9' })).rejects.toThrow(),
);
