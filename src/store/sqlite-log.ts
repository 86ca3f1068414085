import type { Piscina } from 'piscina';
import { startPool } from '../worker-pool.ts';

/** These write about 16 MB. SQLite's own checkpoint, which stops the thread, waits for twice as much. */
const COMMITS_AT_ONCE = 350;

/** Empties SQLite's log into the database on another thread, since that takes tens of milliseconds. */
export class LogMover {
  /** While it is set, transactions should wait for it: the log starts over only once nothing is left in it. */
  finishing: Promise<unknown> | undefined;
  readonly #file: string;
  #commits = 0;
  #moving: Promise<void> | undefined;
  #worker: Piscina | undefined;

  constructor(file: string) {
    this.#file = file;
  }

  countCommit(): void {
    if (++this.#commits >= COMMITS_AT_ONCE) this.#moving ??= this.#moveAll();
  }

  async close(): Promise<void> {
    await this.#moving;
    await this.#worker?.destroy();
  }

  async #moveAll(): Promise<void> {
    if (await this.#move()) {
      this.finishing = this.#move();
      await this.finishing;
    }
    this.#commits = 0;
    this.finishing = undefined;
    this.#moving = undefined;
  }

  /** After a failure the records are still in the log, for the next worker or for SQLite's own checkpoint. */
  async #move(): Promise<boolean> {
    try {
      this.#worker ??= await startPool('dist/store/sqlite-log-worker.js', { minThreads: 1, maxThreads: 1 });
      await this.#worker.run(this.#file);
      return true;
    } catch {
      await this.#worker?.destroy();
      this.#worker = undefined;
      return false;
    }
  }
}
