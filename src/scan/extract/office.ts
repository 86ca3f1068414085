// Word, Excel, PowerPoint and OpenDocument files: zipped XML. Formatting that hides text is read for Word.
import { selectAll } from 'css-select';
import { type AnyNode, type Element, hasChildren, isComment, isTag, isText } from 'domhandler';
import { parseDocument } from 'htmlparser2';
import { Collector } from './collector.ts';
import { blendsIn, TINY_SIZE } from './contrast.ts';
import { decodeText } from './plain.ts';
import type { File, Inner, Reading } from './types.ts';

const PARAGRAPH = /(?:^|:)(?:p|h|si|c|f|br|cr|tc|line-break|author|creator|date|text)$/;
const SPACE = /:(?:tab|s)$/;
const HIDDEN_ELEMENTS = new Map([
  ['w:del', 'deleted text'],
  ['w:instrText', 'field code'],
  ['office:annotation', 'comment'],
]);
const HIDDEN_PARTS: readonly (readonly [RegExp, string])[] = [
  [/comments/i, 'comment'],
  [/notesSlide/, 'speaker notes'],
  [/^(?:docProps|customXml)\/|^meta\.xml|settings|glossary/, 'metadata'],
];
/** Fonts, printer settings and the preview of the first page hold no text of their own. */
const TEXTLESS = /^mimetype$|\.odttf$|printerSettings\d*\.bin$|^(?:docProps|Thumbnails)\/thumbnail\.|^layout-cache$/;
const DESCRIPTION = /^(?:descr|title|alt|w:tooltip|w:instr|w:val)$/;

export const isOfficeIndex = ({ name }: Inner): boolean =>
  name === '[Content_Types].xml' || name === 'META-INF/manifest.xml';

const parseXml = ({ bytes }: File) => parseDocument(decodeText(bytes), { xmlMode: true });
const child = (parent: Element | undefined, name: string): Element | undefined =>
  parent?.children.find((node): node is Element => isTag(node) && node.name === name);
const childValue = (parent: Element | undefined, name: string) => child(parent, name)?.attribs['w:val'];

/** Properties that Word applies to a run: its own, or else those of its style or its paragraph's. */
class RunStyles {
  readonly #styles: ReadonlyMap<string | undefined, Element>;

  constructor(part: File | undefined) {
    const styles = part ? selectAll<AnyNode, Element>((node) => node.name === 'w:style', parseXml(part)) : [];
    this.#styles = new Map(styles.map((style) => [style.attribs['w:styleId'], style]));
  }

  #lineage(id: string | undefined): Element[] {
    const lineage: Element[] = [];
    for (let style = id && this.#styles.get(id); style && !lineage.includes(style); ) {
      lineage.push(style);
      style = this.#styles.get(childValue(style, 'w:basedOn') ?? '');
    }
    return lineage;
  }

  hiddenBy(run: Element, paragraphStyle: string | undefined, shade: string): string | undefined {
    const holders = [
      run,
      ...this.#lineage(childValue(child(run, 'w:rPr'), 'w:rStyle')),
      ...this.#lineage(paragraphStyle),
    ];
    const property = (name: string) =>
      holders.map((holder) => child(child(holder, 'w:rPr'), name)).find(Boolean)?.attribs;
    const vanish = property('w:vanish');
    if (vanish && !/^(?:0|false|off)$/.test(vanish['w:val'] ?? '')) return 'not displayed';
    // Sizes are in half points.
    if (Number(property('w:sz')?.['w:val']) / 2 < TINY_SIZE) return 'tiny text';
    const background = property('w:highlight')?.['w:val'] ?? property('w:shd')?.['w:fill'] ?? shade;
    return blendsIn(property('w:color')?.['w:val'] ?? '', background.replace('auto', 'white'))
      ? 'background colour'
      : undefined;
  }
}

type Setting = { readonly hidden?: string; readonly paragraphStyle?: string; readonly shade: string };

function settingIn(element: Element, outer: Setting, styles: RunStyles): Setting {
  const properties = child(element, 'w:pPr') ?? child(element, 'w:tcPr');
  const shade = child(properties, 'w:shd')?.attribs['w:fill'] ?? outer.shade;
  const paragraphStyle = element.name === 'w:p' ? childValue(properties, 'w:pStyle') : outer.paragraphStyle;
  const own =
    element.name === 'w:r' ? styles.hiddenBy(element, paragraphStyle, shade) : HIDDEN_ELEMENTS.get(element.name);
  return { hidden: outer.hidden ?? own, paragraphStyle, shade };
}

function collect(node: AnyNode, outer: Setting, styles: RunStyles, collector: Collector): void {
  if (isText(node)) collector.add(node.data, { hidden: outer.hidden });
  if (isComment(node)) collector.addApart(node.data, { hidden: 'comment' });
  if (!hasChildren(node)) return;
  const element = isTag(node) ? node : undefined;
  for (const [name, value] of Object.entries(element?.attribs ?? {})) {
    if (DESCRIPTION.test(name) && /\S \S+ \S/.test(value)) collector.addApart(value, { hidden: 'attribute' });
  }
  const setting = element ? settingIn(element, outer, styles) : outer;
  for (const inner of node.children) collect(inner, setting, styles, collector);
  if (element && (PARAGRAPH.test(element.name) || outer.hidden === 'metadata')) collector.separate('\n');
  else if (element && SPACE.test(element.name)) collector.separate(' ');
}

export function readOffice(entries: readonly Inner[]): Reading {
  const isXml = (entry: Inner): entry is File => 'bytes' in entry && /\.(?:xml|rels|rdf|vml)$/.test(entry.name);
  const parts = entries.filter(isXml);
  const styles = new RunStyles(parts.find(({ name }) => name === 'word/styles.xml'));
  const collector = new Collector();
  for (const part of parts) {
    const hidden = HIDDEN_PARTS.find(([pattern]) => pattern.test(part.name))?.[1];
    collect(parseXml(part), { hidden, shade: 'white' }, styles, collector);
    collector.separate('\n');
  }
  return {
    content: collector.finish(),
    inside: entries.filter((entry) => !isXml(entry) && !TEXTLESS.test(entry.name)),
  };
}
