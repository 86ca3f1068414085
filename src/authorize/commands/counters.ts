// `results[i]` is harmless where `i` can only be a number. Any other computed member could name `constructor`.
import type { AnyNode, Program } from 'acorn';
import { isRecord } from '../../text/json.ts';

/** A name in one of these is read or counted up, and never given another kind of value. */
const READING = /^(?:(?:Member|Binary|Update|Call|Array|Object)Expression|TemplateLiteral)$/;

const isNode = (value: unknown): value is AnyNode => isRecord(value) && typeof value.type === 'string';

export const nodesIn = (node: AnyNode): AnyNode[] => Object.values(node).flat().filter(isNode);

const startsAsNumber = (node: AnyNode): boolean =>
  node.type === 'VariableDeclarator' && node.init?.type === 'Literal' && typeof node.init.value === 'number';

/** Names that some declaration, parameter or assignment may bind to anything but a number. */
export function openNames(program: Program): Set<string> {
  const names = new Set<string>();
  function visit(node: AnyNode, holder: AnyNode): void {
    if (node.type === 'Identifier' && !READING.test(holder.type) && !startsAsNumber(holder)) names.add(node.name);
    // What a property does with a name depends on whether it stands in an object or in a pattern.
    for (const child of nodesIn(node)) visit(child, node.type === 'Property' ? holder : node);
  }
  visit(program, program);
  return names;
}

/** The name that `for (let i = 0; …)` declares. */
export function counterOf(node: AnyNode): string | undefined {
  if (node.type !== 'ForStatement' || node.init?.type !== 'VariableDeclaration' || node.init.kind !== 'let') return;
  const id = node.init.declarations[0]?.id;
  return id?.type === 'Identifier' ? id.name : undefined;
}
