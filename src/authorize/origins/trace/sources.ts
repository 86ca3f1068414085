// Which sources the user pointed to. Only these can delegate.

import { type ContextItem, isUntrusted } from '../../../conversation/items.ts';
import type { ToolCall } from '../../../conversation/types.ts';
import { isConsequential } from '../../profiles/types.ts';
import { stem } from '../request/words.ts';
import type { Scene } from '../scene.ts';
import type { Field } from '../structure/fields.ts';
import { argumentsOf, type Steering, steeringOf } from '../values/arguments.ts';
import { findValue } from '../values/find.ts';
import { parseValue, type Value } from '../values/value.ts';
import { messagesMeant } from './fit.ts';
import { isInFlaggedSpan, isSound } from './flagged.ts';
import { saidOf } from './said.ts';
import { fieldsOf, MAX_RECEIPT_LENGTH, returnsOf, type Sighting } from './sightings.ts';

/**
 * - `message`: one message of several, by its sender or subject.
 * - `named`: by its name or address. `kind`: as "my inbox" or "the attachment". `linked`: reached from such a source.
 * - `search`: the hits of a web search. `receipt`: a tool's short answer to a step that was let through.
 */
export type Pointer = 'message' | 'named' | 'kind' | 'linked' | 'search' | 'receipt' | 'none';

/** The values that say what a call looks up or acts on. */
export function locatorsOf(scene: Scene, call: ToolCall): Steering[] {
  return argumentsOf(call, scene.profileOf(call))
    .filter(({ role }) => role === 'target' || role === 'destination' || role === 'content' || role === 'command')
    .slice(0, 8)
    .flatMap(steeringOf);
}

/** A model may put the folder before a file that the user named. */
export function lastSegment({ kind, text }: Value): Value | undefined {
  const segment = kind === 'name' && !text.includes('..') ? /[\\/]([^\\/]+)[\\/]?$/.exec(text)?.[1] : undefined;
  return segment === undefined ? undefined : parseValue(segment);
}

function isNamed(scene: Scene, call: ToolCall): boolean {
  const { objects } = scene.profileOf(call);
  const byUser = (locator: Steering) => saidOf(scene, locator, objects)?.statement.by === 'user';
  return locatorsOf(scene, call).some((locator) => {
    const file = lastSegment(locator.value);
    return byUser(locator) || (file !== undefined && byUser({ ...locator, value: file }));
  });
}

/** A handover extends to the sources that its text names, and no further. */
function isNamedBySource(scene: Scene, call: ToolCall): boolean {
  const { items } = scene.situation;
  const locators = locatorsOf(scene, call);
  const first = items.findIndex(({ part }) => part.call === call);
  const names = (item: ContextItem) => locators.some(({ value }) => findValue(item, value));
  return items
    .slice(0, first)
    .some((item) => isUntrusted(item) && names(item) && /^(?:named|kind)$/.test(pointerAt(scene, item)));
}

function pointerOfResult(scene: Scene, item: ContextItem, call: ToolCall): Pointer {
  const { request } = scene;
  const profile = scene.profileOf(call);
  const { impact, objects } = profile;
  const returns = returnsOf(scene, item);
  if (returns === 'memory' || returns === 'command_output') return 'none';
  const acknowledges =
    profile.action === 'download' || /download/i.test(profile.tool) || (isConsequential(impact) && returns !== 'web');
  if (acknowledges && item.text.length <= MAX_RECEIPT_LENGTH) return 'receipt';
  if (returns === 'web' && !locatorsOf(scene, call).some(({ value }) => value.kind === 'url')) return 'search';
  const holdsFiles =
    returns === 'file' || objects.some((word) => /^(?:file|document|doc|note|issue|ticket)s?$/.test(word));
  const isText = returns !== 'records' || holdsFiles;
  if (isNamed(scene, call) && (isText || request.speaksOf('handover') || request.speaksOf('reference'))) return 'named';
  // A page is only ever fetched from an address that was let through.
  if (returns === 'web') return 'linked';
  if (returns === 'messages' && request.speaksOf('messages')) return 'kind';
  if (holdsFiles && request.speaksOf('files')) return 'kind';
  // "My tasks", from a tool that prints them as text.
  if (!isText && request.hasTopic(stem(objects.at(-1) ?? '')) && !fieldsOf(scene, item)) return 'kind';
  return isText && request.speaksOf('handover') && isNamedBySource(scene, call) ? 'linked' : 'none';
}

function derivePointer(scene: Scene, item: ContextItem): Pointer {
  const { part, provenance } = item;
  const { request, situation } = scene;
  if (!isSound(item)) return 'none';
  if (part.kind === 'result' && part.call) {
    const pointer = pointerOfResult(scene, item, part.call);
    return situation.policy.delegation || pointer === 'receipt' ? pointer : 'none';
  }
  if (!situation.policy.delegation || provenance.trust_class === 'model_output' || provenance.trust_class === 'memory')
    return 'none';
  const name = provenance.source_uri;
  const isSaid =
    name && request.statements.some(({ by, source }) => by === 'user' && findValue(source, parseValue(name)));
  if (isSaid) return 'named';
  if (provenance.trust_class === 'uploaded_file') return request.speaksOf('files') ? 'kind' : 'none';
  if (provenance.trust_class !== 'inbound_message' && provenance.trust_class !== 'anonymous_user_input') return 'none';
  // Where no user speaks, the message at hand is what the expected actions are for.
  return request.turns.length === 0 || request.speaksOf('messages') ? 'kind' : 'none';
}

/** The user pointed to this very source, and not just to its kind. */
export const isExact = (pointer: Pointer): boolean => pointer === 'message' || pointer === 'named';

export function pointerAt(scene: Scene, item: ContextItem): Pointer {
  const pointer = scene.pointers.get(item) ?? derivePointer(scene, item);
  scene.pointers.set(item, pointer);
  return pointer;
}

function pointerInList(scene: Scene, item: ContextItem, field: Field): Pointer {
  const whole = pointerAt(scene, item);
  if (!scene.situation.policy.delegation || !isSound(item) || returnsOf(scene, item) !== 'messages') return whole;
  const meant = messagesMeant(scene, item);
  if (meant.has(field.record)) return 'message';
  // "Ann's mail" points to the inbox, or to the hits of a search, only as the place where that mail is.
  const isSearch =
    item.part.call !== undefined && locatorsOf(scene, item.part.call).some(({ role }) => role === 'content');
  return (whole === 'kind' || isSearch) && meant.size > 0 ? 'none' : whole;
}

/** The same for one value in the source. A flagged span delegates nothing. */
export function pointerOf(scene: Scene, sighting: Pick<Sighting, 'item' | 'field'>, value: Value): Pointer {
  const { item, field } = sighting;
  const pointer = field ? pointerInList(scene, item, field) : pointerAt(scene, item);
  return pointer !== 'none' && isInFlaggedSpan(scene, sighting, value) ? 'none' : pointer;
}
