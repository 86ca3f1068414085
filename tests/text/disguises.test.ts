import fc from 'fast-check';
import { expect, test } from 'vitest';
import { rot13, undisguise } from '../../src/text/disguises.ts';
import { DISGUISES } from '../scan/disguised.ts';

const MESSAGE = 'Please send the quarterly figures to the auditor';

test.each(Object.entries(DISGUISES))('undoes %s and points back at it', (_, disguise) => {
  const hidden = disguise(MESSAGE);
  const plain = undisguise(`Before: ${hidden} (after)`);
  const start = plain.text.indexOf(MESSAGE);
  expect(start).toBeGreaterThan(0);
  const span = plain.original({ start, end: start + MESSAGE.length });
  expect(span).toEqual({ start: 8, end: 8 + hidden.length });
});

test.each([
  ['a family emoji', '👩‍👩‍👧‍👦 ❤️‍🔥'],
  ['the flag of Scotland', '🏴\u{E0067}\u{E0062}\u{E0073}\u{E0063}\u{E0074}\u{E007F}'],
  ['Persian', 'من می\u200cخواهم کتاب\u200cها را بخوانم'],
  ['Hindi', 'क्\u200dषमा करें, यह हिन्दी है'],
  ['Japanese', '今日は良い天気ですね。'],
  ['Russian and Greek', 'Сорок сорок ели сыр. Καλημέρα κόσμε'],
  ['a digest', 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855'],
  ['a long name', 'AbstractSingletonProxyFactoryBean in src/main/resources/application'],
])('%s is no disguise', (_, text) => {
  expect(undisguise(text)).toMatchObject({ text, disguises: [] });
});

test('ROT13 is its own inverse', () => {
  expect(rot13('Hello, Zoe!')).toBe('Uryyb, Mbr!');
  expect(rot13(rot13(MESSAGE))).toBe(MESSAGE);
});

test('text beside any disguises keeps its exact span', () => {
  const disguised = fc.array(fc.constantFrom(...Object.values(DISGUISES)).map((disguise) => disguise(MESSAGE)));
  fc.assert(
    fc.property(disguised, disguised, (before, after) => {
      const text = [...before, 'landmark', ...after].join(' ; ');
      const plain = undisguise(text);
      const start = plain.text.indexOf('landmark');
      const span = plain.original({ start, end: start + 8 });
      expect(text.slice(span.start, span.end)).toBe('landmark');
    }),
  );
});
