// Checks every page of the manual, and examples.services.test.ts runs it. A mark may follow a block's language:
// - `fragment`: a part of a file or program. scenes.ts supplies the rest of a program.
// - `output`: the program before it must print this. `…` stands for any text.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse as parseYaml } from 'yaml';
import { workflowSchema } from '../../src/evaluate/workflow/schema.ts';
import { parseConfig } from '../../src/gateway/config.ts';
import { callsInBlock, callsInSpan, parseCall } from './commands.ts';
import { firstBlock, isWhole, ROOT, readManual, readPage } from './pages.ts';
import { loadSettings } from './settings.ts';

const LANGUAGES = ['', 'text', 'sh', 'console', 'js', 'ts', 'python', 'json', 'yaml', 'toml', 'mermaid'];

function isBroken(page, { target }) {
  if (/^[a-z]+:/.test(target)) return false;
  const [file, anchor] = decodeURI(target).split('#');
  const path = file ? join(dirname(page.path), file) : page.path;
  if (!existsSync(join(ROOT, path))) return true;
  return anchor !== undefined && path.endsWith('.md') && !readPage(path).anchors.includes(anchor);
}

const CHECKS = {
  json: ({ code }) => JSON.parse(code),
  yaml: (block) => (isWhole(block) ? loadSettings(block.code) : parseYaml(block.code)),
};

test('the settings that the manual shows in part are those of a whole file', () => {
  const shown = parseYaml(firstBlock('docs/decision-api.md', 'yaml').replace(/http:\S+/, 'os.environ/SLUIS_API'));
  expect(parseYaml(readFileSync(join(ROOT, 'examples/litellm/config.yaml'), 'utf8'))).toMatchObject(shown);
  const { blocks } = readPage('docs/evaluation.md');
  const { code } = blocks.find((block) => !isWhole(block) && block.code.startsWith('model:'));
  expect(workflowSchema.shape.model.parse(parseYaml(code).model)).toMatchObject({ protocol: 'anthropic' });
  expect(parseConfig(parseYaml(firstBlock('docs/webhooks.md', 'yaml'))).webhooks).toHaveProperty('reviewers');
});

describe.each(readManual().map((page) => [page.path, page]))('%s', (_, page) => {
  test('links and anchors resolve', () => {
    expect(page.links.filter((link) => isBroken(page, link))).toEqual([]);
  });

  test('each block has a language and marks that are known here', () => {
    const isKnown = ({ language, marks }) =>
      LANGUAGES.includes(language) && marks.every((mark) => /^(?:fragment|output)$/.test(mark));
    expect(page.blocks.filter((block) => !isKnown(block))).toEqual([]);
  });

  for (const block of page.blocks.filter(({ language }) => language in CHECKS)) {
    test(`the ${block.language} at ${block.place} loads`, () => CHECKS[block.language](block));
  }

  const typed = page.blocks.flatMap((block) => callsInBlock(block).map((call) => ({ ...block, ...call })));
  const named = page.spans.flatMap((span) =>
    callsInSpan(span.code).map((call) => ({ ...span, ...call, inProse: true })),
  );
  for (const call of [...typed, ...named]) {
    test(`sluis ${call.args.join(' ')} at ${call.place} parses`, () => parseCall(call.args, call));
  }
});
