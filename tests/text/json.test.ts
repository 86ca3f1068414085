import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MAX_JSON_DEPTH, parseJson } from '../../src/text/json.ts';

const parse = (text, caseTwins = false) => parseJson(text, { what: 'Body', caseTwins });
const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);

test.each([
  ['{"a":1,"a":2}', 'duplicate key a'],
  ['{"m":[{"role":1,"r\\u006fle":2}]}', 'duplicate key m[0].role'],
  ['{"__proto__":1,"__proto__":2}', 'duplicate key __proto__'],
  ['{"a":1,}', 'not valid JSON at character 7'],
  ['', 'ends too early'],
  [nested(MAX_JSON_DEPTH + 1), 'nested deeper than 200 at byte 200'],
  [Buffer.from([0x22, 0xff, 0x22]), 'not valid UTF-8'],
])('refuses bad text %#', (text, cause) => expect(() => parse(text)).toThrow(cause));

test('takes nesting up to the limit, and case twins unless told otherwise', () => {
  expect(parse(nested(MAX_JSON_DEPTH)).value).toBeInstanceOf(Array);
  expect(parse('{"to":1,"To":2}').value).toEqual({ to: 1, To: 2 });
  expect(() => parse('{"to":1,"To":2}', true)).toThrow('duplicate key To');
});

test('an edit leaves big numbers, key order, spacing and escapes alone', () => {
  const document = parse('{ "9": 12345678901234567890, "é\\\\": "\\u00e9", "1": [ "x" ] }');
  const edited = document.edit([{ op: 'surround', path: ['1', 0], before: '"\n', after: '€' }]);
  expect(edited.toString()).toBe('{ "9": 12345678901234567890, "é\\\\": "\\u00e9", "1": [ "\\"\\nx€" ] }');
  expect(document.raw(['9'])).toBe('12345678901234567890');
});

test('any mix of removals, insertions and replacements gives the value that it describes', () => {
  const step = fc.record({ value: fc.jsonValue(), op: fc.constantFrom('keep', 'remove', 'set'), add: fc.boolean() });
  fc.assert(
    fc.property(fc.array(step), fc.boolean(), fc.constantFrom(0, 2), (steps, append, indent) => {
      const edits = steps.flatMap(({ op, add }, i) => [
        ...(add ? [{ op: 'insert', path: ['list', i], json: '"new"' }] : []),
        ...(op === 'keep' ? [] : [{ op, path: ['list', i], json: '7' }]),
      ]);
      const list = steps.flatMap(({ value, op, add }) => [
        ...(add ? ['new'] : []),
        ...{ keep: [value], remove: [], set: [7] }[op],
      ]);
      if (append) {
        edits.push({ op: 'insert', path: ['list', steps.length], json: '0' });
        list.push(0);
      }
      edits.push({ op: 'remove', path: ['gone'] }, { op: 'set', path: ['added'], json: 'null' });
      const document = parse(JSON.stringify({ gone: 1, list: steps.map(({ value }) => value) }, null, indent));
      expect(JSON.stringify(JSON.parse(document.edit(edits)))).toBe(JSON.stringify({ list, added: null }));
    }),
  );
});

test('bytes are read as JSON.parse reads their text, valid or not', () => {
  const piece = fc.constantFrom('\\', '\\\\', '"', 'é', '’', '😀', '\ufeff', 'u00e9', 'a', ',');
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 6 }), fc.constantFrom(0, 2000), (pieces, padding) => {
      const text = `["${pieces.join('')}"${' '.repeat(padding)}]`;
      const attempt = (read) => {
        try {
          return read();
        } catch {
          return 'refused';
        }
      };
      expect(attempt(() => parse(Buffer.from(text)).value)).toEqual(attempt(() => JSON.parse(text)));
    }),
    { numRuns: 1000 },
  );
});
