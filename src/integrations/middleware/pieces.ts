import { CheckedOutlet } from '../../exchange/outlet.ts';
import type { Mode } from '../../gate/gate.ts';
import type { Answer, Turn } from '../../gate/turn.ts';

const PARAGRAPH = '\n\n';

/** Keeps the pieces of an answer in order while the guard holds text back. */
export class Pieces<Piece> {
  readonly #turn: Turn;
  readonly #json: boolean;
  readonly #reports: boolean;
  readonly #outlet: CheckedOutlet;
  readonly #ready: Piece[] = [];
  /** Whether the last text came from an earlier answer of the model. Undefined before any text. */
  #resumed: boolean | undefined;

  constructor(turn: Turn, json: boolean, mode: Mode) {
    this.#turn = turn;
    this.#json = json;
    this.#reports = mode === 'report';
    this.#outlet = new CheckedOutlet(() => (this.#reports ? undefined : turn.guard(json)));
  }

  pass(piece: Piece): void {
    this.#outlet.send(() => this.#release(piece));
  }

  /** All text is one channel, since an application joins it. */
  text(text: string, write: (checked: string) => Piece): void {
    const apart = text && this.#resumed && !this.#json ? PARAGRAPH + text : text;
    if (text) this.#resumed = false;
    this.#outlet.text('text', apart, (checked) => this.#release(write(checked)));
  }

  take(): Piece[] {
    this.#outlet.take();
    return this.#ready.splice(0);
  }

  endText(): Pick<Answer, 'text' | 'findings'> {
    const checked = this.#outlet.endText();
    if (this.#resumed === false) this.#resumed = true;
    return this.#reports ? this.#turn.checkText(checked.text, this.#json) : checked;
  }

  setOff(notice: string): string {
    return notice && this.#resumed ? PARAGRAPH + notice : notice;
  }

  /** The outlet joins wire text, of which there is none here. */
  #release(piece: Piece): '' {
    this.#ready.push(piece);
    return '';
  }
}
