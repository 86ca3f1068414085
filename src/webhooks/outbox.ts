// The messages that wait for one receiver. They are in the store, so any replica sends them, also after a restart.
import { ALL_TENANTS } from '../audit/action.ts';
import type { Store } from '../store/open.ts';
import { type Message, type Receiver, TIMEOUT_MS } from './receiver.ts';

const HOUR = 3600;
/** Seconds before each further attempt. */
const BACK_OFF = [1, 5, 30, 300, 1800, 2 * HOUR, 5 * HOUR, 10 * HOUR, 10 * HOUR];
const MAX_RETRY_AFTER_MS = HOUR * 1000;
/** So that the messages for a webhook that was taken out of the configuration go away. */
const KEPT_SECONDS = 7 * 24 * HOUR;
const END_OF_TIME = 10 ** 14 - 1;

type Delivery = Message & {
  readonly due: number;
  readonly failures: number;
  /** A replica is sending it. If that replica dies, another tries again after this time. */
  readonly claimed_until?: number;
};

export class Outbox {
  readonly #store: Store;
  readonly #name: string;
  readonly #kind: string;

  constructor(store: Store, name: string) {
    this.#store = store;
    this.#name = name;
    this.#kind = `webhook ${name}`;
  }

  /** Adding a message that still waits for the same time changes nothing. */
  async add(message: Message, due: number, failures = 0): Promise<void> {
    // Documents are listed from the highest id down, which this makes the one that is due first.
    const address = { tenant: ALL_TENANTS, kind: this.#kind, id: `${END_OF_TIME - due}_${message.id}` };
    const delivery: Delivery = { id: message.id, body: message.body, due, failures };
    await this.#store.documents.put(address, delivery, { version: 0, ttl: KEPT_SECONDS });
  }

  /** Sends the message that is due first. While another replica has that one, nothing overtakes it. */
  async sendNext(receiver: Pick<Receiver, 'post'>, warn: (message: string) => void): Promise<'more' | undefined> {
    const { documents } = this.#store;
    const [next] = (await documents.list<Delivery>(this.#kind, { limit: 1 })).items;
    if (!next || Math.max(next.value.due, next.value.claimed_until ?? 0) > Date.now()) return undefined;
    const claimed = { ...next.value, claimed_until: Date.now() + 2 * TIMEOUT_MS };
    if (!(await documents.put(next, claimed, { version: next.version, ttl: KEPT_SECONDS }))) return undefined;

    const { id, failures } = claimed;
    const failure = await receiver.post(claimed);
    const pause = BACK_OFF[failures];
    if (failure && pause !== undefined) {
      const asked = Math.min(failure.retryAfterMs ?? 0, MAX_RETRY_AFTER_MS);
      const waitMs = Math.max(asked, pause * 1000 * (1 + Math.random() / 5));
      await this.add(claimed, Math.round(Date.now() + waitMs), failures + 1);
    }
    const isLost = failure && pause === undefined;
    const details = { message_id: id, problem: failure?.problem };
    const lost = { tenant: ALL_TENANTS, actor: 'webhooks', action: 'webhook.give_up', subject: this.#name, details };
    await documents.delete(next, { action: isLost ? lost : undefined });
    if (failure && (isLost || failures === 0)) {
      const fate = isLost ? `is given up after ${failures + 1} attempts` : 'will be sent again';
      warn(`WARNING: webhook ${this.#name}: ${failure.problem}. ${id} ${fate}.`);
    }
    return 'more';
  }
}
