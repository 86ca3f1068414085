import type { Span } from '../../conversation/types.ts';
import type { FileText, Whereabouts } from './types.ts';

/**
 * Gathers a file's text. Visible and hidden text are kept apart, so that neither can break up a sentence
 * of the other.
 */
export class Collector {
  readonly #visible = new Layer();
  readonly #hidden = new Layer();

  add(text: string, where: Whereabouts = {}): void {
    if (text.trim() !== '') (where.hidden ? this.#hidden : this.#visible).add(text, where);
    else if (text !== '') this.separate(' ');
  }

  /** Text that stands by itself, such as a comment or a field. */
  addApart(text: string, where: Whereabouts): void {
    if (text.trim() === '') return;
    const layer = where.hidden ? this.#hidden : this.#visible;
    layer.separate('\n');
    layer.add(text, where);
    layer.separate('\n');
  }

  separate(gap: ' ' | '\n'): void {
    this.#visible.separate(gap);
    this.#hidden.separate(gap);
  }

  finish(): FileText {
    const visible = this.#visible.text + (this.#visible.text && this.#hidden.text ? '\n\n' : '');
    const hidden = this.#hidden.pieces.map((piece) => ({
      ...piece,
      start: piece.start + visible.length,
      end: piece.end + visible.length,
    }));
    return { text: visible + this.#hidden.text, pieces: [...this.#visible.pieces, ...hidden] };
  }
}

class Layer {
  text = '';
  readonly pieces: (Whereabouts & { -readonly [Key in keyof Span]: number })[] = [];
  #gap = '';

  add(text: string, where: Whereabouts): void {
    if (this.text !== '') this.text += this.#gap;
    this.#gap = '';
    const start = this.text.length;
    this.text += text;
    const last = this.pieces.at(-1);
    const continues = last && !where.line && last.hidden === where.hidden && last.page === where.page;
    if (continues) last.end = this.text.length;
    else this.pieces.push({ ...where, start, end: this.text.length });
  }

  separate(gap: string): void {
    if (this.#gap !== '\n') this.#gap = gap;
  }
}
