// Work is cheaper in company: a transaction costs much the same for one record or many, and the code for a request does
// not fit the processor's caches, so the next request should pass a stage while its code is still there.

/** Under load the first of a cohort waits this long for others. */
const LINGER_MS = 2;

/** Awaited between two stages, so that all of a cohort finish the first before any starts the second. */
export const OTHERS_FIRST: Promise<void> = Promise.resolve();

type Forming = { readonly start: Promise<void>; size: number; complete(): void };

/** Lets those who come at about the same time go on together. From then on they take turns at every `await`. */
export class Cohorts {
  readonly #most: number;
  #forming: Forming | undefined;
  /** The size of recent cohorts. It falls to one when callers come alone, and those wait for no timer. */
  #expected = 1;

  /** Beyond the default the caches gain nothing, and the first of a burst would wait for the last. */
  constructor(most = 16) {
    this.#most = most;
  }

  join(): Promise<void> {
    if (!this.#forming || this.#forming.size === this.#most) this.#forming = this.#form();
    if (++this.#forming.size >= this.#expected) this.#forming.complete();
    return this.#forming.start;
  }

  #form(): Forming {
    let begin: () => void;
    let isComplete = false;
    const leave = () => {
      if (this.#forming === cohort) this.#forming = undefined;
      this.#expected = Math.max(cohort.size, this.#expected - 1);
      begin();
    };
    const complete = () => {
      if (isComplete) return;
      isComplete = true;
      clearTimeout(timer);
      // The sockets that are ready in this turn of the event loop may bring more.
      setImmediate(leave);
    };
    const timer = this.#expected > 1 ? setTimeout(complete, LINGER_MS) : undefined;
    const start = new Promise<void>((resolve) => {
      begin = resolve;
    });
    const cohort = { start, size: 0, complete };
    return cohort;
  }
}
