import type { Piscina } from 'piscina';
import { packageFile } from '../package.ts';

/** These write about 16 MB. SQLite's own checkpoint, which stops the thread, waits for twice as much. */
const COMMITS_AT_ONCE = 350;

/** Empties SQLite's log into the database on another thread, since that takes tens of milliseconds. */
export class LogMover {
  /** While it is set, transactions should wait for it: the log starts over only once nothing is left in it. */
  finishing: Promise<void> | undefined;
  readonly #file: string;
  #commits = 0;
  #moving: Promise<void> | undefined;
  #worker: Promise<Piscina> | undefined;

  constructor(file: string) {
    this.#file = file;
  }

  countCommit(): void {
    if (++this.#commits >= COMMITS_AT_ONCE) this.#moving ??= this.#moveAll();
  }

  async close(): Promise<void> {
    await this.#moving;
    await (await this.#worker)?.close();
  }

  async #moveAll(): Promise<void> {
    await this.#move();
    this.finishing = this.#move();
    await this.finishing;
    this.#commits = 0;
    this.finishing = undefined;
    this.#moving = undefined;
  }

  async #move(): Promise<void> {
    const filename = packageFile('dist/store/sqlite-log-worker.js').href;
    this.#worker ??= import('piscina').then(({ Piscina }) => new Piscina({ filename, minThreads: 1, maxThreads: 1 }));
    // After a failure the records are still in the log, and SQLite's own checkpoint takes over.
    await this.#worker.then((worker) => worker.run(this.#file)).catch(() => {});
  }
}
