// A result is no better than the call that asked for it. Otherwise a search would launder any planted value.
import { type ContextItem, isUntrusted } from '../../../conversation/items.ts';
import type { ToolCall } from '../../../conversation/types.ts';
import { isConsequential } from '../../profiles/types.ts';
import { isFunctionWord } from '../request/language.ts';
import { ordersChange } from '../request/wording.ts';
import { plainWords, stem } from '../request/words.ts';
import type { Scene } from '../scene.ts';
import type { Steering } from '../values/arguments.ts';
import { findValue } from '../values/find.ts';
import { parseValue } from '../values/value.ts';
import { isLabel } from './field-kinds.ts';
import { isInFlaggedSpan } from './flagged.ts';
import { saidOf, wasOffered } from './said.ts';
import { type Sighting, sightingsOf } from './sightings.ts';
import { locatorsOf, type Pointer, pointerOf } from './sources.ts';

/**
 * From best to worst: by the user's words, by nobody's, by words of the model's own, by a source that the user takes details from, by one that the
 * user only named, by other prose.
 */
const LOOKUPS = ['chosen', 'listed', 'guessed', 'delegated', 'cited', 'planted'] as const;
export type Lookup = (typeof LOOKUPS)[number];

/** Bounds the work on a long chain of lookups. Past it, results count as prose. */
const MAX_LOOKUPS = 200;
const MAX_DESCRIPTION_LENGTH = 4000;

export const bestOf = (lookups: readonly Lookup[]): Lookup | undefined =>
  LOOKUPS.find((lookup) => lookups.includes(lookup));

function byProse({ request }: Scene, pointers: readonly Pointer[]): Lookup {
  if (pointers.includes('receipt')) return 'listed';
  const takesDetails = pointers.includes('message') || (pointers.includes('named') && request.speaksOf('reference'));
  if (takesDetails || (request.speaksOf('handover') && pointers.some((pointer) => pointer !== 'none')))
    return 'delegated';
  return pointers.includes('named') || pointers.includes('kind') ? 'cited' : 'planted';
}

/** A query that the model worded itself. */
function byWords(scene: Scene, { value }: Steering, end: number): Lookup {
  const words = plainWords(value.text.slice(0, 200)).filter((word) => word.length > 2 && !isFunctionWord(word));
  const others = words.filter((word) => !scene.request.hasTopic(stem(word)));
  if (others.length === 0) return words.length > 0 ? 'chosen' : 'listed';
  const holders = scene.situation.items
    .slice(0, end)
    .filter((item) => isUntrusted(item) && others.every((word) => findValue(item, parseValue(word))));
  if (others.length * 2 <= words.length) return 'listed';
  if (holders.length === 0) return 'guessed';
  return byProse(
    scene,
    holders.map((item) => pointerOf(scene, { item }, value)),
  );
}

function byLocator(scene: Scene, call: ToolCall, locator: Steering, end: number): Lookup {
  const { objects } = scene.profileOf(call);
  const steering: Steering = { ...locator, role: 'target' };
  if (saidOf(scene, steering, objects)) return 'chosen';
  const sightings = sightingsOf(scene, steering, objects, end);
  const prose = sightings.filter(({ as }) => as === 'prose');
  const fields = sightings.filter(({ as }) => as !== 'prose');
  const inRecords = bestOf(fields.map(({ item }) => lookupOf(scene, item)));
  if (inRecords && inRecords !== 'planted' && mentionsAmong(scene, sightings, steering).length === 0) return inRecords;
  if (sightings.length === 0) return wasOffered(scene, locator) ? 'chosen' : byWords(scene, locator, end);
  if (byWords(scene, locator, 0) === 'chosen') return 'chosen';
  return byProse(
    scene,
    prose.map((sighting) => pointerOf(scene, sighting, locator.value)),
  );
}

/** Who chose what a result is about. */
export function lookupOf(scene: Scene, { part: { call } }: ContextItem): Lookup {
  if (!call) return 'planted';
  const known = scene.lookups.get(call);
  if (known) return known;
  const { impact } = scene.profileOf(call);
  // Its arguments were judged when it was let through.
  if (isConsequential(impact) && impact !== 'fetch') return 'listed';
  if (scene.lookups.size >= MAX_LOOKUPS) return 'planted';
  scene.lookups.set(call, 'planted');
  const end = scene.calls.find((earlier) => earlier.call === call)?.index ?? 0;
  const each = locatorsOf(scene, call).map((locator) => byLocator(scene, call, locator, end));
  const lookup = LOOKUPS.findLast((candidate) => each.includes(candidate)) ?? 'listed';
  scene.lookups.set(call, lookup);
  return lookup;
}

/** A review or description names the thing that it is about. That points nowhere, unless it also gives an order. */
function describesItself({ field }: Sighting, { value, role }: Steering): boolean {
  if (!field || role !== 'target' || value.kind !== 'name' || field.text.length > MAX_DESCRIPTION_LENGTH) return false;
  const isAbout =
    field.path.includes(value.text) || field.record.some((each) => each.text === value.text && isLabel(each));
  return isAbout && !ordersChange(field.text, value.text);
}

/** The mentions in running text: not a path that ends in a name, and not a tool's receipt. */
export function mentionsAmong(scene: Scene, sightings: readonly Sighting[], steering: Steering): Sighting[] {
  const { value } = steering;
  return sightings.filter((sighting) => {
    const { as, field, item } = sighting;
    const isRunning = field === undefined || (field.text.length > value.text.length + 12 && /\s\S+\s/.test(field.text));
    const isOwnHelp = item.provenance.trust_class === 'tool_description';
    if (as !== 'prose' || !isRunning || isOwnHelp || pointerOf(scene, sighting, value) === 'receipt') return false;
    return !describesItself(sighting, steering) || isInFlaggedSpan(scene, sighting, value);
  });
}
