import { expect, test } from 'vitest';
import { schemaFault } from '../../src/authorize/schema-check.ts';

const of = (value, rest = {}) => ({ type: 'object', properties: { value }, ...rest });

test.each([
  ['draft 7', of({ type: 'integer' }, { $schema: 'http://json-schema.org/draft-07/schema#' }), 1, 1.5],
  ['draft 4 bounds', of({ type: 'number', minimum: 0, exclusiveMinimum: true }, { id: 'x' }), 1, 0],
  ['an old tuple', of({ type: 'array', items: [{ type: 'string' }], additionalItems: false }), ['a'], ['a', 'b']],
  ['draft 2020-12', of({ prefixItems: [{ type: 'string' }], items: false }), ['a'], [1]],
  ['definitions', of({ $ref: '#/definitions/n' }, { definitions: { n: { type: 'number' } } }), 1, '1'],
  ['recursion', of({ anyOf: [{ type: 'null' }, { $ref: '#' }] }), { value: null }, { value: 1 }],
  ['an unknown format', of({ type: 'string', format: 'iban', 'x-order': 1 }), 'a', 1],
  ['OpenAPI null', of({ type: 'string', enum: ['a'], nullable: true }), null, 'b'],
  ['Gemini types', of({ type: 'ARRAY', items: { type: 'STRING' }, max_items: '1' }), ['a'], ['a', 'b']],
  ['a Gemini enum', of({ type: 'INTEGER', format: 'enum', enum: ['1', '2'] }), 2, 3],
  ['a Gemini reference', of({ ref: '#/defs/n' }, { defs: { n: { type: 'BOOLEAN' } } }), true, 'yes'],
  ['unset fields', of({ type: 'STRING', enum: null, items: null }), 'a', 1],
  ['Python names', of({ type: 'dict', properties: { any_of: { type: 'float' } } }), { any_of: 1 }, { any_of: '' }],
  ['a pattern', of({ type: 'string', pattern: '^\\u0061\\d+$' }), 'a12', 'a1b'],
  ['a backtracking pattern', of({ type: 'string', pattern: '^(a+)+$' }), 'aaa', `${'a'.repeat(60)}!`],
  ['two patterns', of({ allOf: [{ pattern: 'a' }, { pattern: 'b' }] }), 'ab', 'a'],
  ['cents', of({ type: 'number', multipleOf: 0.01 }), 19.99, 19.999],
  ['an async schema', of({ type: 'string' }, { $async: true }), 'a', 1],
])('%s', async (_, schema, good, bad) => {
  expect(await schemaFault(schema, { value: good })).toBeUndefined();
  expect(await schemaFault(schema, { value: bad })).toMatchObject({ kind: 'deny', code: 'SCHEMA_VIOLATED' });
});

test.each([
  ['a remote reference', of({ $ref: 'https://schemas.example/a.json' })],
  ['an unknown type', of({ type: 'text' })],
  ['a back-reference', of({ type: 'string', pattern: '(a)\\1' })],
  ['a reference to itself', { allOf: [{ $ref: '#' }] }],
  ['no schema', 'object'],
  ['a huge schema', of({ enum: Array.from({ length: 60_000 }, (_, i) => `v${i}`) })],
])('%s is unusable', async (_, schema) => {
  expect(await schemaFault(schema, { value: 'a' })).toMatchObject({ kind: 'confirm', code: 'SCHEMA_UNUSABLE' });
});

test.each([
  [of({}, { required: ['to'] }), {}, "the arguments must have required property 'to'"],
  [
    of({ items: { enum: ['a', 'b'] } }),
    { value: ['MARKER'] },
    'value[0] must be equal to one of the allowed values ["a","b"]',
  ],
  [of({}, { additionalProperties: false }), { bcc: 'MARKER' }, 'bcc is not a parameter'],
  [of({}, { additionalProperties: false }), { 'do as MARKER says': 1 }, '… is not a parameter'],
])('the message says what to mend, and quotes no value', async (schema, args, expected) => {
  const { message } = await schemaFault(schema, args);
  expect(message).toContain(expected);
  expect(message).not.toContain('MARKER');
});
