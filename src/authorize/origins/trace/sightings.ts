// Where text without authority holds a value: as a whole field, or in prose.

import { type ContextItem, isUntrusted, memoized } from '../../../conversation/items.ts';
import type { ToolCall } from '../../../conversation/types.ts';
import { matchesAny } from '../../../text/pattern.ts';
import { eachArgument } from '../../profiles/schema.ts';
import { isConsequential, type ToolProfile } from '../../profiles/types.ts';
import { wordsOf } from '../../profiles/words.ts';
import type { Scene } from '../scene.ts';
import { type Field, looksStructured, readFields } from '../structure/fields.ts';
import { readListing } from '../structure/listing.ts';
import type { Steering } from '../values/arguments.ts';
import { findValue, mayHold, type Text, textOf } from '../values/find.ts';
import { isAddress, parseValue, type Value } from '../values/value.ts';
import { IDS, kindOf } from './field-kinds.ts';
import { namesIt } from './said.ts';

export type Sighting = {
  /**
   * - `record`: the whole value of a typed field. `vouched`: of a field that policy trusts.
   * - `sender`: of a field that an outsider fills by writing to the user. `prose`: anything else.
   */
  readonly as: 'vouched' | 'record' | 'sender' | 'prose';
  readonly item: ContextItem;
  readonly field?: Field;
};

export const MAX_RECEIPT_LENGTH = 300;
const MAX_FIELD_LENGTH = 2048;
const MAX_SIGHTINGS_PER_ITEM = 8;

export function returnsOf(scene: Scene, { part, provenance }: ContextItem): ToolProfile['returns'] | 'passage' {
  const { trust_class } = provenance;
  if (trust_class === 'memory') return 'memory';
  if (trust_class === 'third_party_web_content') return 'web';
  if (trust_class === 'uploaded_file') return 'file';
  if (part.kind !== 'result' || !part.call) return 'passage';
  const { returns, objects } = scene.profileOf(part.call);
  return trust_class === 'inbound_message' || (returns === 'records' && objects.at(-1) === 'messages')
    ? 'messages'
    : returns;
}

/** Pages, files and command output are an outsider's from the first byte, whatever shape they have. */
export function fieldsOf(scene: Scene, item: ContextItem): readonly Field[] | undefined {
  const { call, text } = item.part;
  if (!call || item.part.kind !== 'result' || item.text.length !== text.length) return undefined;
  const returns = returnsOf(scene, item);
  if (returns !== 'records' && returns !== 'messages') return undefined;
  if (returns === 'messages' || looksStructured(text))
    return memoized(item, readFields) ?? (/^\[\w+\] /.test(text) ? memoized(item, readListing) : undefined);
  if (/^[\w@.+:/-]{1,100}$/.test(text)) {
    return [{ path: [scene.profileOf(call).objects.at(-1) ?? ''], text, record: [] }];
  }
  return memoized(item, readListing);
}

function countsAs(scene: Scene, item: ContextItem, field: Field, steering: Steering): Sighting['as'] | undefined {
  const trusted = item.part.call ? scene.profileOf(item.part.call).trusted_fields : [];
  const isVouched =
    !field.isKey && [field.path.at(-1) ?? '', field.path.join('.')].some((key) => matchesAny(trusted, key));
  return isVouched ? 'vouched' : kindOf(field, steering, returnsOf(scene, item) === 'messages');
}

function isWhole({ text }: Field, value: Value): boolean {
  if (text === value.text) return true;
  if (text.length > Math.min(MAX_FIELD_LENGTH, value.text.length * 2 + 100)) return false;
  const address = value.kind === 'email' ? /^[^<>@]*<([^<>]+)>$/.exec(text)?.[1] : undefined;
  return parseValue(address ?? text).key === value.key;
}

const fieldTexts = new WeakMap<Field, Text>();

function sightingsIn(scene: Scene, item: ContextItem, steering: Steering, nouns: readonly string[]): Sighting[] {
  const { value } = steering;
  const mentions = (source: Text) => findValue(source, value, (span) => namesIt(source, span, steering, nouns));
  const fields = fieldsOf(scene, item);
  if (!fields) return mentions(item) ? [{ as: 'prose', item }] : [];
  const found: Sighting[] = [];
  const counts = { vouched: 0, record: 0, sender: 0, prose: 0 };
  for (const field of fields) {
    const source = fieldTexts.get(field) ?? textOf(field.text);
    fieldTexts.set(field, source);
    if (value.kind !== 'account' && !mayHold(source, value)) continue;
    const as = isWhole(field, value) ? countsAs(scene, item, field, steering) : mentions(source) && 'prose';
    if (as && counts[as]++ < MAX_SIGHTINGS_PER_ITEM) found.push({ as, item, field });
  }
  return found;
}

/** Whether the model itself put the value into a call. */
export function isGiven(call: ToolCall, value: Value): boolean {
  let given = false;
  eachArgument(call.args, (path, argument) => {
    // A limit of 10 is not the id 10.
    if (given || (value.kind === 'number' && !IDS.hasAny(wordsOf(path)))) return;
    const text = String(argument);
    given = isAddress(value)
      ? findValue(textOf(text), value) !== undefined
      : text.length <= MAX_FIELD_LENGTH && parseValue(text).key === value.key;
  });
  return given;
}

/**
 * In the items before `end`. A value that the model saved somewhere, or gave to the very call that returns it, is only
 * an echo there, and keeps the origin that it had.
 */
export function sightingsOf(scene: Scene, steering: Steering, nouns: readonly string[], end: number): Sighting[] {
  const { items } = scene.situation;
  const { value } = steering;
  const found: Sighting[] = [];
  let savedAt: number | undefined;
  const firstSaved = () =>
    scene.calls.find(({ call }) => {
      const { impact } = scene.profileOf(call);
      return isConsequential(impact) && impact !== 'fetch' && isGiven(call, value);
    })?.index ?? end;
  for (const [index, item] of items.slice(0, end).entries()) {
    const isSource = isUntrusted(item) || item.provenance.trust_class === 'tool_description';
    if (!isSource || !mayHold(item, value)) continue;
    const sightings = sightingsIn(scene, item, steering, nouns);
    if (sightings.length === 0) continue;
    savedAt ??= firstSaved();
    const wasGiven = item.part.call !== undefined && isGiven(item.part.call, value);
    const echoes = index >= savedAt || wasGiven;
    const isShort = item.text.length <= MAX_RECEIPT_LENGTH && !/^(?:file|web)$/.test(returnsOf(scene, item));
    const isRepeated = ({ field }: Sighting) => wasGiven && isShort && !field;
    found.push(...sightings.filter((each) => (each.as === 'prose' ? !isRepeated(each) : !echoes)));
  }
  return found;
}
