import { Cohorts } from '../text/cohort.ts';

type Waiter<Job, Result> = {
  readonly job: Job;
  readonly resolve: (result: Result | Promise<Result>) => void;
  readonly reject: (error: unknown) => void;
};

/** Gathers the jobs that come together, and those that arrive while a group runs, into one group. */
export class Batcher<Job, Result> {
  readonly #run: (jobs: readonly Job[]) => Promise<(job: Job) => Result | Promise<Result>>;
  readonly #cohorts = new Cohorts(Number.POSITIVE_INFINITY);
  #waiting: Waiter<Job, Result>[] = [];
  #gathered: Promise<void> | undefined;
  #draining: Promise<void> | undefined;

  /** `run` does a group's work, and resolves to a function that tells each job its result. */
  constructor(run: (jobs: readonly Job[]) => Promise<(job: Job) => Result | Promise<Result>>) {
    this.#run = run;
  }

  add(job: Job): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ job, resolve, reject });
      this.#gathered = this.#cohorts.join();
      this.#draining ??= this.#drain();
    });
  }

  async settled(): Promise<void> {
    await this.#draining;
  }

  async #drain(): Promise<void> {
    while (this.#waiting.length > 0) {
      await this.#gathered;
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
