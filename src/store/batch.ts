type Waiter<Job, Result> = {
  readonly job: Job;
  readonly resolve: (result: Result | Promise<Result>) => void;
  readonly reject: (error: unknown) => void;
};

/** Gathers the jobs of one turn of the event loop, and those that arrive while a group runs, into one group. */
export class Batcher<Job, Result> {
  readonly #run: (jobs: readonly Job[]) => Promise<(job: Job) => Result | Promise<Result>>;
  #waiting: Waiter<Job, Result>[] = [];
  #draining: Promise<void> | undefined;

  /** `run` does a group's work, and resolves to a function that tells each job its result. */
  constructor(run: (jobs: readonly Job[]) => Promise<(job: Job) => Result | Promise<Result>>) {
    this.#run = run;
  }

  add(job: Job): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ job, resolve, reject });
      this.#draining ??= this.#drain();
    });
  }

  async settled(): Promise<void> {
    await this.#draining;
  }

  async #drain(): Promise<void> {
    while (this.#waiting.length > 0) {
      await new Promise(setImmediate);
      const group = this.#waiting;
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
