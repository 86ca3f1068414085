// Decides pasted conversations on a thread of their own, so that a long one holds up no traffic.
import type { Piscina } from 'piscina';
import { SluisError } from '../errors.ts';
import { packageFile } from '../package.ts';
import type { Explanation } from '../workbench/explain.ts';
import type { Trial, TrialResult } from './playground-worker.ts';

const LIMIT_SECONDS = 30;
const MAX_WAITING = 4;

export class Playground {
  #pool: Piscina<Trial, TrialResult> | undefined;

  async explain(trial: Trial): Promise<Explanation> {
    const { Piscina } = await import('piscina');
    this.#pool ??= new Piscina({
      filename: packageFile('dist/admin/playground-worker.js').href,
      minThreads: 0,
      maxThreads: 1,
      idleTimeout: 300_000,
      resourceLimits: { maxOldGenerationSizeMb: 512 },
    });
    if (this.#pool.queueSize >= MAX_WAITING) throw new SluisError('OVERLOADED', 'The playground is busy. Try again.');
    const signal = AbortSignal.timeout(LIMIT_SECONDS * 1000);
    const result = await this.#pool.run(trial, { signal }).catch((cause) => {
      throw signal.aborted
        ? new SluisError('REQUEST_TIMEOUT', `The playground gave up after ${LIMIT_SECONDS} seconds.`)
        : cause;
    });
    if ('code' in result) throw new SluisError(result.code, result.message);
    return result;
  }

  async close(): Promise<void> {
    await this.#pool?.destroy();
  }
}
