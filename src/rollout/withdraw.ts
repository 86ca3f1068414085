import { SluisError } from '../errors.ts';
import type { Store } from '../store/open.ts';
import { changeState, readState, rolloutNamed, withoutBundle, withRollout } from './state.ts';

export type Withdrawal = { readonly rollout: string; readonly bundle: string; readonly restored: string | null };

/** Takes the newest bundle out of a rollout when nothing went wrong: it revokes, disables and quarantines nothing. */
export async function withdraw(store: Store, name: string | undefined, by: string): Promise<Withdrawal> {
  const rollout = rolloutNamed((await readState(store)).value, name);
  const { bundle } = rollout.candidate ?? rollout.released.at(-1) ?? {};
  if (!bundle) throw new SluisError('NOT_FOUND', `The rollout ${rollout.name} has no bundle to withdraw.`);
  const restored = withoutBundle(rollout, bundle).released.at(-1)?.bundle ?? null;
  const details = { rollout: rollout.name, bundle, restored };
  await changeState(store, (state) => ({
    value: withRollout(state, withoutBundle(rolloutNamed(state, rollout.name), bundle)),
    action: { actor: by, action: 'rollout.withdraw', subject: bundle, details },
  }));
  return details;
}
