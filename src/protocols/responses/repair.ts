// After a withheld or composed answer the provider has stored one thing and the client has seen another.
// These edits of the next request put the two together again.
import type { JsonEdit } from '../../text/json.ts';
import { isOurId } from '../shared/calls.ts';
import { type Fields, jsonList } from '../shared/fields.ts';
import { afterSystem, editedText, setTo } from '../shared/reader.ts';
import type { Rewrite } from '../types.ts';
import { conversationId, itemsOf, typeOf } from './input.ts';

export type Repair = {
  /** The response to continue in place of the one that the client knows; null for none. */
  readonly previous?: string | null;
  /** Items, as JSON text, that the provider lacks. */
  readonly missing: readonly string[];
  /** By id, the items that we made up. */
  readonly ours: Readonly<Record<string, string>>;
};

/** For when the notice itself is not at hand. */
export const WITHHELD = 'sluis withheld a tool call here.';

export function plainMessage(role: 'user' | 'assistant', content: string): string {
  return JSON.stringify({ role, content });
}

export const withoutId = (item: Fields): string => `{${item.membersExcept(['id']).join(',')}}`;

/** The items of `input` as JSON text. */
export function inputOf(body: Fields): string[] {
  const input = body.get('input');
  return typeof input === 'string' ? [plainMessage('user', input)] : itemsOf(body).map((item) => item.raw());
}

function repairFor(id: string | undefined, { repairs }: Rewrite): Repair | undefined {
  const text = id && repairs?.get(id);
  return text ? JSON.parse(text) : undefined;
}

/** Adds the repairs and the leading user text to the edits of a request. */
export function repaired(body: Fields, rewrite: Rewrite, edits: JsonEdit[]): JsonEdit[] {
  const items = itemsOf(body);
  const continued = repairFor(body.string('previous_response_id'), rewrite);
  if (continued?.previous) edits.push(setTo(['previous_response_id'], continued.previous));
  if (continued?.previous === null) edits.push({ op: 'remove', path: ['previous_response_id'] });
  repairItems(items, rewrite, edits);
  const missing = (continued ?? repairFor(conversationId(body), rewrite))?.missing ?? [];
  const leading = rewrite.leadingUserText ? [plainMessage('user', rewrite.leadingUserText)] : [];
  if (missing.length + leading.length === 0) return edits;
  if (Array.isArray(body.get('input'))) {
    const insert = (index: number) => (json: string) => edits.push({ op: 'insert', path: ['input', index], json });
    missing.forEach(insert(0));
    leading.forEach(insert(afterSystem(items)));
    return edits;
  }
  const edit = rewrite.texts.find(({ part }) => part.path?.[0] === 'input');
  const own = edit ? [plainMessage('user', editedText(edit))] : inputOf(body);
  const json = jsonList([...missing, ...leading, ...own]);
  return [...edits.filter(({ path }) => path[0] !== 'input'), { op: 'set', path: ['input'], json }];
}

function repairItems(items: readonly Fields[], rewrite: Rewrite, edits: JsonEdit[]): void {
  for (const [index, item] of items.entries()) {
    const id = item.string('id');
    if (!id || !isOurId(id)) continue;
    // The provider looks every id up.
    if (typeOf(item) !== 'item_reference') edits.push({ op: 'remove', path: item.at('id') });
    else
      edits.push({
        op: 'set',
        path: item.path,
        json: repairFor(id, rewrite)?.ours[id] ?? plainMessage('assistant', WITHHELD),
      });
    // It also refuses reasoning without the item that was made with it, which here was a withheld call.
    for (let before = index - 1; isReasoning(items[before]); before--)
      edits.push({ op: 'remove', path: ['input', before] });
  }
}

function isReasoning(item: Fields | undefined): boolean {
  if (!item) return false;
  const type = typeOf(item);
  return type === 'reasoning' || (type === 'item_reference' && item.requiredString('id').startsWith('rs_'));
}
