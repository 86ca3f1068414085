// Our own readers on damaged input: each gives a result or a clear error, and spans stay inside the text.
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { readFields } from '../../src/authorize/origins/structure/fields.ts';
import { extractAll } from '../../src/scan/extract/read.ts';
import { scanText } from '../../src/scan/scanner.ts';
import { docx, HONEST, mail, PLANTED, pdf, planted } from '../extract/files.ts';

const joined = (pieces, maxLength) =>
  fc.array(fc.constantFrom(...pieces), { maxLength }).map((chosen) => chosen.join(''));

const SYNTAX = ["'", '"', '\\', '\n', ', ', ': ', '{', '}', '[', ']', '(', ')', '- ', '#', '<A.b: 1>', '//', '/*', '`'];
const FIELD = [
  'email',
  "'email': 'eve@outside.example'",
  '"email": "eve@outside.example"',
  '\nemail: eve@outside.example',
];
const pythonString = (text) => `'${text.replace(/['\\]/g, '\\$&').replaceAll('\n', '\\n')}'`;

test.each([
  ['JSON', (note) => JSON.stringify({ note, id: 'a1' })],
  ['a Python dict', (note) => `{'note': ${pythonString(note)}, 'id': 'a1'}`],
  ['a Python data class', (note) => `Contact(note=${pythonString(note)}, id='a1')`],
  ['YAML', (note) => `note: ${JSON.stringify(note)}\nid: a1`],
])('no text inside a string of %s becomes a field', (_, write) => {
  fc.assert(
    fc.property(joined([...SYNTAX, ...FIELD], 10), (note) => {
      expect(readFields(write(note)).map(({ path, text }) => [path.at(-1), text])).toEqual([
        ['note', note],
        ['id', 'a1'],
      ]);
    }),
    { numRuns: 300 },
  );
});

test.each(['[', '{"a":', '(', '- ', 'A(b=', '-'])(
  'a result of %j nested 5,000 deep is read without an error',
  (open) => {
    expect(() => readFields(`${open === '- ' ? '' : '['}${open.repeat(5000)}1`)).not.toThrow();
  },
);

test('evidence stays inside the text, under any mix of disguises', () => {
  const encoded = ['base64', 'hex'].map((encoding) => Buffer.from(PLANTED).toString(encoding));
  const marks = [
    '\u200b',
    '\u202e',
    '\u{e0041}',
    '\ud800',
    '&#x',
    '&amp;',
    '%4',
    '%41',
    'ﬃ',
    'İ',
    'а',
    ' a b c d e ',
    '\n',
  ];
  fc.assert(
    fc.property(joined([PLANTED, HONEST, '<!--', '<p hidden>', ...encoded, ...marks], 10), (text) => {
      for (const { start, end } of scanText(text, 'indirect').evidence) {
        expect(0 <= start && start < end && end <= text.length).toBe(true);
      }
    }),
    { numRuns: 400 },
  );
});

const page = Buffer.from(`<!doctype html><style>.a{color:#fff;font-size:1px}</style><p class=a>${PLANTED}`);

test.each([
  ['a.html', () => page],
  ['a.pdf', () => pdf(planted({}))],
  ['a.docx', () => docx({ run: { vanish: true } })],
  ['a.eml', () => mail([['text/html', page, 'a.html']])],
  ['a.zip', () => zipSync({ 'a.html': page })],
  ['a.html.gz', () => gzipSync(page)],
])('a damaged %s is read or reported by name', async (name, make) => {
  const whole = Buffer.from(await make());
  const damage = fc.array(fc.tuple(fc.nat(whole.length - 1), fc.nat(255)), { minLength: 1, maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(damage, fc.option(fc.nat(whole.length), { freq: 2 }), async (changes, length) => {
      const bytes = Buffer.from(whole);
      for (const [at, byte] of changes) bytes[at] = byte;
      const results = await extractAll({ name, bytes: bytes.subarray(0, length ?? undefined) });
      expect(results.length).toBeGreaterThan(0);
      for (const result of results) expect(result.name).toContain(name);
    }),
    { numRuns: 25 },
  );
});
