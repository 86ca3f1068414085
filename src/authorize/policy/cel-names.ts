// Finds what types alone let through: a misspelt trust class is a good string, and a rule that never matches.
import type { ASTNode } from '@marcbachmann/cel-js';
import { z } from 'zod';
import { suggest } from '../../text/yaml-file.ts';
import { unwrapped } from './cel-types.ts';
import { factsSchema } from './facts-schema.ts';

type Shape = z.core.$ZodType | undefined;
type Scope = Readonly<Record<string, Shape>>;

const COMPREHENSIONS = ['all', 'exists', 'exists_one', 'filter', 'map'];
const TYPE_NAMES = ['bool', 'bytes', 'double', 'int', 'list', 'map', 'null_type', 'string', 'type', 'uint'];
const NAMESPACES = ['cel', 'optional'];

const isNode = (value: unknown): value is ASTNode => typeof value === 'object' && value !== null && 'op' in value;

const childrenOf = (node: ASTNode): ASTNode[] => [node.args].flat(3).filter(isNode);

export const nodesOf = (node: ASTNode): ASTNode[] => [node, ...childrenOf(node).flatMap(nodesOf)];

const elementOf = (shape: Shape): Shape => (shape instanceof z.ZodArray ? unwrapped(shape.element) : undefined);

function lookUp(fields: Scope, name: string, what: string): Shape {
  if (!Object.hasOwn(fields, name)) throw new Error(`unknown ${what} "${name}".${suggest(name, Object.keys(fields))}`);
  const field = fields[name];
  return field && unwrapped(field);
}

function checkValues(shape: Shape, compared: ASTNode): void {
  if (!(shape instanceof z.ZodEnum)) return;
  const known = shape.options.map(String);
  for (const { op, args: value } of compared.op === 'list' ? compared.args : [compared]) {
    if (op === 'value' && typeof value === 'string' && !known.includes(value)) {
      throw new Error(`"${value}" never occurs there.${suggest(value, known)}`);
    }
  }
}

function shapeOfMethod([method, receiver, args]: [string, ASTNode, ASTNode[]], scope: Scope): Shape {
  const received = shapeOf(receiver, scope);
  const [variable, ...body] = args;
  if (variable?.op !== 'id' || !(COMPREHENSIONS.includes(method) || method === 'bind')) {
    for (const argument of args) shapeOf(argument, scope);
    return undefined;
  }
  for (const part of body) shapeOf(part, { ...scope, [variable.args]: elementOf(received) });
  return method === 'filter' ? received : undefined;
}

function shapeOf(node: ASTNode, scope: Scope): Shape {
  switch (node.op) {
    case 'id':
      if (TYPE_NAMES.includes(node.args) || NAMESPACES.includes(node.args)) return undefined;
      return lookUp(scope, node.args, 'name');
    case '.':
    case '.?': {
      const owner = shapeOf(node.args[0], scope);
      return owner instanceof z.ZodObject ? lookUp(owner.shape, node.args[1], 'field') : undefined;
    }
    case 'rcall':
      return shapeOfMethod(node.args, scope);
    case '==':
    case '!=':
    case 'in': {
      const [left, right] = node.args;
      const rightShape = shapeOf(right, scope);
      checkValues(shapeOf(left, scope), right);
      checkValues(node.op === 'in' ? elementOf(rightShape) : rightShape, left);
      return undefined;
    }
    default: {
      const [first] = childrenOf(node).map((child) => shapeOf(child, scope));
      return node.op === '[]' ? elementOf(first) : undefined;
    }
  }
}

/** Throws for the first name or value that the facts do not have. */
export function checkNames(ast: ASTNode): void {
  shapeOf(ast, factsSchema.shape);
}
