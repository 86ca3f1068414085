// The facts as CEL sees them.
import { Environment } from '@marcbachmann/cel-js';
import { z } from 'zod';
import { factsSchema } from './facts-schema.ts';

/** The schema of a field's value, whether or not it may be absent. */
export function unwrapped(schema: z.core.$ZodType): z.core.$ZodType {
  const wraps = schema instanceof z.ZodOptional || schema instanceof z.ZodNullable || schema instanceof z.ZodReadonly;
  return wraps ? unwrapped(schema.unwrap()) : schema;
}

function declare(environment: Environment, name: string, field: z.core.$ZodType): string {
  const schema = unwrapped(field);
  if (schema instanceof z.ZodString || schema instanceof z.ZodEnum) return 'string';
  if (schema instanceof z.ZodBoolean) return 'bool';
  if (schema instanceof z.ZodNumber) return 'double';
  if (schema instanceof z.ZodRecord) return 'map<string, dyn>';
  if (schema instanceof z.ZodArray) return `list<${declare(environment, name, schema.element)}>`;
  if (!(schema instanceof z.ZodObject)) return 'dyn';
  const fields = Object.entries(schema.shape).map(([key, inner]) => [
    key,
    declare(environment, `${name}_${key}`, inner),
  ]);
  environment.registerType(name, { fields: Object.fromEntries(fields) });
  return name;
}

/** Knows every field, so it finds mistakes at load. It only checks: running it would copy the facts for each rule. */
export function typedEnvironment(): Environment {
  const environment = new Environment({ enableOptionalTypes: true });
  // JSON has one kind of number, and nobody should have to write `call.amount == 0.0`.
  environment.registerOperator('double == int', (left: number, right: bigint) => left === Number(right));
  environment.registerOperator('double == null', (left: number | null) => left === null);
  for (const [name, schema] of Object.entries(factsSchema.shape)) {
    environment.registerVariable(name, declare(environment, `facts_${name}`, schema));
  }
  return environment;
}
