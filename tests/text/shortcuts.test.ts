// Each of these stands in for a slower way to get the same result.
import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { eventReader } from '../../src/exchange/events.ts';
import { Contents } from '../../src/gate/contents.ts';
import { candidatesOf, printable, splitWords } from '../../src/provenance/fingerprints.ts';
import { reversed, rot13 } from '../../src/text/disguises.ts';
import { parseJson } from '../../src/text/json.ts';
import { sameJson } from '../../src/text/json-same.ts';
import { Keyring } from '../../src/text/keyring.ts';
import { sha256 } from '../../src/text/sha256.ts';
import { iso } from '../../src/text/time.ts';

const anyText = fc.string({ unit: fc.oneof(fc.string({ unit: 'binary', maxLength: 1 }), fc.string({ maxLength: 1 })) });
const opening = (text) => printable(text).split(' ').slice(0, 12).join(' ');
const holds = (...property) => fc.assert(fc.property(...property), { numRuns: 500 });

test('iso', () =>
  holds(fc.date({ noInvalidDate: true }), (date) => void expect(iso(date.getTime())).toBe(date.toISOString())));

test('reversed and rot13', () =>
  holds(anyText, (text) => {
    const turned = (letter) => String.fromCharCode(letter.charCodeAt(0) + (/[a-m]/i.test(letter) ? 13 : -13));
    expect(reversed(text)).toBe([...text].reverse().join(''));
    expect(rot13(text)).toBe(text.replace(/[a-zA-Z]/g, turned));
  }));

test.each([10, 1000, 400_000])('sha256 of %d characters', (length) => {
  const text = '€'.repeat(length);
  expect(sha256(text, 'é')).toBe(createHash('sha256').update(`é${text}`).digest('hex'));
});

test('the runs of words to look up, in any stretch of clauses', () => {
  const piece = fc.constantFrom('Send ', 'it ', 'İSTANBUL ', 'ΟΔΟΣ ', '語', 'to  ', '7 ', 'now. ', '\n');
  const prose = fc.array(piece, { maxLength: 80, size: 'max' }).map((pieces) => pieces.join(''));
  holds(prose, fc.nat(6), (text, cut) => {
    const split = splitWords(text);
    const candidates = [...candidatesOf(split, 0, cut), ...candidatesOf(split, cut)];
    expect(candidates).toEqual(candidatesOf(split));
    for (const { print, at } of candidates) {
      const words = split.words.slice(at, at + print.split(' ').length);
      expect(print).toBe(words.join(' ').toLowerCase());
    }
    if (split.words.length >= 12) expect(candidates.map(({ print }) => print)).toContain(opening(text));
  });
});

test('sameJson', () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(1, '1', null),
      fc.array(tie('value'), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom('a', 'b'), fc.option(tie('value'), { nil: undefined }), { noNullPrototype: true }),
    ),
  }));
  holds(value, value, (one, other) => {
    const [text, otherText] = [JSON.stringify(one), JSON.stringify(other)];
    expect([sameJson(one, JSON.parse(text)), sameJson(one, JSON.parse(otherText))]).toEqual([true, text === otherText]);
  });
});

test('tools that were changed in place, and texts that differ only where no glance falls, get their own hash', () => {
  const contents = new Contents(new Keyring());
  const tools = [{ name: 'save', schema: { description: 'Saves.' } }];
  const { hash } = contents.ofTools('a', tools);
  expect(contents.ofTools('b', tools).hash).not.toBe(hash);
  tools[0].schema.description = 'Sends.';
  expect(contents.ofTools('a', tools).text).toContain('Sends.');

  const hashOf = (word) => contents.of('a', `${'x'.repeat(100)}${word}${'x'.repeat(900)}`, true).hash;
  expect(new Set(['one', 'one', 'one', 'two', 'two', 'one'].map(hashOf)).size).toBe(2);
});

test('a member is found under its own key, however that is written and wherever it stands', () => {
  const others = Array.from({ length: 20 }, (_, i) => `"k${i}":0`);
  const document = parseJson(`{"a\\\\n":1,"a\\n":2,"é":3,"Ã©":4,"\\u0062":5,${others},"last":6}`, { what: 'Text' });
  expect(['a\\n', 'a\n', 'é', 'Ã©', 'b', 'last'].map((key) => document.raw([key])).join('')).toBe('123456');
});

test('events are decoded alike however their bytes are cut, after a byte order mark too', () => {
  const bytes = Buffer.from('\ufeffdata: é’\n\nevent: ü\ndata: 😀\n\n');
  for (let size = 1; size <= bytes.length; size++) {
    const events = [];
    const feed = eventReader((data, event) => events.push([data, event]));
    for (let at = 0; at < bytes.length; at += size) feed(bytes.subarray(at, at + size));
    expect(events).toEqual([
      ['é’', undefined],
      ['😀', 'ü'],
    ]);
  }
});
