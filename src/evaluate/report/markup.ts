// HTML and XML in which every value is escaped unless it is markup made here.
import { escapeUTF8 } from 'entities';
import { visibleLines } from '../../text/inert.ts';

export class Markup {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

type Value = Markup | string | number | false | null | undefined | readonly Value[];

function written(value: Value): string {
  if (value instanceof Markup) return value.text;
  if (typeof value === 'number') return String(value);
  // Neither noncharacter is allowed in XML.
  if (typeof value === 'string') return escapeUTF8(visibleLines(value).replace(/[\ufffe\uffff]/g, '\ufffd'));
  return value ? value.map(written).join('') : '';
}

export const markup = (pieces: TemplateStringsArray, ...values: Value[]): Markup =>
  new Markup(pieces.reduce((all, piece, i) => all + written(values[i - 1]) + piece));
