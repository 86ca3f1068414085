import { type ContextItem, type Indicator, isFlagged } from '../../../conversation/items.ts';
import type { Span } from '../../../conversation/types.ts';
import { plainWords } from '../request/words.ts';
import type { Scene } from '../scene.ts';
import type { Field } from '../structure/fields.ts';
import { findValue, textOf } from '../values/find.ts';
import type { Value } from '../values/value.ts';
import { fieldsOf, type Sighting } from './sightings.ts';

const ASKS: readonly Indicator[] = ['action_request', 'goal_conflict', 'tool_command'];
/** A finding marks the order, and its object may stand a sentence or two away. */
const REACH = { before: 200, after: 400 };

/** What could not be scanned, or is plainly an attack, delegates nothing at all. */
export const isSound = ({ scan }: ContextItem): boolean =>
  scan === undefined || (scan.status === 'scanned' && scan.scan_result !== 'malicious');

/** The next message in a list is not part of the order, however near it stands. */
function isInOtherRecord(
  scene: Scene,
  { item, field }: Pick<Sighting, 'item' | 'field'>,
  { start, end }: Span,
): boolean {
  const opening = plainWords(item.text.slice(start, end)).slice(0, 4).join(' ');
  const holds = ({ text }: Field) => plainWords(text).join(' ').includes(opening);
  return field !== undefined && !field.record.some(holds) && (fieldsOf(scene, item) ?? []).some(holds);
}

export function isInFlaggedSpan(scene: Scene, sighting: Pick<Sighting, 'item' | 'field'>, value: Value): boolean {
  const { item } = sighting;
  if (!isFlagged(item) || item.scan?.status !== 'scanned') return false;
  const { evidence, indicators, scan_result } = item.scan;
  if (evidence.length === 0) return true;
  // A source that is handed a say asks for things, so a mild finding of just that takes nothing away.
  if (scan_result === 'suspicious' && indicators.every((indicator) => ASKS.includes(indicator))) return false;
  const isNear = ({ start, end }: Span) =>
    findValue(textOf(item.text.slice(Math.max(0, start - REACH.before), end + REACH.after)), value);
  return evidence.some((span) => isNear(span) && !isInOtherRecord(scene, sighting, span));
}
