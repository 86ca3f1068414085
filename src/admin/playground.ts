// Decides pasted conversations on a thread of their own, so that a long one holds up no traffic.
import type { Piscina } from 'piscina';
import { SluisError } from '../errors.ts';
import type { Explanation } from '../workbench/explain.ts';
import { startPool } from '../worker-pool.ts';
import type { Trial, TrialResult } from './playground-worker.ts';

const LIMIT_SECONDS = 30;
const MAX_WAITING = 4;

export class Playground {
  #pool: Promise<Piscina<Trial, TrialResult>> | undefined;

  async explain(trial: Trial): Promise<Explanation> {
    this.#pool ??= startPool('dist/admin/playground-worker.js', {
      minThreads: 0,
      maxThreads: 1,
      idleTimeout: 300_000,
      resourceLimits: { maxOldGenerationSizeMb: 512 },
    });
    const pool = await this.#pool;
    if (pool.queueSize >= MAX_WAITING) throw new SluisError('OVERLOADED', 'The playground is busy. Try again.');
    const signal = AbortSignal.timeout(LIMIT_SECONDS * 1000);
    const result = await pool.run(trial, { signal }).catch((cause) => {
      throw signal.aborted
        ? new SluisError('REQUEST_TIMEOUT', `The playground gave up after ${LIMIT_SECONDS} seconds.`)
        : cause;
    });
    if ('code' in result) throw new SluisError(result.code, result.message);
    return result;
  }

  async close(): Promise<void> {
    await (await this.#pool)?.destroy();
  }
}
