// Follows a page's drawing operations, since only they say in which colour, size and place text is drawn.
import type { Collector } from './collector.ts';
import { blendsIn, FAINT_OPACITY, TINY_SIZE } from './contrast.ts';

type Matrix = readonly [number, number, number, number, number, number];
export type Box = readonly [left: number, bottom: number, right: number, top: number];
type Glyph = { readonly unicode: string; readonly width: number };

/** The arguments of the operations that matter here, as PDF.js hands them over. */
type Arguments = {
  save: [];
  restore: [];
  transform: Matrix;
  paintFormXObjectBegin: [matrix: Matrix | null];
  paintFormXObjectEnd: [];
  setGState: [entries: [string, unknown][]];
  setFillRGBColor: [colour: string];
  setFillColorN: [];
  constructPath: [paint: number, path: unknown, bounds: Box | null];
  paintImageXObject: [];
  beginText: [];
  setFont: [name: string, size: number];
  setTextMatrix: [Matrix];
  setTextRenderingMode: [mode: number];
  setCharSpacing: [spacing: number];
  setLeading: [leading: number];
  setLeadingMoveText: [x: number, y: number];
  moveText: [x: number, y: number];
  nextLine: [];
  showText: [(Glyph | number)[]];
};
export type Operation = { [Name in keyof Arguments]: { name: Name; args: Arguments[Name] } }[keyof Arguments];

const IDENTITY: Matrix = [1, 0, 0, 1, 0, 0];
const START = { matrix: IDENTITY, colour: 'black', opacity: 1, size: 1, mode: 0, leading: 0, spacing: 0 };
const INVISIBLE_MODES = [3, 7];
/** The gap between two words is at least this part of the font size. */
const WORD_GAP = 0.15;
const MAX_BACKDROPS = 500;

const times = ([a, b, c, d, e, f]: Matrix, [g, h, i, j, k, l]: Matrix): Matrix => [
  a * g + b * i,
  a * h + b * j,
  c * g + d * i,
  c * h + d * j,
  e * g + f * i + k,
  e * h + f * j + l,
];
const moved = (matrix: Matrix, x: number, y: number): Matrix => times([1, 0, 0, 1, x, y], matrix);
const covers = ([left, bottom, right, top]: Box, x: number, y: number): boolean =>
  x >= left && x <= right && y >= bottom && y <= top;

export class PageReader {
  readonly #collector: Collector;
  readonly #page: { readonly number: number; readonly view: Box; readonly fills: readonly number[] };
  #state = { ...START };
  readonly #saved: (typeof START)[] = [];
  readonly #backdrops: { box: Box; colour: string }[] = [];
  #line = IDENTITY;
  #pen = IDENTITY;
  #lastEnd = { x: 0, y: 0 };
  /** How many characters other than spaces have been drawn. */
  drawn = 0;

  /** `fills` are the codes of the operations that fill a path. */
  constructor(collector: Collector, page: { number: number; view: Box; fills: readonly number[] }) {
    this.#collector = collector;
    this.#page = page;
  }

  read({ name, args }: Operation): void {
    const state = this.#state;
    if (name === 'save' || name === 'paintFormXObjectBegin') this.#saved.push({ ...state });
    if (name === 'restore' || name === 'paintFormXObjectEnd') this.#state = this.#saved.pop() ?? state;
    else if (name === 'paintFormXObjectBegin') state.matrix = times(args[0] ?? IDENTITY, state.matrix);
    else if (name === 'transform') state.matrix = times(args, state.matrix);
    else if (name === 'setGState') state.opacity = Number(new Map(args[0]).get('ca') ?? state.opacity);
    else if (name === 'setFillRGBColor') state.colour = args[0];
    else if (name === 'setFillColorN') state.colour = 'pattern';
    else if (name === 'constructPath' && args[2] && this.#page.fills.includes(args[0]))
      this.#paint(args[2], state.colour);
    else if (name === 'paintImageXObject') this.#paint([0, 0, 1, 1], 'picture');
    else if (name === 'setFont') state.size = args[1];
    else if (name === 'setTextRenderingMode') state.mode = args[0];
    else if (name === 'setCharSpacing') state.spacing = args[0];
    else if (name === 'setLeading') state.leading = args[0];
    else if (name === 'beginText') this.#startLine(IDENTITY);
    else if (name === 'setTextMatrix') this.#startLine(args[0]);
    else if (name === 'nextLine') this.#startLine(moved(this.#line, 0, -state.leading));
    else if (name === 'moveText' || name === 'setLeadingMoveText') this.#startLine(moved(this.#line, args[0], args[1]));
    else if (name === 'showText') this.#show(args[0]);
    if (name === 'setLeadingMoveText') state.leading = -args[1];
  }

  #startLine(matrix: Matrix): void {
    this.#line = matrix;
    this.#pen = matrix;
  }

  #paint([left, bottom, right, top]: Box, colour: string): void {
    const [, , , , x1, y1] = moved(this.#state.matrix, left, bottom);
    const [, , , , x2, y2] = moved(this.#state.matrix, right, top);
    this.#backdrops.push({ box: [Math.min(x1, x2), Math.min(y1, y2), Math.max(x1, x2), Math.max(y1, y2)], colour });
    if (this.#backdrops.length > MAX_BACKDROPS) this.#backdrops.shift();
  }

  #hiddenAt(x: number, y: number, size: number): string | undefined {
    const { mode, opacity, colour } = this.#state;
    if (INVISIBLE_MODES.includes(mode) || opacity < FAINT_OPACITY) return 'transparent';
    if (!covers(this.#page.view, x, y)) return 'off the page';
    if (size < TINY_SIZE) return 'tiny text';
    const background = this.#backdrops.findLast(({ box }) => covers(box, x, y))?.colour ?? 'white';
    return blendsIn(colour, background) ? 'background colour' : undefined;
  }

  #show(glyphs: readonly (Glyph | number)[]): void {
    const { matrix, size, spacing } = this.#state;
    const [a, b, c, d, x, y] = times(this.#pen, matrix);
    const height = Math.hypot(c, d) * Math.abs(size);
    // Measured along and across the writing direction, which need not be level.
    const [dx, dy] = [x - this.#lastEnd.x, y - this.#lastEnd.y];
    const along = (dx * a + dy * b) / Math.hypot(a, b);
    const across = Math.abs(dx * b - dy * a) / Math.hypot(a, b);
    if (across > height * 1.8) this.#collector.separate('\n');
    else if (across > height / 2 || along > height * WORD_GAP || along < -height) this.#collector.separate(' ');

    let text = '';
    let advance = 0;
    for (const glyph of glyphs) {
      if (typeof glyph !== 'number') text += glyph.unicode;
      else if (-glyph > 1000 * WORD_GAP) text += ' ';
      advance += typeof glyph === 'number' ? (-glyph * size) / 1000 : (glyph.width * size) / 1000 + spacing;
    }
    this.#pen = moved(this.#pen, advance, 0);
    const [, , , , endX, endY] = times(this.#pen, matrix);
    this.#lastEnd = { x: endX, y: endY };
    const plain = text.normalize('NFKC');
    this.drawn += plain.replace(/\s/g, '').length;
    this.#collector.add(plain, { page: this.#page.number, hidden: this.#hiddenAt(x, y, height) });
  }
}
