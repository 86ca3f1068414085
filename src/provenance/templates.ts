// Pinned prompt templates: whatever a message holds beyond its template is a passage.
import type { Policy } from '../authorize/policy/types.ts';
import type { Span } from '../conversation/types.ts';
import { gaps, type Region } from './regions.ts';

type Template = Policy['passages']['templates'][number];

const SOURCE = { source_type: 'template_slot' };
/** In a user message, these slots hold what the user typed. */
const USER_SLOT = /^(?:question|query|input|request|message|user(?:_\w+)?)$/;

/** Where the literals start when each is taken as early, or as late, as it can be. */
function align(text: string, literals: readonly string[], late: boolean): number[] | undefined {
  const starts: number[] = [];
  let edge = late ? text.length : 0;
  for (const [i, literal] of late ? [...literals.entries()].reverse() : literals.entries()) {
    const last = i === literals.length - 1 && i > 0;
    let start = late ? text.lastIndexOf(literal, edge - literal.length) : text.indexOf(literal, edge);
    if (i === 0) start = text.startsWith(literal) ? 0 : -1;
    // A last slot may be empty, and then the space before it is not the text's to trim.
    const end = literal === '' ? text.length : text.trimEnd().length;
    if (last && text.endsWith(literal, end)) start = end - literal.length;
    if (start < 0 || (late ? start + literal.length > edge : start < edge)) return undefined;
    starts[i] = start;
    edge = late ? start : start + literal.length;
  }
  return starts;
}

/** The stretches that are the author's own however the template is laid over the text, which a passage can imitate. */
function ownSpans(text: string, template: Template): Span[] | undefined {
  const pieces = template.text.trimEnd().split(/\{\{\s*(\w+)\s*\}\}/);
  const literals = pieces.filter((_, i) => i % 2 === 0);
  const [early, late] = [align(text, literals, false), align(text, literals, true)];
  if (!early || !late) return undefined;
  const own: Span[] = [];
  literals.forEach((literal, i) => {
    const [start = 0, next = 0] = [late[i], early[i + 1]];
    const typed = template.role === 'user' && USER_SLOT.test(pieces[2 * i + 1] ?? '');
    const end = start + literal.length;
    if (typed && next >= end) own.push({ start, end: next });
    else if (early[i] === start) own.push({ start, end });
  });
  return own;
}

const size = (spans: readonly Span[]) => spans.reduce((sum, { start, end }) => sum + end - start, 0);

export function templateRegions(text: string, role: string, templates: readonly Template[]): Region[] {
  const pinned = templates.filter((template) => template.role === role);
  if (pinned.length === 0) return [];
  const fits = pinned.map((template) => ownSpans(text, template)).filter((spans) => spans !== undefined);
  // A user may type anything, but system text that fits no template is not the developer's.
  if (fits.length === 0 && role === 'user') return [];
  const own = fits.sort((a, b) => size(b) - size(a))[0] ?? [];
  const kept = own.map((span) => ({ ...span, source: {} }));
  return gaps(text, kept).map((span) => ({ ...span, source: SOURCE }));
}
