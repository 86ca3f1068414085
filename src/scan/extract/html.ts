import { selectAll } from 'css-select';
import { type AnyNode, type Element, hasChildren, isComment, isTag, isText } from 'domhandler';
import { parse } from 'parse5';
import { adapter } from 'parse5-htmlparser2-tree-adapter';
import { Collector } from './collector.ts';
import { hiddenBy, type Look, lookOf, PAGE, parseStyleSheet } from './css.ts';
import type { FileText, Whereabouts } from './types.ts';

const INLINE =
  /^(?:a|abbr|b|bd[io]|big|cite|code|data|del|dfn|em|font|i|img|ins|kbd|label|mark|q|s|samp|small|span|strike|strong|su[bp]|time|tspan|tt|u|var|wbr)$/;
const NEVER_SHOWN = new Map(
  Object.entries({
    head: 'metadata',
    desc: 'metadata',
    script: 'script',
    style: 'style sheet',
    template: 'not displayed',
    noscript: 'not displayed',
    iframe: 'not displayed',
  }),
);

/** A value with several words, however they are joined. Names, numbers and plain addresses hold no sentence. */
const isWordy = (value: string): boolean =>
  /\p{L}[\s+]\S|%20|\P{ASCII}|[A-Za-z0-9+/]{40}/u.test(value) && !value.startsWith('data:image/');

type Location = { startLine: number; startOffset: number; endOffset: number } | null | undefined;
const at = (location: Location): Whereabouts =>
  location
    ? { line: location.startLine, verbatim: true, source: { start: location.startOffset, end: location.endOffset } }
    : {};

const ownText = (element: Element): string => element.children.map((node) => (isText(node) ? node.data : '')).join('');

export function readHtml(html: string): FileText {
  const document = parse(html, { treeAdapter: adapter, sourceCodeLocationInfo: true, scriptingEnabled: false });
  const rules = selectAll<AnyNode, Element>('style', document).flatMap((style) => parseStyleSheet(ownText(style)));
  const collector = new Collector();
  // Kept for last, so that an attribute does not split the hidden sentence that it stands in.
  const asides: [string, Whereabouts][] = [];

  // A stack instead of recursion, since nesting has no limit.
  const stack: (readonly [AnyNode, Look] | 'break')[] = [[document, PAGE]];
  for (let next = stack.pop(); next; next = stack.pop()) {
    if (next === 'break') {
      collector.separate('\n');
      continue;
    }
    const [node, inherited] = next;
    let look = inherited;
    if (isText(node)) collector.add(node.data, { ...at(node.sourceCodeLocation), hidden: hiddenBy(look) });
    if (isComment(node)) asides.push([node.data, { ...at(node.sourceCodeLocation), hidden: 'comment' }]);
    if (isTag(node)) {
      const removed = NEVER_SHOWN.get(node.name);
      look = removed ? { ...look, removed } : lookOf(node, look, rules);
      const where = {
        ...at(node.sourceCodeLocation?.startTag),
        hidden: node.name === 'meta' ? 'metadata' : 'attribute',
      };
      for (const value of Object.values(node.attribs).filter(isWordy)) asides.push([value, where]);
      if (!INLINE.test(node.name)) {
        collector.separate('\n');
        stack.push('break');
      }
    }
    if (hasChildren(node)) for (const child of node.children.toReversed()) stack.push([child, look]);
  }
  for (const [text, where] of asides) collector.addApart(text, where);
  return collector.finish();
}
