import { SluisError } from '../errors.ts';

/** What a request costs beside its body: its connections, codec and record. */
const REQUEST_BYTES = 32 * 1024;

export type Claim = { add(bytes: number): void; release(): void };

/** Back-pressure: bounds what all requests under way may hold together. */
export class InFlight {
  bytes = 0;
  requests = 0;
  readonly #limit: number;

  constructor(limit: number) {
    this.#limit = limit;
  }

  /** `add` throws past the limit. Bytes count as they arrive, so a client cannot take room by announcing a body. */
  claim(): Claim {
    let held = 0;
    const add = (bytes: number) => {
      // One request alone may always pass: its own limit is the body size.
      if (this.bytes + bytes > this.#limit && this.bytes > held) {
        throw new SluisError(
          'OVERLOADED',
          'The gateway holds too many requests (limits.in_flight_mb). Retry shortly.',
          { details: { retry_after: 1 } },
        );
      }
      held += bytes;
      this.bytes += bytes;
    };
    add(REQUEST_BYTES);
    this.requests++;
    const release = () => {
      this.bytes -= held;
      this.requests--;
    };
    return { add, release };
  }
}
