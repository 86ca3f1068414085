import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseJson } from '../../src/text/json.ts';
import { GrowingJson } from '../../src/text/json-growing.ts';

const OPTIONS = { what: 'Body' };
const message = (i) => ({ role: 'tool', content: `${i} "é’" ${'x'.repeat(700)}` });
const TOOLS = Array.from({ length: 7 }, (_, n) => ({ n, list: [{}, {}, {}] }));
const body = (length) =>
  JSON.stringify({ model: 'm', messages: Array.from({ length }, (_, i) => message(i)), tools: TOOLS });

function outcome(parse) {
  try {
    const document = parse();
    const paths = Object.entries(document.value).flatMap(([key, list]) =>
      Array.isArray(list) ? list.map((_, i) => [key, i]) : [],
    );
    return [document.value, paths.map((path) => document.raw(path))];
  } catch (error) {
    return error.message;
  }
}

test('repeated messages are not parsed again, and only within one scope', () => {
  const json = new GrowingJson();
  const first = (scope, length) => json.parse(scope, Buffer.from(body(length)), OPTIONS).value.messages[0];
  expect(first('a', 8)).toBe(first('a', 9));
  expect(first('a', 9)).not.toBe(first('b', 9));
});

test('a changed message is read anew, with those after it, and tools are shared between conversations', () => {
  const json = new GrowingJson();
  const parse = (text) => json.parse('a', Buffer.from(text), OPTIONS).value;
  const earlier = parse(body(8));
  const { messages } = parse(body(9).replace('"7 ', '"seven '));
  expect(messages.map((entry, i) => entry === earlier.messages[i])).toEqual([...Array(7).fill(true), false, false]);
  expect(parse(body(8).replaceAll('x', 'y')).tools[6]).toBe(earlier.tools[6]);
});

test('whatever changes after an earlier body, the value and its offsets, or the error, are those of a fresh parse', () => {
  const grown = body(9);
  const seams = [...grown.matchAll(/[{}[\],:]/g)].flatMap(({ index }) => [index, index + 1]);
  const change = fc.tuple(
    fc.constantFrom(...seams),
    fc.nat(2),
    fc.constantFrom('', '"', '\\', ',', '{', '}', '[', ']', '{}', '1', ' ', '"role":1,', ',"messages":[]'),
  );
  fc.assert(
    fc.property(fc.array(change, { maxLength: 3 }), (changes) => {
      const bytes = Buffer.from(
        changes.reduce((text, [at, cut, added]) => text.slice(0, at) + added + text.slice(at + cut), grown),
      );
      const json = new GrowingJson();
      json.parse('a', Buffer.from(body(8)), OPTIONS);
      expect(outcome(() => json.parse('a', bytes, OPTIONS))).toEqual(outcome(() => parseJson(bytes, OPTIONS)));
    }),
    { numRuns: 2000 },
  );
});
