// The part of a rollout that runs in each gateway.
import type { SluisError } from '../errors.ts';
import type { Services } from '../gateway/services.ts';
import { type Running, repeat } from '../store/repeat.ts';
import { REFRESH_MS, Serving } from './serving.ts';

/** `apply` is for every admitted request. Until there is a rollout, all that runs is one small read now and then. */
export async function startRollouts(
  services: Pick<Services, 'store' | 'events' | 'policies'>,
): Promise<Running & Pick<Serving, 'apply'>> {
  const serving = new Serving(services.store);
  const report = (error: SluisError) => services.events.emit('problem', error);
  let watcher: Running | undefined;
  async function refresh(): Promise<void> {
    await serving.refresh();
    if (serving.state.rollouts.length > 0) watcher ??= (await import('./watcher.ts')).startWatcher(serving, services);
  }
  await refresh();
  const refresher = repeat(REFRESH_MS, refresh, report);
  return {
    apply: serving.apply,
    async close() {
      await refresher.close();
      await watcher?.close();
    },
  };
}
