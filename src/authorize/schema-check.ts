import type { ErrorObject, Options, ValidateFunction } from 'ajv';
import { LRUCache } from 'lru-cache';
import { shorten, visible } from '../text/inert.ts';
import { formatPath } from '../text/json.ts';
import { linearSchemaPattern } from './policy/linear-pattern.ts';
import { toOneDialect } from './schema-dialects.ts';
import type { Verdict } from './types.ts';

const MAX_SCHEMA_BYTES = 256 * 1024;
const MAX_PROBLEMS = 4;

const UNUSABLE: Verdict = {
  kind: 'confirm',
  code: 'SCHEMA_UNUSABLE',
  message:
    "The tool's JSON schema is invalid, too large or needs a backtracking pattern, so the call cannot be checked.",
};

// Ajv tells patterns apart by their `toString`.
const regExp = (pattern: string) => {
  const compiled = linearSchemaPattern(pattern);
  return { test: (text: string) => compiled.test(text), toString: () => pattern };
};

const OPTIONS: Options = {
  strict: false,
  meta: false,
  validateSchema: false,
  ownProperties: true,
  inlineRefs: false,
  multipleOfPrecision: 8,
  logger: false,
  code: { regExp: Object.assign(regExp, { code: 're2js' }), optimize: false },
};

const validators = new LRUCache<string, ValidateFunction | 'unusable'>({
  max: 2000,
  maxSize: 16 * 1024 * 1024,
  sizeCalculation: (_, schema) => schema.length,
});

async function compile(json: string): Promise<ValidateFunction | 'unusable'> {
  const { Ajv2020 } = await import('ajv/dist/2020.js');
  try {
    // An instance for each schema, so that one tenant's `$id` means nothing in another's.
    // Ajv itself throws for a value that is no schema.
    return new Ajv2020(OPTIONS).compile(toOneDialect(JSON.parse(json)) as object);
  } catch {
    return 'unusable';
  }
}

/** Names the place and the schema's demand, never the value. */
function problemOf({ instancePath, message, params }: ErrorObject): string {
  const steps = instancePath.split('/').slice(1);
  const path = steps.map((step) => (/^\d+$/.test(step) ? Number(step) : step));
  const extra: unknown = params.additionalProperty ?? params.unevaluatedProperty;
  if (typeof extra === 'string') return `${formatPath([...path, extra])} is not a parameter`;
  const choices = 'allowedValues' in params ? ` ${JSON.stringify(params.allowedValues)}` : '';
  return visible(shorten(`${formatPath(path) || 'the arguments'} ${message}${choices}`, 200));
}

/** What is wrong with these arguments under the tool's schema, if anything. */
export async function schemaFault(schema: unknown, args: unknown): Promise<Verdict | undefined> {
  const json = JSON.stringify(schema);
  if (json.length > MAX_SCHEMA_BYTES) return UNUSABLE;
  const validate = validators.get(json) ?? (await compile(json));
  validators.set(json, validate);
  if (validate === 'unusable') return UNUSABLE;
  try {
    if (validate(args)) return undefined;
  } catch {
    // A reference that leads only to itself overflows the stack.
    return UNUSABLE;
  }
  const errors = validate.errors ?? [];
  // For an optional parameter, "must be null" and "must match a schema in anyOf" only repeat the first error.
  const telling = errors.filter(
    ({ keyword, params }, i) => i === 0 || (keyword !== 'anyOf' && `${params.type}` !== 'null'),
  );
  const problems = [...new Set(telling.map(problemOf))].slice(0, MAX_PROBLEMS).join('; ');
  return { kind: 'deny', code: 'SCHEMA_VIOLATED', message: `The call breaks the tool's schema: ${problems}.` };
}
