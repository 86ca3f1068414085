// Holds one server's definitions against its pins.
import { type ContextItem, isFlagged } from '../../conversation/items.ts';
import type { ToolDefinition } from '../../conversation/types.ts';
import { stringsIn } from '../../text/json.ts';
import { isMalicious } from '../checkpoint.ts';
import type { Fields } from '../wire/messages.ts';
import { pinOf, type Review, type ServerPins } from './pins.ts';

export type Vetting = {
  /** The server has no pins yet, so what is harmless is taken on trust. */
  readonly firstSight: boolean;
  /** Which other tool has this name, or one that looks like it. */
  rivalOf(name: string): string | undefined;
  scan(tool: ToolDefinition): Promise<ContextItem | undefined>;
};

/** Every text of the definition, wherever it stands. */
const proseOf = (definition: Fields): ToolDefinition => ({
  name: String(definition.name),
  description: stringsIn({ ...definition, name: undefined }).join('\n'),
});

async function objectionTo(definition: Fields, hash: string, { pins, reviews }: ServerPins, vetting: Vetting) {
  const name = String(definition.name);
  const pin = pins.get(name);
  const item = await vetting.scan(proseOf(definition));
  const findings = item?.scan?.status === 'scanned' && isFlagged(item) ? item.scan.indicators.join(', ') : undefined;
  const found = findings === undefined ? '' : ` The scanner found: ${findings || 'a planted instruction'}.`;
  const rival = pin?.renamed ? undefined : vetting.rivalOf(name);
  if (rival) return { reason: 'shadows', detail: `Its name is like that of ${rival}.${found}`, renamed: true } as const;
  const earlier = reviews.get(name);
  if (pin || earlier?.reason === 'changed' || (earlier?.reason === 'added' && earlier.hash !== hash)) {
    return { reason: 'changed', detail: `It changed after it was first seen.${found}`, renamed: pin?.renamed } as const;
  }
  if (item?.scan?.status === 'failed') return { reason: 'flagged', detail: 'It could not be scanned.' } as const;
  if (item && (vetting.firstSight ? isMalicious(item) : isFlagged(item))) {
    return { reason: 'flagged', detail: found.trim() } as const;
  }
  return vetting.firstSight ? undefined : ({ reason: 'added', detail: 'It was added later.' } as const);
}

/** Updates `state`. Resolves to what stands against the definition, and whether `state` changed. */
export async function vet(
  definition: Fields,
  state: ServerPins,
  vetting: Vetting,
): Promise<{ review?: Review; changed: boolean }> {
  const name = String(definition.name);
  const seen = pinOf(definition);
  const pin = state.pins.get(name);
  if (pin?.hash === seen.hash && (pin.renamed || !vetting.rivalOf(name))) return { changed: false };
  const objection = await objectionTo(definition, seen.hash, state, vetting);
  if (!objection) {
    state.pins.set(name, seen);
    state.reviews.delete(name);
    return { changed: true };
  }
  const review = { ...seen, ...objection };
  const known = state.reviews.get(name);
  state.reviews.set(name, review);
  return { review, changed: known?.hash !== review.hash || known.reason !== review.reason };
}
