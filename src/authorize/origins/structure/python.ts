// Python's repr of dicts, lists and data classes is, but for two spellings, a JavaScript expression.
import { createRequire } from 'node:module';
import type { Expression, Node, SpreadElement } from 'acorn';

const require = createRequire(import.meta.url);
const STRING_OR_ENUM = /'(?:[^'\\\n]|\\.)*'?|"(?:[^"\\\n]|\\.)*"?|<[\w.]{1,80}: ('\w*'|\d+)>|,(?=\))/g;

function refuse(node?: Node): never {
  throw new SyntaxError(`Not a repr: ${node?.type ?? 'comment'}`);
}

function toObject(entries: readonly (readonly [unknown, unknown])[]): Record<string, unknown> {
  const object = Object.fromEntries(entries.map(([key, value]) => [String(key), value]));
  return Object.keys(object).length === entries.length ? object : refuse();
}

/** `Contact(name='Ann')` is a record. What has no keywords, such as a date, is no value that steers. */
function fromCall(parameters: readonly (Expression | SpreadElement)[]): unknown {
  const entries = parameters.flatMap((node) =>
    node.type === 'AssignmentExpression' && node.left.type === 'Identifier'
      ? [[node.left.name, toData(node.right)] as const]
      : [],
  );
  return entries.length > 0 ? toObject(entries) : null;
}

function toData(node: Expression | SpreadElement | null): unknown {
  switch (node?.type) {
    case 'Literal':
      return node.regex ? refuse(node) : node.value;
    case 'Identifier':
      return /^(?:True|False|None|nan|inf)$/.test(node.name) ? null : refuse(node);
    case 'UnaryExpression':
    case 'MemberExpression':
      return null;
    case 'ArrayExpression':
      return node.elements.map(toData);
    case 'SequenceExpression':
      return node.expressions.map(toData);
    case 'CallExpression':
      return fromCall(node.arguments);
    case 'ObjectExpression':
      return toObject(
        node.properties.map((entry) =>
          entry.type === 'Property' ? [toData(entry.key), toData(entry.value)] : refuse(entry),
        ),
      );
    default:
      return refuse(node ?? undefined);
  }
}

/** Throws unless all of the text is one repr. */
export function parsePythonRepr(text: string): unknown {
  const acorn: typeof import('acorn') = require('acorn');
  const source = `[${text.replace(STRING_OR_ENUM, (match, member?: string) => member ?? (match === ',' ? '' : match))}]`;
  const node = acorn.parseExpressionAt(source, 0, { ecmaVersion: 2020, onComment: () => refuse() });
  return node.end === source.length ? toData(node) : refuse(node);
}
