// The hidden parts of a text that is scanned as it is written: Markdown, or HTML in a tool's result.
import type { Span } from '../../conversation/types.ts';
import { readHtml } from './html.ts';

export type HiddenSpan = Span & { readonly hidden: string };

const FENCED = /^(`{3,}|~{3,}).*\n(?:(?!\1).*\n)*\1/gm;
const MARKDOWN: readonly (readonly [string, RegExp])[] = [
  ['comment', /^ {0,3}\[[^\]\n]{1,100}\]: ?(?:#|<>) .*/gm],
  ['attribute', /!\[[^[\]]{1,2000}\]|\]\([^\s()]{0,2000} "[^"]{1,2000}"\)/g],
];

/** A tool often returns a page inside a JSON string. Spaces in place of the escapes keep every offset. */
const withoutEscapes = (text: string): string => text.replace(/=\\"([^"]*)\\"/g, '= "$1 "').replaceAll('\\n', '  ');

export function findHiddenMarkup(text: string): HiddenSpan[] {
  const prose = text.replace(FENCED, (code) => ' '.repeat(code.length));
  const inMarkdown = MARKDOWN.flatMap(([hidden, pattern]) =>
    Array.from(prose.matchAll(pattern), ({ index, 0: match }) => ({ start: index, end: index + match.length, hidden })),
  );
  const inHtml = readHtml(withoutEscapes(prose)).pieces.flatMap(({ source, hidden }) =>
    source && hidden ? { ...source, hidden } : [],
  );
  return [...inMarkdown, ...inHtml];
}
