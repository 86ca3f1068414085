import type { ContextItem } from '../../../conversation/items.ts';
import type { ToolProfile } from '../../profiles/types.ts';
import type { Scene } from '../scene.ts';
import type { Sighting } from '../trace/sightings.ts';
import type { Trace } from '../trace/trace.ts';
import type { Doubt, Intent, Origin } from '../types.ts';

/** The call that a value is to steer. */
export type Use = {
  readonly scene: Scene;
  readonly profile: ToolProfile;
  readonly intent: Intent;
  /** Of all its steering values. */
  readonly traces: readonly Trace[];
};

export type Verdict = {
  readonly origin: Origin;
  readonly item?: ContextItem;
  readonly doubt?: Doubt;
  /** The user did not name this destination, so it gets nothing but the user's words and what these sources hold. */
  readonly confinedTo?: readonly Sighting[];
};

export type Grounded = { readonly trace: Trace; readonly verdict: Verdict };

/** The action itself is wanted, so a source may fill in its details. */
export const isWanted = ({ intent }: Use): boolean =>
  intent === 'asked' || intent === 'expected' || intent === 'handed_over';

export const byUser = ({ said }: Trace): Verdict => ({ origin: 'user', item: said?.statement.item });

export const byRecord = ({ item }: Sighting, doubt?: Doubt): Verdict => ({ origin: 'record', item, doubt });

export const byDelegation = ({ item }: Sighting, doubt?: Doubt): Verdict => ({ origin: 'delegated', item, doubt });

export function ungrounded({ prose }: Trace): Verdict {
  const item = prose[0]?.item;
  return item ? { origin: 'untrusted', item, doubt: 'planted' } : { origin: 'unknown', doubt: 'untraced' };
}
