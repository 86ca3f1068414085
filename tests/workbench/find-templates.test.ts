import { expect, test } from 'vitest';
import { findTemplates } from '../../src/workbench/find-templates.ts';

const OPENING = 'You answer questions for the staff of Acme.';
const PASSAGES = ['Staff get 25 days.\nAsk first.', 'Stairs are on the left.', 'Start at nine.'];

test.each([
  ['appended passages', (text) => `${OPENING}\n\n${text}`, `${OPENING}\n\n{{text}}`],
  ['passages within a line', (text) => `${OPENING} Use: ${text} Be brief.`, `${OPENING} Use: {{text}} Be brief.`],
  [
    'two slots',
    (text, i) => `${OPENING}\nDay: ${i}\nUse these documents:\n${text}\nNever guess an answer.`,
    `${OPENING}\nDay: {{text}}\nUse these documents:\n{{text}}\nNever guess an answer.`,
  ],
  ['a secret', (text) => `${OPENING} Key: AKIA${'Q7'.repeat(8)}\n${text}`, `${OPENING} Key: {{text}}\n{{text}}`],
])('%s', (_, prompt, template) => expect(findTemplates(PASSAGES.map(prompt))).toEqual([template]));

test('a constant prompt is pinned only beside one that varies', () => {
  const other = 'Write a title for this chat.';
  expect(findTemplates([other])).toEqual([]);
  expect(findTemplates([other, ...PASSAGES.map((text) => `${OPENING}\n${text}`)])).toContain(other);
});
