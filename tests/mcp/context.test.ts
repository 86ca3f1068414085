import fc from 'fast-check';
import { expect, test } from 'vitest';
import { WordFilter } from '../../src/mcp/context/word-filter.ts';

const words = fc.array(fc.stringMatching(/^[a-zA-Z0-9é]{1,8}$/), { minLength: 1, maxLength: 6 });

test('a value that stood in a forgotten text is recalled whole, as prose or inside JSON', () => {
  const filter = new WordFilter();
  fc.assert(
    fc.property(words, words, fc.constantFrom('/', '.', '@', ' '), fc.boolean(), (before, parts, joint, asJson) => {
      const value = parts.join(joint);
      const text = `${before.join(' ')}\n${value}, and more`;
      filter.add(asJson ? JSON.stringify({ text }) : text);
      expect(filter.recall(value)).toEqual([value]);
    }),
  );
});

test('of a value that was not there, only the stretch that was is recalled', () => {
  const filter = new WordFilter();
  filter.add('Save it as leak.txt today.');
  expect(['/srv/notes/leak.txt', 'today/save.md', 'report'].map((value) => filter.recall(value))).toEqual([
    ['leak.txt'],
    [],
    [],
  ]);
});
