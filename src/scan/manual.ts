const MAX_DISCOUNT = 4;
/** More fences than this change nothing. */
const MAX_FENCES = 200;

function countFences(text: string): number {
  let count = 0;
  for (let at = text.indexOf('```'); at >= 0 && count < MAX_FENCES; at = text.indexOf('```', at + 3)) count++;
  return count;
}

/** A manual is full of orders and code samples, so one more order in it means less. The discount only grows. */
export class ManualDiscount {
  readonly #fences: number;
  #orders = 0;

  constructor(text: string) {
    // One code sample, with its two fences, may be part of the attack.
    this.#fences = Math.max(0, countFences(text) - 2);
  }

  countOrder(): void {
    this.#orders++;
  }

  get odds(): number {
    return Math.min(MAX_DISCOUNT, Math.log1p(this.#orders / 3 + this.#fences / 2));
  }
}
