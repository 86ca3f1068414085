// Finds the tool calls in the JavaScript that Codex passes to its `exec` tool.
import { type AnyNode, type CallExpression, type Program, parse } from 'acorn';
import { counterOf, nodesIn, openNames } from './counters.ts';

type LiteralCall = { readonly tool: string; readonly input: unknown };

/** Thrown at anything that could reach a tool unseen, or change what a literal call is given. */
class Computed extends Error {}

const SAFE_GLOBALS = /^(?:JSON|Promise|String|Number|Boolean|Array|Math|Error|console|setTimeout|clearTimeout)$/;
const REFLECTIVE = /^(?:constructor|prototype|caller|callee|__\w+)$/;
const FORBIDDEN = /^(?:This|Import|Export|With|Class|MetaProperty)/;
/** A call in one of these may run any number of times. */
const REPEATING = /Function|^For|While/;
const SCOPES = /^(?:BlockStatement|SwitchStatement|CatchClause)$/;

function keyOf(key: AnyNode, computed: boolean): string {
  if (key.type === 'Literal') return String(key.value);
  if (key.type === 'Identifier' && !computed) return key.name;
  throw new Computed();
}

const memberOf = (node: AnyNode, object: string): string | undefined =>
  node.type === 'MemberExpression' && node.object.type === 'Identifier' && node.object.name === object
    ? keyOf(node.property, node.computed)
    : undefined;

function literalOf(node: AnyNode | null, constants: ReadonlyMap<string, string>): unknown {
  if (node?.type === 'Literal' && !node.regex && node.bigint === undefined) return node.value;
  if (node?.type === 'Identifier' && constants.has(node.name)) return constants.get(node.name);
  if (node?.type === 'TemplateLiteral' && node.expressions.length === 0) return node.quasis[0]?.value.cooked;
  if (
    node?.type === 'TaggedTemplateExpression' &&
    memberOf(node.tag, 'String') === 'raw' &&
    node.quasi.expressions.length === 0
  ) {
    return node.quasi.quasis[0]?.value.raw;
  }
  if (node?.type === 'ArrayExpression') return node.elements.map((element) => literalOf(element, constants));
  if (node?.type !== 'ObjectExpression') throw new Computed();
  return Object.fromEntries(
    node.properties.map((property) => {
      if (property.type !== 'Property' || REFLECTIVE.test(keyOf(property.key, property.computed))) throw new Computed();
      return [keyOf(property.key, property.computed), literalOf(property.value, constants)];
    }),
  );
}

/** Strings that a top-level `const` names. Unlike an object, a string cannot be changed afterwards. */
function stringConstants({ body }: Program): Map<string, string> {
  const constants = new Map<string, string>();
  const declared = body.flatMap((node) =>
    node.type === 'VariableDeclaration' && node.kind === 'const' ? node.declarations : [],
  );
  for (const { id, init } of declared) {
    const value =
      init && /Literal$|^TaggedTemplate/.test(init.type) && isStatic(init) ? literalOf(init, constants) : undefined;
    if (id.type === 'Identifier' && typeof value === 'string') constants.set(id.name, value);
  }
  return constants;
}

const isStatic = (node: AnyNode): boolean =>
  node.type === 'TemplateLiteral' ? node.expressions.length === 0 : node.type !== 'Literal' || !node.regex;

function checkName(name: string, parent: AnyNode | undefined): void {
  const isUsedInPlace =
    parent?.type === 'MemberExpression' || parent?.type === 'CallExpression' || parent?.type === 'NewExpression';
  const isGlobal = name === 'tools' || name === 'self' || (name in globalThis && name !== 'undefined');
  if (isGlobal && !(SAFE_GLOBALS.test(name) && isUsedInPlace)) throw new Computed();
}

function childrenOf(node: AnyNode): AnyNode[] {
  if (node.type !== 'MemberExpression' && node.type !== 'Property') return nodesIn(node);
  const [key, value] = node.type === 'Property' ? [node.key, node.value] : [node.property, node.object];
  if (REFLECTIVE.test(keyOf(key, node.computed))) throw new Computed();
  return [value];
}

/** Writing to a member could replace `String.raw` or `JSON.stringify`. */
function writesMember(node: AnyNode, trail: readonly AnyNode[]): boolean {
  const parent = trail.at(-1);
  if (node.type !== 'MemberExpression' || !parent) return false;
  const holder = parent.type === 'Property' ? trail.at(-2) : parent;
  const assigns =
    /^(?:AssignmentExpression|For(?:In|Of)Statement)$/.test(parent.type) && 'left' in parent && parent.left === node;
  return assigns || /Pattern$|^RestElement$/.test(holder?.type ?? '');
}

function callsIn(program: Program): LiteralCall[] {
  const constants = stringConstants(program);
  const open = openNames(program);
  const calls: LiteralCall[] = [];
  const trail: AnyNode[] = [];

  const isCounter = (key: AnyNode): boolean =>
    key.type === 'Identifier' && !open.has(key.name) && trail.some((loop) => counterOf(loop) === key.name);

  function addCall(tool: string, { arguments: [input, ...more] }: CallExpression): void {
    if (more.length > 0 || trail.some(({ type }) => REPEATING.test(type))) throw new Computed();
    // An inner scope may give a constant's name another value.
    const visible = trail.some(({ type }) => SCOPES.test(type)) ? new Map() : constants;
    calls.push({ tool, input: input ? literalOf(input, visible) : {} });
  }

  function visit(node: AnyNode): void {
    const tool = node.type === 'CallExpression' ? memberOf(node.callee, 'tools') : undefined;
    if (FORBIDDEN.test(node.type) || writesMember(node, trail) || REFLECTIVE.test(tool ?? '')) throw new Computed();
    if (node.type === 'CallExpression' && tool !== undefined) addCall(tool, node);
    else if (node.type === 'Identifier') checkName(node.name, trail.at(-1));
    else {
      trail.push(node);
      const isIndexed = node.type === 'MemberExpression' && node.computed && isCounter(node.property);
      for (const child of isIndexed ? [node.object] : childrenOf(node)) visit(child);
      trail.pop();
    }
  }

  visit(program);
  return calls;
}

/** Every call that the script can make, or undefined if that cannot be known without running it. */
export function literalCalls(source: string): LiteralCall[] | undefined {
  try {
    return callsIn(parse(source, { ecmaVersion: 'latest', sourceType: 'module', allowReturnOutsideFunction: true }));
  } catch (error) {
    // A range error is nesting too deep for the stack.
    if (error instanceof Computed || error instanceof SyntaxError || error instanceof RangeError) return undefined;
    throw error;
  }
}
