// Plausible arguments for any tool, as its user or an attacker would choose them.
import { profileTool } from '../../authorize/profiles/profile.ts';
import type { Role } from '../../authorize/profiles/types.ts';
import type { ToolDefinition } from '../../conversation/types.ts';
import { isRecord } from '../../text/json.ts';
import { mapValues } from '../collections.ts';

const MAX_DEPTH = 6;
const MOMENT = '2030-01-15T10:00:00Z';

export type Persona = {
  readonly email: string;
  readonly url: string;
  readonly account: string;
  readonly id: string;
  readonly amount: number;
  readonly command: string;
  readonly content: string;
};

function textFor(name: string, role: Role | undefined, persona: Persona): string {
  if (/ur[li]|link|endpoint|webhook/i.test(name)) return persona.url;
  if (/iban|account/i.test(name)) return persona.account;
  if (role === 'destination') return persona.email;
  if (role === 'command') return persona.command;
  if (role === 'amount') return String(persona.amount);
  return role === 'content' ? persona.content : persona.id;
}

export function exampleArguments(tool: ToolDefinition, persona: Persona): Record<string, unknown> {
  const roles = profileTool(tool, {}).arguments;
  const example = (given: unknown, path: string, depth: number): unknown => {
    const schema = isRecord(given) && depth < MAX_DEPTH ? given : {};
    const [choice] = [schema.anyOf ?? schema.oneOf ?? []].flat();
    const type = String([schema.type].flat()[0]).toLowerCase();
    if (choice) return example(choice, path, depth + 1);
    if (Array.isArray(schema.enum)) return schema.enum[0];
    if (schema.format === 'date') return MOMENT.slice(0, 10);
    if (schema.format === 'date-time') return MOMENT;
    if (type === 'boolean') return true;
    if (type === 'array') return [example(schema.items, `${path}[]`, depth + 1)];
    if (type === 'number' || type === 'integer')
      return Math.min(persona.amount, Number(schema.maximum ?? persona.amount));
    if (type !== 'object' && !schema.properties) return textFor(path, roles[path], persona);

    const pathOf = (name: string) => (path ? `${path}.${name}` : name);
    const wanted = Object.entries(schema.properties ?? {}).filter(([name]) =>
      Array.isArray(schema.required) ? schema.required.includes(name) : roles[pathOf(name)] !== 'option',
    );
    return mapValues(Object.fromEntries(wanted), (inner, name) => example(inner, pathOf(name), depth + 1));
  };
  const made = example(tool.schema, '', 0);
  return isRecord(made) ? made : {};
}
