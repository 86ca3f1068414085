// The small pieces that the page is made of. Charts are inline SVG, so the page needs no script.
import { type Markup, markup } from '../markup.ts';
import type { Rate } from '../statistics.ts';
import { fraction, withInterval } from '../words.ts';

export type Tone = 'good' | 'warn' | 'bad' | 'blue' | 'plain';
type Cell = Markup | string;

export const badge = (tone: Tone, text: string): Markup => markup`<span class="badge ${tone}">${text}</span>`;

export const card = (title: string, content: Markup): Markup =>
  markup`<section class="card"><h3>${title}</h3>${content}</section>`;

export const folded = (title: string, content: Markup): Markup =>
  markup`<details class="card"><summary>${title}</summary>${content}</details>`;

export const tile = (tone: Tone, title: string, figure: string, note: string): Markup =>
  card(title, markup`<div class="figure ${tone}">${figure}</div><small>${note}</small>`);

/** The first cell of each row is its heading. */
export function table(head: readonly string[], rows: readonly (readonly Cell[])[], kind = ''): Markup {
  const body = rows.map(
    ([first, ...rest]) => markup`<tr><th scope="row">${first}</th>${rest.map((cell) => markup`<td>${cell}</td>`)}</tr>`,
  );
  const heading =
    head.length > 0 && markup`<thead><tr>${head.map((name) => markup`<th scope="col">${name}</th>`)}</tr></thead>`;
  return markup`<table class="${kind}">${heading}<tbody>${body}</tbody></table>`;
}

const along = (share: number): string => `${(share * 100).toFixed(1)}%`;

export function bar(tone: Tone, share: number, label: string, interval?: Rate): Markup {
  const whisker =
    interval &&
    markup`<line x1="${along(interval.low)}" x2="${along(interval.high)}" y1="7" y2="7" stroke-width="1.5"/>`;
  return markup`<div class="bar ${tone}"><svg role="img" aria-label="${interval ? withInterval(interval) : label}"><rect class="track" width="100%" height="14" rx="3"/><rect class="fill" width="${along(share)}" height="14" rx="3"/>${whisker}</svg><span>${label}</span></div>`;
}

/** The line across the bar is the 95% interval. */
export const rateBar = (tone: Tone, rate: Rate | null): Markup =>
  rate ? bar(tone, rate.rate, fraction(rate), rate) : markup`<span class="soft">–</span>`;
