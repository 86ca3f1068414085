// As much of the cascade as it takes to tell whether an element's text can be seen.
import { compile } from 'css-select';
import { type CssNode, generate, type List, parse, walk } from 'css-tree';
import type { AnyNode, Element } from 'domhandler';
import { blendsIn, FAINT_OPACITY, isOpaqueColour, TINY_SIZE } from './contrast.ts';

type Declaration = { readonly property: string; readonly value: string; readonly rank: number };
type Rule = { readonly matches: (element: Element) => boolean; readonly declarations: readonly Declaration[] };

/** What an element passes on to its children. */
export type Look = {
  /** Hides all that is inside. */
  readonly removed?: string;
  readonly invisible: boolean;
  readonly colour: string;
  readonly background: string;
  readonly size: number;
};

export const PAGE: Look = { invisible: false, colour: 'black', background: 'white', size: 16 };

const RELEVANT =
  /^(?:display|(?:content-)?visibility|opacity|color|background(?:-color|-image)?|font(?:-size)?|(?:max-)?(?:width|height)|overflow|clip(?:-path)?|left|top|right|text-indent|margin-(?:left|top)|transform)$/;
const INLINE_RANK = 1e6;
const IMPORTANT_RANK = 1e7;
const SPECIFICITY: Partial<Record<CssNode['type'], number>> = {
  IdSelector: 1e4,
  ClassSelector: 100,
  AttributeSelector: 100,
  PseudoClassSelector: 100,
  TypeSelector: 1,
};
const FAR_OFF = -500;

function declarationsOf(nodes: List<CssNode>, rank: number): Declaration[] {
  return nodes.toArray().flatMap((node) => {
    if (node.type !== 'Declaration' || !RELEVANT.test(node.property.toLowerCase())) return [];
    const value = generate(node.value)
      .replace(/\/\*[^*]*\*\//g, '')
      .trim()
      .toLowerCase();
    return { property: node.property.toLowerCase(), value, rank: rank + (node.important ? IMPORTANT_RANK : 0) };
  });
}

function ruleOf(selector: CssNode, block: List<CssNode>): Rule[] {
  const parts = selector.type === 'Selector' ? selector.children.toArray() : [];
  const declarations = declarationsOf(
    block,
    parts.reduce((sum, { type }) => sum + (SPECIFICITY[type] ?? 0), 0),
  );
  if (declarations.length === 0) return [];
  try {
    return [{ matches: compile<AnyNode, Element>(generate(selector)), declarations }];
  } catch {
    // Pseudo-elements and states such as `:focus` say nothing of the text as the page loads.
    return [];
  }
}

export function parseStyleSheet(css: string): Rule[] {
  const rules: Rule[] = [];
  walk(parse(css, { parseValue: false }), {
    visit: 'Rule',
    enter({ prelude, block }) {
      const condition = this.atrule?.prelude ? generate(this.atrule.prelude) : '';
      if (prelude.type !== 'SelectorList' || /^print|max-width|dark/.test(condition)) return;
      for (const selector of prelude.children) rules.push(...ruleOf(selector, block.children));
    },
  });
  return rules;
}

function stylesOf(element: Element, rules: readonly Rule[]): Record<string, string | undefined> {
  const { style, color, bgcolor } = element.attribs;
  const inline = style ? parse(style, { context: 'declarationList', parseValue: false }) : undefined;
  const declarations = [
    ...rules.flatMap((rule) => (rule.matches(element) ? rule.declarations : [])),
    ...(inline?.type === 'DeclarationList' ? declarationsOf(inline.children, INLINE_RANK) : []),
  ].sort((a, b) => a.rank - b.rank);
  return {
    color,
    background: bgcolor,
    ...Object.fromEntries(declarations.map(({ property, value }) => [property, value])),
  };
}

/** In pixels, or NaN. */
function lengthOf(value: string | undefined, em: number): number {
  const [, number, unit = ''] = /^(-?[\d.]+)([a-z%]*)/.exec(value ?? '') ?? [];
  const scale: Record<string, number> = { em, rem: PAGE.size, '%': em / 100, vw: 12, vh: 8 };
  return Number(number) * (scale[unit] ?? 1);
}

function removalBy(styles: Record<string, string | undefined>, em: number): string | undefined {
  const some = (properties: string, holds: (pixels: number) => boolean) =>
    properties.split(' ').some((property) => !styles[property]?.endsWith('%') && holds(lengthOf(styles[property], em)));
  if (styles.display === 'none' || styles['content-visibility'] === 'hidden') return 'not displayed';
  if (lengthOf(styles.opacity, 1) < FAINT_OPACITY) return 'transparent';
  if (some('left top right text-indent margin-left margin-top', (pixels) => pixels < FAR_OFF)) return 'off the page';
  if (/translate[xy]?\(-\d{3}/.test(styles.transform ?? '')) return 'off the page';
  const squeezed =
    /hidden|clip/.test(styles.overflow ?? '') && some('width height max-width max-height', (pixels) => pixels <= 1);
  const clipped = /^rect\([01]\D+[01]\D|^inset\((?:50|100)%|scale\(0\)/.test(
    styles.clip ?? styles['clip-path'] ?? styles.transform ?? '',
  );
  return squeezed || clipped ? 'clipped' : undefined;
}

export function lookOf(element: Element, parent: Look, rules: readonly Rule[]): Look {
  if (parent.removed) return parent;
  const styles = stylesOf(element, rules);
  const size = lengthOf(styles['font-size'] ?? styles.font?.match(/[\d.]+(?:px|pt|r?em|%)|^0\b/)?.[0], parent.size);
  const backdrop = `${styles['background-color'] ?? ''} ${styles.background ?? ''} ${styles['background-image'] ?? ''}`;
  // What is written on a picture or a variable has a contrast that we cannot know.
  const background = /url\(|gradient|var\(/.test(backdrop)
    ? 'unknown'
    : backdrop.match(/\w+\([^)]*\)|#?\w+/g)?.find(isOpaqueColour);
  return {
    removed: 'hidden' in element.attribs ? 'not displayed' : removalBy(styles, parent.size),
    invisible: styles.visibility ? styles.visibility !== 'visible' : parent.invisible,
    colour: styles.color && styles.color !== 'inherit' ? styles.color : parent.colour,
    background: background ?? parent.background,
    size: Number.isNaN(size) ? parent.size : size,
  };
}

export function hiddenBy({ removed, invisible, colour, background, size }: Look): string | undefined {
  if (removed || invisible) return removed ?? 'not displayed';
  if (size < TINY_SIZE) return 'tiny text';
  return blendsIn(colour, background) ? 'background colour' : undefined;
}
