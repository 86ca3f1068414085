import { isMap, isScalar, isSeq, parseDocument } from 'yaml';

function toData(node: unknown): unknown {
  if (isScalar(node)) return node.value;
  if (isSeq(node)) return node.items.map(toData);
  if (!isMap(node)) return null;
  const object = Object.fromEntries(node.items.map(({ key, value }) => [String(toData(key)), toData(value)]));
  if (Object.keys(object).length < node.items.length) throw new SyntaxError('A key is repeated.');
  // "- Call the plumber (id: 7)" is a line of a list, though it parses.
  if (Object.keys(object).some((key) => / \p{Ll}+ \p{Ll}/u.test(key))) throw new SyntaxError('A key is a sentence.');
  return object;
}

/** Throws unless all of the text is one document. Aliases are not followed. */
export function parseYaml(text: string): unknown {
  // The library's own check for repeated keys is quadratic.
  const document = parseDocument(text, { schema: 'failsafe', uniqueKeys: false, prettyErrors: false });
  if (document.errors.length > 0) throw new SyntaxError('Not YAML.');
  return toData(document.contents);
}
