// A held call as a reviewer needs it: every value from the exact bytes, each with where it came from.
import { type Node, parseTree } from 'jsonc-parser';
import { z } from 'zod';
import { type ArgumentOrigin, DOUBTS, INTENTS, ORIGINS } from '../authorize/origins/types.ts';
import { joinPath } from '../authorize/profiles/schema.ts';
import { IMPACTS, ROLES } from '../authorize/profiles/types.ts';
import { mostTelling } from '../authorize/redact-facts.ts';
import { type Span, type ToolCall, TRUST_CLASSES } from '../conversation/types.ts';
import type { HeldPayload } from '../gate/store.ts';
import { hostWarner } from './look-alikes.ts';
import { listOf, words } from './schemas.ts';

/** With more values than this, the arguments are shown as one text. */
const MAX_VALUES = 300;

const span = { start: z.int(), end: z.int() };

export const origin = z.object({
  argument: z.string(),
  role: z.enum(ROLES),
  value: z.string(),
  origin: z.enum(ORIGINS),
  doubt: z.enum(DOUBTS).optional(),
  context_id: z.string().optional(),
});

const marks = listOf(z.object({ ...span, argument: z.string(), origin: z.enum(ORIGINS) })).describe(
  'Where values of the call stand in `text`, in UTF-16 offsets.',
);

const argument = z.object({
  path: z.string(),
  type: z.enum(['string', 'json', 'text']).describe('A JSON string, other JSON as written, or free text.'),
  text: z.string().describe('In full.'),
  place: z.object(span).describe('Where it stands in `raw`.'),
  origins: listOf(origin),
  carries: words.describe('What it holds that should not leave.'),
  warnings: words.describe('About hosts that look like others.'),
});

export const heldCall = z.object({
  raw: z.string().describe('The arguments exactly as they would be released.'),
  proposed_raw: z.string().optional().describe('What an edit replaced.'),
  impact: z.enum(IMPACTS),
  intent: z.enum(INTENTS),
  arguments: listOf(argument),
  request: z.object({ text: z.string(), marks }).describe('What the user last asked.'),
  sources: listOf(
    z.object({
      context_id: z.string(),
      trust_class: z.enum(TRUST_CLASSES),
      source_system: z.string(),
      source_uri: z.string().nullable(),
      text: z.string().describe('The part of the source around the values.'),
      marks,
    }),
  ),
});

type Value = Pick<z.output<typeof argument>, 'path' | 'type' | 'text' | 'place'>;

/** A key goes out too, so it is shown in full, and quoted where it could pose as a path. */
const keyText = (key: string): string => (/^[\w$-]+$/.test(key) ? key : JSON.stringify(key));

function* valuesUnder(raw: string, node: Node, path: string): Generator<Value> {
  const { type, offset, length, children = [] } = node;
  for (const [i, child] of children.entries()) {
    const [key, member = child] = type === 'object' ? (child.children ?? []) : [];
    yield* valuesUnder(raw, member, key ? joinPath(path, keyText(key.value)) : `${path}[${i}]`);
  }
  if (children.length > 0 || path === '') return;
  const place = { start: offset, end: offset + length };
  // A number is cut from the text, since parsing would round one that goes out unrounded.
  const content =
    type === 'string' ? { type, text: node.value } : { type: 'json' as const, text: raw.slice(offset, place.end) };
  yield { path, place, ...content };
}

function valuesOf({ raw, freeText }: ToolCall): Value[] {
  const whole = { text: raw, place: { start: 0, end: raw.length } };
  const tree = freeText ? undefined : parseTree(raw);
  if (!tree) return [{ path: 'input', type: 'text', ...whole }];
  const values: Value[] = [];
  for (const value of valuesUnder(raw, tree, '')) {
    if (values.push(value) > MAX_VALUES) return [{ path: 'arguments', type: 'json', ...whole }];
  }
  return values;
}

/** The analysis names unusual keys and the calls in a script in its own way. Those are found by their value. */
function homeOf({ argument, value }: ArgumentOrigin, values: readonly Value[]): Value | undefined {
  return (
    values.find(({ path }) => path === argument) ??
    values.find(({ path, text }) => text.includes(value) || path.includes(value)) ??
    values[0]
  );
}

/** The analysis has a number as it was parsed, which drops zeros and rounds long ones. */
const asWritten = (found: ArgumentOrigin, { path, type, text }: Value): ArgumentOrigin =>
  type === 'json' && found.argument === path ? { ...found, value: text } : found;

/** `offset` is where `text` starts in the item that the spans refer to. */
function marksIn(text: string, origins: readonly ArgumentOrigin[], offset?: number) {
  return origins.flatMap(({ argument, origin, value, span }) => {
    const traced: Span | undefined =
      span && offset !== undefined ? { start: span.start - offset, end: span.end - offset } : undefined;
    if (traced && traced.start >= 0 && traced.start < text.length) return { argument, origin, ...traced };
    const start = text.indexOf(value);
    return start < 0 ? [] : { argument, origin, start, end: start + value.length };
  });
}

export function describeHeld({ call, proposed, facts, request, sources }: HeldPayload): z.input<typeof heldCall> {
  const values = valuesOf(call);
  // The analysis is of the proposed call, and says nothing of what a reviewer wrote.
  const analyses = proposed ? [] : [facts, ...(facts.inner ?? [])];
  const origins = mostTelling(
    analyses.flatMap((analysis) => analysis.origins),
    MAX_VALUES,
  );
  const flows = analyses.flatMap((analysis) => analysis.flows);
  const homes = origins.map((found) => homeOf(found, values));
  const isPlaced = (path: string) => values.some((value) => value.path === path);
  const warningsAbout = hostWarner(request, sources.map(({ text }) => text).join('\n'));
  const byUser = origins.filter((found) => found.origin === 'user');
  return {
    raw: call.raw,
    proposed_raw: proposed?.raw,
    impact: facts.call.impact,
    intent: facts.intent,
    arguments: values.map((value) => {
      const carried = flows.filter(({ argument }) =>
        isPlaced(argument) ? argument === value.path : value === values[0],
      );
      return {
        ...value,
        origins: origins.filter((_, i) => homes[i] === value).map((found) => asWritten(found, value)),
        carries: [...new Set(carried.map(({ kind }) => kind))],
        warnings: warningsAbout(value.text),
      };
    }),
    request: { text: request, marks: marksIn(request, byUser) },
    sources: sources.map(({ provenance, text, offset }) => {
      const fromHere = origins.filter(({ context_id }) => context_id === provenance.context_id);
      return { ...provenance, text, marks: marksIn(text, fromHere, offset) };
    }),
  };
}
