// One signed POST, as the Standard Webhooks specification has it.
import { Webhook } from 'standardwebhooks';
import { SluisError } from '../errors.ts';
import { header } from '../exchange/http.ts';
import { discard } from '../exchange/upstream.ts';
import { Transport } from '../gateway/transport.ts';
import { type ReceiverSettings, receiverUrl } from './config.ts';

export const TIMEOUT_MS = 15_000;
/** At least the 24 bytes that the specification asks for. */
const SECRET = /^(?:whsec_)?(?:[A-Za-z0-9+/]{4}){8,}(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/;

export type Message = { readonly id: string; readonly body: string };
/** `problem` names no more of the address than its host, since the rest can be a secret. */
export type Failure = { readonly problem: string; readonly retryAfterMs?: number };

const invalid = (problem: string) => new SluisError('CONFIG_INVALID', problem);

function urlOf(what: string, { url, url_env = '' }: ReceiverSettings): URL {
  const { data } = receiverUrl.safeParse(url ?? process.env[url_env]?.trim());
  if (data) return new URL(data);
  throw invalid(`${what} needs its address in ${url_env}: a URL that starts with https:// or http://.`);
}

/** Several secrets, apart by spaces, each sign, so that one can replace another without a gap. */
function signersOf(what: string, { secret_env }: ReceiverSettings): Webhook[] {
  const secrets = (process.env[secret_env] ?? '').trim().split(/\s+/);
  if (secrets.every((secret) => SECRET.test(secret))) return secrets.map((secret) => new Webhook(secret));
  throw invalid(
    `${what} needs a signing secret in ${secret_env}: at least 24 bytes in base64, ` +
      'such as the output of `echo whsec_$(openssl rand -base64 32)`.',
  );
}

export class Receiver {
  readonly #url: URL;
  readonly #signers: readonly Webhook[];
  readonly #transport: Transport;

  /** Throws when the environment lacks what the settings name. `what` names the receiver in that message. */
  constructor(what: string, settings: ReceiverSettings, { signed = true } = {}) {
    this.#url = urlOf(what, settings);
    this.#signers = signed ? signersOf(what, settings) : [];
    this.#transport = new Transport();
  }

  /** Only a 2xx status counts. A redirect is not followed, since it could lead anywhere. */
  async post({ id, body }: Message): Promise<Failure | undefined> {
    const { origin, host, pathname, search } = this.#url;
    const now = new Date();
    const signature = this.#signers.map((signer) => signer.sign(id, now, body)).join(' ');
    const headers = {
      'content-type': 'application/json',
      'user-agent': 'sluis',
      'webhook-id': id,
      'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
      ...(signature && { 'webhook-signature': signature }),
    };
    try {
      const response = await this.#transport.send(
        origin,
        { method: 'POST', path: pathname + search, headers, body: Buffer.from(body) },
        { firstByteMs: TIMEOUT_MS, idleMs: TIMEOUT_MS },
      );
      discard(response);
      if (response.status < 300) return undefined;
      const retryAfterMs = Number(header(response.headers, 'retry-after')) * 1000 || undefined;
      return { problem: `${host} answered with status ${response.status}`, retryAfterMs };
    } catch (error) {
      const slow = error instanceof SluisError && error.code === 'UPSTREAM_TIMEOUT';
      return { problem: `${host} ${slow ? 'did not answer in time' : 'could not be reached'}` };
    }
  }

  /** Ends a request that is under way. */
  close(): Promise<void> {
    return this.#transport.close();
  }
}
