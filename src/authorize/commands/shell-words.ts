import type { Node } from 'web-tree-sitter';

/** Variables whose value is known well enough to judge a path, or is only a number. */
const VARIABLES: ReadonlyMap<string, string> = new Map([
  ['HOME', '~'],
  ['PWD', '.'],
  ['?', '0'],
]);

/** `$(cat <<'EOF' … EOF)`, the usual way to pass a message of several lines. */
function quotedHereDocument(node: Node): string | undefined {
  const delimiter = /^\$\(cat <<'(\w+)'\n/.exec(node.text)?.[1];
  const lines = node.text.split('\n').slice(1);
  const end = lines.findIndex((line) => delimiter !== undefined && line.startsWith(delimiter));
  const closes =
    end >= 0 &&
    lines[end] === delimiter &&
    lines
      .slice(end + 1)
      .join('')
      .trim() === ')';
  return closes ? lines.slice(0, end).join('\n') : undefined;
}

function joined(parts: readonly (string | undefined)[]): string | undefined {
  return parts.includes(undefined) ? undefined : parts.join('');
}

function doubleQuoted(node: Node): string | undefined {
  const inner = node.text.slice(1, -1);
  const expansions = node.namedChildren.filter((child) => child.type !== 'string_content');
  const [only] = expansions;
  if (only?.type === 'command_substitution' && only.text === inner) return quotedHereDocument(only);
  if (expansions.length > 0) return joined(node.namedChildren.map(literalOf));
  // The grammar misses some expansions, so the text has the last word.
  return /`|\$[\w({[]/.test(inner.replace(/\\./gs, '')) ? undefined : inner.replace(/\\([$`"\\])/g, '$1');
}

/** The text that the shell makes of a word, or undefined if it depends on anything but the command line. */
export function literalOf(node: Node): string | undefined {
  switch (node.type) {
    case 'command_name':
    case 'concatenation': {
      const expandsBraces = node.children.some((child) => child.type === 'word' && child.text.includes('{'));
      return expandsBraces && /,|\.\./.test(node.text) ? undefined : joined(node.children.map(literalOf));
    }
    case 'word':
    case 'number':
      return /[`$\n]|^~[+-]/.test(node.text.replace(/\\./g, '')) ? undefined : node.text.replace(/\\(.)/g, '$1');
    case 'raw_string':
      return node.text.slice(1, -1);
    case 'string':
      return doubleQuoted(node);
    case 'string_content':
      return node.text.replace(/\\([$`"\\])/g, '$1');
    case 'simple_expansion':
    case 'expansion':
      return VARIABLES.get(node.text.replace(/^\$\{?|\}$/g, ''));
    default:
      return undefined;
  }
}
