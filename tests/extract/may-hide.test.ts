import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findHiddenMarkup } from '../../src/scan/extract/markup.ts';
import { mayHide } from '../../src/scan/extract/may-hide.ts';

const PLAIN = [
  '<p>',
  '</p>',
  '<table>',
  '<td id="a-1">',
  '<a href=\\"https://example.com/a?b=1\\">',
  'Some words.',
  '\n',
];
const ODD = [
  ...['<', '</', '>', '"', '<!--', '<?', ' hidden', '<title>', '<p hidden>', '<p style="display:none">', '![a b]'],
  ...[
    '<a href="two words">',
    '<a id="é">',
    '<a id="a+b">',
    '<a id="a&#32;b">',
    `<a id="${'Ab1/'.repeat(10)}">`,
    '<a id="',
  ],
];

test('plain markup is not parsed', () => expect(mayHide(PLAIN.join(''))).toBe(false));

test('a text that is not parsed hides nothing', () => {
  const piece = fc.oneof({ arbitrary: fc.constantFrom(...PLAIN), weight: 3 }, fc.constantFrom(...ODD));
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 6 }), (pieces) => {
      const text = pieces.join('');
      if (!mayHide(text)) expect(findHiddenMarkup(text)).toEqual([]);
    }),
    { numRuns: 5000 },
  );
});
