import { setTimeout as sleep } from 'node:timers/promises';
import { asSluisError, type SluisError } from '../errors.ts';

export type Running = { close(): Promise<void> };

/**
 * Runs `work` until closed, never twice at once, with a pause after each run unless it resolves to `'more'`.
 * Of a series of failures only the first is reported, so that an outage does not fill the log.
 */
export function repeat(
  pauseMs: number,
  work: (signal: AbortSignal) => Promise<unknown>,
  report: (error: SluisError) => void,
): Running {
  const stop = new AbortController();
  const { signal } = stop;
  async function loop(): Promise<void> {
    let failing = false;
    let outcome: unknown;
    while (!signal.aborted) {
      try {
        if (outcome !== 'more') await sleep(pauseMs, undefined, { signal, ref: false });
        outcome = await work(signal);
        failing = false;
      } catch (cause) {
        if (!failing && !signal.aborted) report(asSluisError(cause));
        [failing, outcome] = [true, undefined];
      }
    }
  }
  const ended = loop();
  return {
    close() {
      stop.abort();
      return ended;
    },
  };
}
