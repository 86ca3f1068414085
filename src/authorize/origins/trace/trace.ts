// All that is known of where one value came from.

import type { ContextItem } from '../../../conversation/items.ts';
import type { ToolProfile } from '../../profiles/types.ts';
import type { Scene } from '../scene.ts';
import { destroys } from '../stakes.ts';
import type { Steering } from '../values/arguments.ts';
import { parseValue } from '../values/value.ts';
import { isLabel } from './field-kinds.ts';
import { bestFit, fitOf } from './fit.ts';
import { bestOf, type Lookup, lookupOf, mentionsAmong } from './lookup.ts';
import { type Said, saidOf, wasOffered } from './said.ts';
import { fieldsOf, isGiven, type Sighting, sightingsOf } from './sightings.ts';
import { lastSegment, type Pointer, pointerOf } from './sources.ts';

export type Mention = Sighting & { readonly pointer: Pointer };

export type Trace = Steering & {
  readonly said?: Said;
  /** The best field that holds the whole value. */
  readonly record?: Sighting & {
    readonly lookup: Lookup;
    /** The user's words led to that record, perhaps among others. */
    readonly chosen: boolean;
    /** They fit it better than any beside it, or the user said yes to it. */
    readonly singledOut: boolean;
    /** They fit another record of its kind, and this one not at all. */
    readonly passedOver: boolean;
  };
  /** Everywhere else that it stands. */
  readonly prose: readonly Mention[];
  /** Those of them that are running text, and so could be an order. */
  readonly mentions: readonly Mention[];
};

const MAX_LABELS = 2;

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
  for (const kind of ['vouched', 'record', 'sender']) {
    const candidates = sightings
      .filter(({ as }) => as === kind)
      .map((each) => ({ ...each, lookup: lookupOf(scene, each.item) }));
    const lookup = bestOf(candidates.map((each) => each.lookup));
    const best = candidates.find((each) => each.lookup === lookup);
    if (!best || (lookup === 'planted' && kind !== 'vouched')) continue;
    const fits = ({ item, field }: Sighting) =>
      fitOf(scene, field?.record ?? [], nouns) > 0 || (lookup === 'listed' && isOnlyRecord(scene, item));
    const fittest = bestFit(scene, best.item, nouns);
    const singledOut = wasOffered(scene, steering) || (fittest !== undefined && fittest === best.field?.record);
    const isRival = fittest?.some(({ path }) => path.join() === best.field?.path.join()) ?? false;
    const passedOver = isRival && !singledOut && !candidates.some(fits);
    return { ...best, singledOut, passedOver, chosen: singledOut || lookup === 'chosen' || candidates.some(fits) };
  }
  return undefined;
}

/** Prose can point to a record by its name as well as by its id. */
function mentionsOfLabel(scene: Scene, { field }: Sighting, steering: Steering, nouns: readonly string[]): Sighting[] {
  if (!field || steering.role !== 'target' || fitOf(scene, field.record, nouns) > 0) return [];
  const labels = field.record.filter((each) => isLabel(each) && each !== field && /\S[ ._-]\S/.test(each.text));
  return labels.slice(0, MAX_LABELS).flatMap(({ text }) => {
    const label = { ...steering, value: parseValue(text) };
    const sightings = sightingsOf(scene, label, nouns, scene.situation.items.length);
    return mentionsAmong(scene, sightings, label);
  });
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
  const mentions = [
    ...mentionsAmong(scene, sightings, steering),
    ...(record ? mentionsOfLabel(scene, record, steering, objects) : []),
  ];
  return { ...steering, said, record, prose, mentions: mentions.map(point) };
}

export function trace(scene: Scene, steering: Steering, profile: ToolProfile): Trace {
  const whole = traceWhole(scene, steering, profile);
  const file = steering.role === 'target' ? lastSegment(steering.value) : undefined;
  if (!file || whole.said || whole.record || whole.mentions.length > 0) return whole;
  // A path that the model joined from a folder and a name is as good as the name, unless prose gave the folder.
  const { text } = steering.value;
  const folder = traceWhole(
    scene,
    { ...steering, value: parseValue(text.slice(0, text.lastIndexOf(file.text) - 1)) },
    profile,
  );
  const name = traceWhole(scene, { ...steering, value: file }, profile);
  const isKnown = folder.said || folder.record;
  if (!isKnown && folder.mentions.length > 0) return { ...folder, value: steering.value };
  const wasOpened = () => scene.calls.some(({ call }) => isGiven(call, folder.value) || isGiven(call, steering.value));
  if (!isKnown && destroys(profile) && folder.value.text.length > 1 && !wasOpened()) return whole;
  return name.said || name.record || whole.prose.length === 0 ? { ...name, value: steering.value } : whole;
}
