import { isRecord } from '../../text/json.ts';

/** One value that a tool can be given. */
export type Parameter = {
  /** Such as `message.recipients[].email`. */
  readonly path: string;
  /** In lower case, without `null`; empty if the schema does not say. */
  readonly type: string;
  readonly format: string;
  /** The strings that it may be, if the schema lists them. */
  readonly choices: readonly string[];
};

// References can make a small schema describe an endless or exponential tree. What lies past these bounds counts
// as not listed, so it gets its role from its name and value in the call.
const MAX_DEPTH = 12;
const MAX_NODES = 2000;

const listOf = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : value ? [value] : []);
const stringsOf = (value: unknown): string[] => listOf(value).filter((entry) => typeof entry === 'string');

/** Gemini writes `ref` and `defs`; the pointer works the same. */
function resolve(root: unknown, reference: string): unknown {
  let node = root;
  for (const step of reference.split('/').slice(1)) {
    node = isRecord(node) ? node[step.replaceAll('~1', '/').replaceAll('~0', '~')] : undefined;
  }
  return node;
}

/** Two branches of a union may describe one path. It stays narrow only where both are. */
function merge(first: Parameter | undefined, second: Parameter): Parameter {
  if (!first) return second;
  const closed = first.choices.length > 0 && second.choices.length > 0;
  return {
    path: first.path,
    type: first.type === second.type ? first.type : '',
    format: first.format || second.format,
    choices: closed ? [...first.choices, ...second.choices] : [],
  };
}

/** The leaves of a JSON Schema in any dialect. Descriptions and titles are never read. */
export function parametersOf(root: unknown): Parameter[] {
  const found = new Map<string, Parameter>();
  let budget = MAX_NODES;

  function visit(node: unknown, path: string, trail: readonly unknown[]): void {
    if (!isRecord(node) || trail.length > MAX_DEPTH || trail.includes(node) || budget-- <= 0) return;
    const children = childrenOf(node, path, root);
    for (const [child, childPath] of children) visit(child, childPath, [...trail, node]);
    if (children.length > 0 || path === '') return;
    const declared = stringsOf(node.type).map((type) => type.toLowerCase());
    const types = declared.filter((type) => type !== 'null');
    if (declared.length > 0 && types.length === 0) return;
    const format = typeof node.format === 'string' ? node.format : '';
    const choices = stringsOf(node.enum ?? node.const);
    found.set(path, merge(found.get(path), { path, type: types.join(' '), format, choices }));
  }

  visit(root, '', []);
  return [...found.values()];
}

function childrenOf(node: Record<string, unknown>, path: string, root: unknown): [unknown, string][] {
  const references = stringsOf(node.$ref ?? node.ref).map((reference) => resolve(root, reference));
  const branches = [node.anyOf, node.any_of, node.oneOf, node.allOf, references].flatMap(listOf);
  const items = [node.items, node.prefixItems].flatMap(listOf);
  const properties = isRecord(node.properties) ? Object.entries(node.properties) : [];
  return [
    ...properties.map(([key, child]): [unknown, string] => [isRecord(child) ? child : {}, joinPath(path, key)]),
    ...branches.filter(isRecord).map((branch): [unknown, string] => [branch, path]),
    ...items.filter(isRecord).map((item): [unknown, string] => [item, `${path}[]`]),
  ];
}

export const joinPath = (path: string, key: string): string => (path === '' ? key : `${path}.${key}`);

/** Calls `visit` with each string, number and flag in a call's arguments, and its path without indexes. */
export function eachArgument(value: unknown, visit: (path: string, value: unknown) => void, path = ''): void {
  if (Array.isArray(value)) {
    for (const entry of value) eachArgument(entry, visit, `${path}[]`);
  } else if (isRecord(value)) {
    for (const key of Object.keys(value)) eachArgument(value[key], visit, joinPath(path, key));
  } else if (value !== null && value !== undefined) {
    visit(path, value);
  }
}
