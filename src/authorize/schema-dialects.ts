// Tool schemas come in every draft of JSON Schema, in OpenAPI's dialect and in Gemini's. This rewrites them to one.
import { isRecord } from '../text/json.ts';

type Schema = Record<string, unknown>;

const SCHEMA_MAPS = ['properties', 'patternProperties', '$defs', 'definitions', 'dependentSchemas', 'dependencies'];
const SUBSCHEMAS = [
  ...['items', 'prefixItems', 'additionalItems', 'unevaluatedItems', 'contains'],
  ...['additionalProperties', 'unevaluatedProperties', 'propertyNames'],
  ...['allOf', 'anyOf', 'oneOf', 'not', 'if', 'then', 'else'],
];
const COUNTS = ['minItems', 'maxItems', 'minLength', 'maxLength', 'minProperties', 'maxProperties'];
// `$async` would turn the result into a promise, which is always truthy.
const DROPPED = ['$schema', 'id', '$async', 'nullable', 'format', 'discriminator'];

const TYPE_ALIASES = new Map([
  ['dict', 'object'],
  ['list', 'array'],
  ['str', 'string'],
  ['int', 'integer'],
  ['float', 'number'],
  ['bool', 'boolean'],
]);

function typeName(type: unknown): string {
  const name = String(type).toLowerCase();
  return TYPE_ALIASES.get(name) ?? name;
}

/** Gemini's REST API also takes `any_of` and `min_items`, and its own `defs` and `ref`. */
const keywordOf = (key: string): string =>
  key === 'defs' || key === 'ref' ? `$${key}` : key.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());

function convert(keyword: string, value: unknown): unknown {
  if (SCHEMA_MAPS.includes(keyword) && isRecord(value)) {
    return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, toOneDialect(inner)]));
  }
  if (SUBSCHEMAS.includes(keyword)) return Array.isArray(value) ? value.map(toOneDialect) : toOneDialect(value);
  if (keyword === 'type') return [value].flat().map(typeName);
  if (keyword === '$ref') return String(value).replace(/^#\/defs\//, '#/$defs/');
  // Gemini writes 64-bit integers as strings.
  return COUNTS.includes(keyword) ? Number(value) : value;
}

function modernize(schema: Schema): void {
  if (Array.isArray(schema.items)) {
    schema.prefixItems = schema.items;
    schema.items = schema.additionalItems;
  }
  if (typeof schema.exclusiveMinimum === 'boolean') {
    schema.exclusiveMinimum = schema.exclusiveMinimum ? schema.minimum : undefined;
  }
  if (typeof schema.exclusiveMaximum === 'boolean') {
    schema.exclusiveMaximum = schema.exclusiveMaximum ? schema.maximum : undefined;
  }
  if (typeof schema.required === 'boolean') schema.required = undefined;
  const types = Array.isArray(schema.type) ? schema.type : [];
  if (types.includes('any') || types.includes('type_unspecified')) schema.type = undefined;
  // Gemini lists the values of a numeric enum as strings.
  if (Array.isArray(schema.enum) && (types.includes('integer') || types.includes('number'))) {
    schema.enum = [...schema.enum, ...schema.enum.filter((value) => typeof value === 'string').map(Number)];
  }
}

/** Draft 2020-12. */
export function toOneDialect(given: unknown): unknown {
  if (!isRecord(given)) return given;
  const schema: Schema = Object.fromEntries(
    Object.entries(given)
      .map(([key, value]) => [keywordOf(key), value] as const)
      // SDKs that serialize their own classes write null for what is not set.
      .filter(([keyword, value]) => !DROPPED.includes(keyword) && (value !== null || keyword === 'const'))
      .map(([keyword, value]) => [keyword, convert(keyword, value)]),
  );
  modernize(schema);
  if (given.nullable !== true) return schema;
  if (Array.isArray(schema.type)) schema.type = [...new Set([...schema.type, 'null'])];
  if (Array.isArray(schema.enum)) schema.enum = [...schema.enum, null];
  if (Array.isArray(schema.anyOf)) schema.anyOf = [...schema.anyOf, { type: 'null' }];
  return schema;
}
