// In the 2026 revision a call that needs input comes back with a `requestState`. Ours is sealed, bound to the
// call and good for one use, and it carries the server's.
import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Keyring } from '../text/keyring.ts';

const MAX_OPEN = 1000;

export type Round = {
  /** The call that went out, with the arguments as a reviewer may have edited them. */
  readonly sent?: { readonly id: string; readonly raw: string };
  readonly serverState?: unknown;
  /** The approval that the client was asked for. */
  readonly approvalId?: string;
};

export class Rounds {
  readonly #keyring: Keyring;
  readonly #unused = new LRUCache<string, true>({ max: MAX_OPEN });

  constructor(keyring: Keyring) {
    this.#keyring = keyring;
  }

  issue(call: string, round: Round): string {
    const nonce = randomUUID();
    this.#unused.set(nonce, true);
    return this.#keyring.seal(`mcp round ${call}`, JSON.stringify({ nonce, round })).toString('base64url');
  }

  /** Undefined unless this session issued it, for this call, and it is unused. */
  redeem(call: string, state: unknown): Round | undefined {
    try {
      const { nonce, round } = JSON.parse(
        this.#keyring.open(`mcp round ${call}`, Buffer.from(String(state), 'base64url')),
      );
      return this.#unused.delete(nonce) ? round : undefined;
    } catch {
      return undefined;
    }
  }
}
