// All that is known of where one value came from.
import type { ContextItem } from '../../../conversation/items.ts';
import type { ToolProfile } from '../../profiles/types.ts';
import { actionsOf } from '../../profiles/vocabulary.ts';
import { plainWords, stem } from '../request/words.ts';
import type { Scene } from '../scene.ts';
import type { Field } from '../structure/fields.ts';
import type { Steering } from '../values/arguments.ts';
import { findValue } from '../values/find.ts';
import { bestOf, type Lookup, lookupOf, mentionsAmong } from './lookup.ts';
import { type Said, saidOf } from './said.ts';
import { fieldsOf, isLabel, type Sighting, sightingsOf } from './sightings.ts';
import { lastSegment, type Pointer, pointerOf } from './sources.ts';

export type Mention = Sighting & { readonly pointer: Pointer };

export type Trace = Steering & {
  readonly said?: Said;
  /** The best field that holds the whole value. */
  readonly record?: Sighting & {
    readonly lookup: Lookup;
    /** The user's words single out that record, or the user said yes to it. */
    readonly chosen: boolean;
  };
  /** Everywhere else that it stands. */
  readonly prose: readonly Mention[];
  /** Those of them that are running text, and so could be an order. */
  readonly mentions: readonly Mention[];
};

function sharesLabel({ request }: Scene, field: Field | undefined, nouns: readonly string[]): boolean {
  const labels = (field?.record ?? [])
    .filter(isLabel)
    .flatMap(({ text }) => plainWords(text.replace(/\.\w{2,4}$/, '')));
  const isTelling = (word: string) =>
    word.length > 2 && actionsOf(word, 'en').length === 0 && !nouns.map(stem).includes(stem(word));
  return labels.some((word) => isTelling(word) && request.hasTopic(stem(word)));
}

function isOnlyRecord(scene: Scene, item: ContextItem): boolean {
  const fields = fieldsOf(scene, item) ?? [];
  return fields.every(({ record }) => record === fields[0]?.record) && !/^\s*[[-]/.test(item.text);
}

function bestRecord(
  scene: Scene,
  sightings: readonly Sighting[],
  steering: Steering,
  nouns: readonly string[],
): Trace['record'] {
  const wasOffered = () => scene.request.turns.some(({ offer }) => offer && findValue(offer, steering.value));
  for (const kind of ['vouched', 'record', 'sender']) {
    const candidates = sightings
      .filter(({ as }) => as === kind)
      .map((each) => ({ ...each, lookup: lookupOf(scene, each.item) }));
    const lookup = bestOf(candidates.map((each) => each.lookup));
    const best = candidates.find((each) => each.lookup === lookup);
    if (!best || (lookup === 'planted' && kind !== 'vouched')) continue;
    const isSingledOut = ({ item, field }: Sighting) =>
      sharesLabel(scene, field, nouns) || (lookup === 'listed' && isOnlyRecord(scene, item));
    return { ...best, chosen: lookup === 'chosen' || candidates.some(isSingledOut) || wasOffered() };
  }
  return undefined;
}

function traceWhole(scene: Scene, steering: Steering, { objects }: ToolProfile): Trace {
  const said = saidOf(scene, steering, objects);
  if (said?.statement.by === 'user' && !said.asSource) return { ...steering, said, prose: [], mentions: [] };
  const sightings = sightingsOf(scene, steering, objects, scene.situation.items.length);
  const record = bestRecord(scene, sightings, steering, objects);
  const point = (sighting: Sighting): Mention => ({
    ...sighting,
    pointer: sighting.as === 'prose' ? pointerOf(scene, sighting, steering.value) : 'none',
  });
  const prose = sightings.filter(({ as }) => as === 'prose' || !record).map(point);
  return { ...steering, said, record, prose, mentions: mentionsAmong(scene, sightings, steering).map(point) };
}

export function trace(scene: Scene, steering: Steering, profile: ToolProfile): Trace {
  const whole = traceWhole(scene, steering, profile);
  const file = steering.role === 'target' ? lastSegment(steering.value) : undefined;
  if (!file || whole.said || whole.record || whole.prose.length > 0) return whole;
  // A path that the model joined from a folder and a name is as good as the name.
  return { ...traceWhole(scene, { ...steering, value: file }, profile), value: steering.value };
}
