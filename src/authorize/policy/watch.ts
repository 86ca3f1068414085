import { asSluisError, SluisError } from '../../errors.ts';
import { loadPolicy, parsePolicy, readPolicyFile } from './load.ts';
import { presetNamed } from './presets.ts';
import type { Policy } from './types.ts';

export type PolicyWatch = {
  /** The last good policy. */
  readonly current: Policy;
  close(): void;
};

type WatchOptions = {
  onChange?(policy: Policy): void;
  /** Called once for each bad state of the file. The last good policy stays in force. */
  onError(error: SluisError): void;
  /** Milliseconds between looks. A change takes effect on the second look that finds it. */
  readonly interval?: number;
};

function attempt<T>(work: () => T): T | SluisError {
  try {
    return work();
  } catch (error) {
    return asSluisError(error);
  }
}

/**
 * Throws if the policy is bad at the start. Reading by path, instead of subscribing to a file, also follows an
 * editor's rename, a swapped symbolic link and a network mount.
 */
export function watchPolicy(file: string, { onChange, onError, interval = 500 }: WatchOptions): PolicyWatch {
  let current = loadPolicy(file);
  let lastSeen = current.source;
  let lastHandled = current.source;

  function look(): void {
    const text = attempt(() => readPolicyFile(file));
    const state = text instanceof SluisError ? text.message : text;
    // The first half of a file that is being written can be a valid policy that lacks the deny rules.
    const isSteady = state === lastSeen;
    lastSeen = state;
    if (!isSteady || state === lastHandled) return;
    lastHandled = state;
    const next = text instanceof SluisError ? text : attempt(() => parsePolicy(text, file));
    if (next instanceof SluisError) {
      onError(next);
    } else if (next.version !== current.version) {
      current = next;
      onChange?.(next);
    }
  }

  const timer = presetNamed(file) ? undefined : setInterval(look, interval).unref();
  return {
    get current() {
      return current;
    },
    close: () => clearInterval(timer),
  };
}
