// Whether a place in an answer is code to every Markdown renderer. In doubt it is prose, and gets checked.
import { createRequire } from 'node:module';
import type { MarkdownIt, Token } from 'markdown-it';
import { readRun, type Spot, WAIT } from './rule.ts';

/** `fragile` is code that shows as prose while it is half typed out, or where indentation makes no code. */
export type Place = 'fence' | 'fragile' | 'prose';

const PROBE = '\u{10fffd}';
/** Parsing stops at this many characters per answer, after which nothing is code. */
const PARSE_BUDGET = 2_000_000;

let parsers: readonly MarkdownIt[] | undefined;

/** With and without raw HTML, since a fence inside an HTML block is none. Only blocks are parsed. */
function blockParsers(): readonly MarkdownIt[] {
  parsers ??= [true, false].map((html) => {
    const create: typeof import('markdown-it').default = createRequire(import.meta.url)('markdown-it');
    const parser = create({ html });
    parser.core.ruler.enableOnly(['normalize', 'block']);
    return parser;
  });
  return parsers;
}

/** A definition that lacks its address or the end of its title, or a fence marker that was not taken for one. */
const UNFINISHED = /\]:[ \t]*$(?<=^\[.*)|\]:\s*\S+\s+["'(][^"')]*$|^\s*(?:```|~~~)/m;

/** What other renderers let run on over a fence, or end one with: formulas, link titles, mixed markers. */
function dividesRenderers({ type, content, markup }: Token): boolean {
  if (type === 'fence') return content.includes(`${markup}${markup.startsWith('`') ? '~' : '`'}`);
  if (type !== 'inline' && type !== 'html_block') return false;
  return content.split('$$').length % 2 === 0 || UNFINISHED.test(content);
}

const SPAN_OPENS = '(?<=(?:^|\\s)[(\\[*_"\'“]{0,3}|`[/,-]|[\\u3000-\\uffef])(`+)';
const CLOSED_SPAN = new RegExp(`${SPAN_OPENS}[^\`\\n]+\\1(?!\`)`, 'g');
const OPEN_SPAN = new RegExp(`${SPAN_OPENS}[^\`\\n|]*$`);
/** What can swallow a backtick, after which renderers pair the rest differently. */
const SWALLOWS = /`|<[a-z!?/]|\]\((?![^\s()<]*\))|\]:|\]\[[^\]]*$|\$[^\n]*$/i;

function inCodeSpan(spot: Spot): boolean | typeof WAIT {
  const { before } = spot;
  const line = before.slice(before.lastIndexOf('\n') + 1);
  if (!line.includes('`') || /\r(?!\n)/.test(before)) return false;
  const paragraphs = before.split(/\n[ \t\r]*\n|^ {0,3}```+\r?\n/m);
  if (paragraphs.length === 1 && before.length < spot.offset) return false;
  // A table is split into cells before its code spans are read.
  if (line.match(CLOSED_SPAN)?.some((span) => span.includes('|'))) return false;
  const rest = (paragraphs.at(-1) ?? '').replace(CLOSED_SPAN, ' ');
  const opener = OPEN_SPAN.exec(rest);
  if (!opener || SWALLOWS.test(rest.slice(0, opener.index))) return false;
  const closing = readRun(/^[^`\r\n|]*`*/, spot);
  return closing === WAIT ? WAIT : closing.replace(/^[^`]*/, '') === opener[1];
}

export class CodeTracker {
  /** What has been let out since the last place from which both parsers can start afresh. */
  #source = '';
  #budget = PARSE_BUDGET;
  #hasFence = false;
  #fenceOnLine = false;
  #known: { readonly type: string; readonly thisLineOnly: boolean } | undefined;
  /** Renderers may no longer agree on where code starts and ends. */
  doubt = false;
  /** A raw HTML block that blank lines do not end may be open, and there are no code spans in one. */
  rawHtml = false;

  append(text: string): void {
    this.#source += text;
  }

  atFenceMarker(): void {
    this.#hasFence = true;
    this.#fenceOnLine = true;
    this.#known = undefined;
  }

  atLineEnd(): void {
    if (this.#fenceOnLine || this.#known?.thisLineOnly) this.#known = undefined;
    this.#fenceOnLine = false;
  }

  placeOf(spot: Spot): Place | typeof WAIT {
    const indented = /^(?: {4}|\t)/.test(spot.before.slice(spot.before.lastIndexOf('\n') + 1));
    if (!this.doubt && (this.#hasFence || indented)) {
      if (!this.#known || (indented && this.#known.type === 'prose' && !this.#known.thisLineOnly)) {
        this.#known = this.#parse(indented);
      }
      if (!this.doubt && this.#known.type === 'fence') return 'fence';
      if (!this.doubt && this.#known.type === 'code_block') return 'fragile';
    }
    const inSpan = !this.doubt && !this.rawHtml && inCodeSpan(spot);
    return inSpan === WAIT ? WAIT : inSpan ? 'fragile' : 'prose';
  }

  #parse(indented: boolean): { type: string; thisLineOnly: boolean } {
    const source = this.#source.replaceAll(PROBE, '?');
    this.#budget -= source.length;
    const readings = blockParsers().map((parser) => parser.parse(source + PROBE, {}));
    this.doubt ||= this.#budget < 0 || readings.flat().some(dividesRenderers);
    const [first, second] = readings.map((tokens) => tokens.findLast(({ content }) => content.includes(PROBE)));
    const agreed = first?.type === second?.type && (first?.type === 'fence' || first?.type === 'code_block');

    const [start, other] = readings.map((tokens) => tokens.findLast(({ level, map }) => level === 0 && map)?.map?.[0]);
    const lines = source.split(/\r\n?|\n/);
    if (start && start === other && lines[start - 1]?.trim() === '') this.#source = lines.slice(start).join('\n');

    if (!agreed) return { type: 'prose', thisLineOnly: indented };
    return { type: first.type, thisLineOnly: first.type !== 'fence' || first.level > 0 };
  }
}
