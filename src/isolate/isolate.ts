// Stage 3: the edits that give untrusted text to the model as data.
import type { ContextItem } from '../conversation/items.ts';
import type { Part, Span, TextEdit } from '../conversation/types.ts';
import { type Replacement, replaceSpans } from '../text/spans.ts';
import { boundaries, sourceId } from './wrap.ts';

export type Isolation = {
  readonly texts: readonly TextEdit[];
  /** Passages from the system text that found no user text to join. */
  readonly leadingUserText?: string;
};

export type IsolateOptions = {
  readonly wrap: boolean;
  /** Spans of an item's text that must not reach the model. */
  cutsOf(item: ContextItem): readonly Span[];
};

type Plan = { before: string; after: string; readonly replacements: Replacement[] };

const CUT = '[removed by sluis]';

const withCuts = (text: string, cuts: readonly Span[]): string =>
  replaceSpans(
    text,
    cuts.map(({ start, end }) => ({ start, end, replacement: CUT })).sort((a, b) => a.start - b.start),
  );

const isUserText = (part: Part) => part.role === 'user' && part.kind === 'text' && part.path !== undefined;

type Placed = { readonly part: Part; readonly previous?: Part; next?: Part };

/** Each system part, with the last part of another role before it and the first user text after it. */
function withNeighbours(parts: readonly Part[]): Placed[] {
  const placed: Placed[] = [];
  const waiting: Placed[] = [];
  let previous: Part | undefined;
  for (const part of parts) {
    if (part.role === 'system') {
      const entry = { part, previous };
      placed.push(entry);
      waiting.push(entry);
      continue;
    }
    previous = part;
    if (isUserText(part)) for (const entry of waiting.splice(0)) entry.next = part;
  }
  return placed;
}

export function isolate(parts: readonly Part[], items: readonly ContextItem[], options: IsolateOptions): Isolation {
  const plans = new Map<Part, Plan>();
  const planOf = (part: Part): Plan => {
    const plan = plans.get(part) ?? { before: '', after: '', replacements: [] };
    plans.set(part, plan);
    return plan;
  };
  const moved = new Map<Part, string[]>();

  for (const item of items) {
    const { part, span } = item;
    const cuts = part.path ? options.cutsOf(item) : [];
    const outer = options.wrap ? item.isolate : undefined;
    if (!outer && cuts.length === 0) continue;
    const text = cuts.length === 0 ? item.text : withCuts(item.text, cuts);
    const plan = planOf(part);
    if (!outer) {
      plan.replacements.push({ ...span, replacement: text });
      continue;
    }
    const { before, after } = boundaries(item);
    if (part.role === 'system') {
      plan.replacements.push({
        ...outer,
        replacement: `[see retrieved_context ${sourceId(item)} in the user's message]`,
      });
      if (!moved.get(part)?.push(before + text + after)) moved.set(part, [before + text + after]);
    } else if (cuts.length === 0 && item.text.length === part.text.length) {
      plan.before = before;
      plan.after = after;
    } else {
      plan.replacements.push({ ...outer, replacement: before + text + after });
    }
  }

  const leading: string[] = [];
  // In reverse, so that passages which join the same user text from the front keep their order.
  for (const { part, previous, next } of moved.size > 0 ? withNeighbours(parts).reverse() : []) {
    const text = moved.get(part)?.join('\n');
    if (text === undefined) continue;
    // Joining a neighbour, and adding no message, keeps roles alternating and earlier turns as they were.
    if (previous && isUserText(previous)) planOf(previous).after += `\n\n${text}`;
    else if (next) planOf(next).before = `${text}\n\n${planOf(next).before}`;
    else leading.unshift(text);
  }

  const texts = [...plans].map(([part, { before, after, replacements }]) =>
    replacements.length === 0
      ? { part, before, after }
      : { part, text: before + replaceSpans(part.text, replacements) + after },
  );
  return { texts, leadingUserText: leading.join('\n') || undefined };
}
