type Waiter<Job, Result> = {
  readonly job: Job;
  readonly resolve: (result: Result | Promise<Result>) => void;
  readonly reject: (error: unknown) => void;
};

/** Under load a job waits this long for others, since most of a transaction's cost is the same for one job or many. */
const LINGER_MS = 2;

/** Gathers the jobs of one turn of the event loop, and those that arrive while a group runs, into one group. */
export class Batcher<Job, Result> {
  readonly #run: (jobs: readonly Job[]) => Promise<(job: Job) => Result | Promise<Result>>;
  #waiting: Waiter<Job, Result>[] = [];
  #draining: Promise<void> | undefined;
  /** The size of recent groups. It falls to one when jobs come alone, and those never wait. */
  #expected = 1;
  #complete: (() => void) | undefined;

  /** `run` does a group's work, and resolves to a function that tells each job its result. */
  constructor(run: (jobs: readonly Job[]) => Promise<(job: Job) => Result | Promise<Result>>) {
    this.#run = run;
  }

  add(job: Job): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ job, resolve, reject });
      if (this.#waiting.length === this.#expected) this.#complete?.();
      this.#draining ??= this.#drain();
    });
  }

  async settled(): Promise<void> {
    await this.#draining;
  }

  async #gathered(): Promise<void> {
    if (this.#waiting.length < this.#expected) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        this.#complete = resolve;
        timer = setTimeout(resolve, LINGER_MS);
      });
      clearTimeout(timer);
    }
    await new Promise(setImmediate);
  }

  async #drain(): Promise<void> {
    while (this.#waiting.length > 0) {
      await this.#gathered();
      const group = this.#waiting;
      this.#expected = Math.max(group.length, this.#expected - 1);
      this.#waiting = [];
      try {
        const resultOf = await this.#run(group.map(({ job }) => job));
        for (const { job, resolve } of group) resolve(resultOf(job));
      } catch (error) {
        for (const { reject } of group) reject(error);
      }
    }
    this.#draining = undefined;
  }
}
