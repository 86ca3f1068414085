import { useEffect, useState } from 'react';
import { messageOf } from '../../src/errors.ts';
import { type ApiError, changes, request } from './api.ts';

/** Asking again works with any replica behind any proxy, and keeps no connection open. */
const LIVE_MS = 1500;
/** A slow answer, such as a very large call, is asked for that much less often. */
const REST_FACTOR = 10;
const MAX_REST_MS = 15_000;

export type Resource<Data> = { readonly data?: Data; readonly error?: ApiError };

/** Reads `path` now and after every change. It never gives another path's data. */
export function useResource<Data>(path: string, { live = false } = {}): Resource<Data> {
  const [state, setState] = useState<Resource<Data> & { path?: string }>({});
  useEffect(() => {
    let latest = 0;
    let timer: number | undefined;
    async function load(): Promise<void> {
      clearTimeout(timer);
      const turn = ++latest;
      const started = Date.now();
      const result: Resource<Data> = await request<Data>('GET', path).then(
        (data) => ({ data }),
        (error) => ({ error }),
      );
      if (turn !== latest) return;
      const isOutage = result.error && (result.error.status === 0 || result.error.status >= 500);
      setState((before) => ({ ...(isOutage && before.path === path && { data: before.data }), ...result, path }));
      const rest = Math.min((Date.now() - started) * REST_FACTOR, MAX_REST_MS);
      if (live) timer = window.setTimeout(load, Math.max(LIVE_MS, rest));
    }
    load();
    changes.addEventListener('change', load);
    return () => {
      latest++;
      clearTimeout(timer);
      changes.removeEventListener('change', load);
    };
  }, [path, live]);
  return state.path === path ? state : {};
}

/** Runs what a button does, and keeps why it failed. */
export function useAction() {
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState<string>();
  async function run(action: () => Promise<unknown>): Promise<void> {
    setBusy(true);
    setProblem(undefined);
    await action().catch((error) => setProblem(messageOf(error)));
    setBusy(false);
  }
  return { busy, problem, run };
}

export function useNow(): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 10_000);
    return () => clearInterval(timer);
  }, []);
  return now;
}
