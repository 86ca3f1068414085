// Who is calling, and what they may do. Every HTTP door asks here first.
import { ADMISSION_ROUTE } from '../audit/types.ts';
import type { Policy } from '../authorize/policy/types.ts';
import { type Caller, DEFAULT_CALLER } from '../conversation/types.ts';
import { SluisError } from '../errors.ts';
import { type HttpHeaders, type HttpRequest, header } from '../exchange/http.ts';
import type { Gate, Restrictions } from '../gate/gate.ts';
import { unavailable } from '../gate/recorder.ts';
import type { Key } from '../store/key-settings.ts';
import { SECRET_PREFIX } from '../store/keys.ts';
import type { Store } from '../store/open.ts';
import type { Config, ModelRoutes } from './config.ts';
import { credentialsOf } from './credential.ts';
import type { Policies } from './policies.ts';

const MAX_NAME_LENGTH = 200;

export type Admitted = {
  readonly caller: Caller;
  readonly policy: Policy;
  /** Absent when the client brought its own provider key. */
  readonly key?: Key;
  readonly restrictions?: Restrictions;
  /** In place of the configuration's. */
  readonly routes?: ModelRoutes;
};

export const isLoopback = (host: string): boolean => /^(?:localhost|127(?:\.\d+){3}|\[?::1\]?)$/.test(host);

function named(headers: HttpHeaders, name: string): string | null {
  const value = header(headers, name) ?? null;
  if (value && value.length > MAX_NAME_LENGTH)
    throw new SluisError('REQUEST_INVALID', `The ${name} header is longer than ${MAX_NAME_LENGTH} characters.`);
  return value;
}

function tenantOf(tenants: readonly string[], asked: string | null): string {
  const [first, second] = tenants;
  if (asked === '*') throw new SluisError('REQUEST_INVALID', 'The x-sluis-tenant header must name one tenant.');
  if (asked === null && first !== undefined && first !== '*' && second === undefined) return first;
  if (asked === null)
    throw new SluisError('REQUEST_INVALID', 'This key serves several tenants. Name one in the x-sluis-tenant header.');
  // A request for a foreign tenant is refused, and recorded under the key's own.
  return tenants.includes(asked) || tenants.includes('*') ? asked : (first ?? DEFAULT_CALLER.tenant);
}

export class Admission {
  readonly #store: Store;
  readonly #policies: Policies;
  readonly #passThrough: boolean;
  readonly #underRollout: (admitted: Admitted) => Admitted;
  readonly #gate: Gate;

  constructor(
    config: Config,
    store: Store,
    policies: Policies,
    underRollout: (admitted: Admitted) => Admitted,
    gate: Gate,
  ) {
    this.#gate = gate;
    this.#underRollout = underRollout;
    this.#store = store;
    this.#policies = policies;
    this.#passThrough = config.pass_through ?? isLoopback(config.host);
  }

  async admit(request: Pick<HttpRequest, 'headers' | 'path'>): Promise<Admitted> {
    const { headers } = request;
    // A page in the operator's browser can reach loopback, also under a name of its own.
    if (/^(?:https?:|null)/.test(header(headers, 'origin') ?? '')) {
      throw new SluisError('FORBIDDEN', 'sluis takes no requests from web pages. Call it from a server.');
    }
    const credentials = credentialsOf(request);
    const secret = credentials.find((credential) => credential.startsWith(SECRET_PREFIX));
    const asked = named(headers, 'x-sluis-tenant');
    const who = { user: named(headers, 'x-sluis-user'), conversation_id: named(headers, 'x-sluis-conversation') };
    if (secret === undefined) {
      if (!this.#passThrough)
        throw new SluisError('KEY_INVALID', 'This gateway needs a sluis key. `sluis keys create` makes one.');
      const tenant = asked === null ? DEFAULT_CALLER.tenant : tenantOf(['*'], asked);
      const key_id = `own_${this.#store.keyring.hash(tenant, credentials.join(' ')).slice(0, 20)}`;
      return this.#underRollout({
        caller: { ...DEFAULT_CALLER, user: who.user, conversation_id: who.conversation_id, tenant, key_id },
        policy: this.#policies.get(),
      });
    }

    const key = await this.#store.keys.find(secret).catch(unavailable);
    if (!key) throw new SluisError('KEY_INVALID', 'This sluis key is wrong, expired or revoked.');
    if (key.role !== 'application')
      throw new SluisError('FORBIDDEN', `A key with the role ${key.role} cannot call models.`);
    const { id: key_id, application, environment, user_trust, tools, chat_approval, bundle } = key;
    const caller = {
      ...who,
      tenant: tenantOf(key.tenants, asked),
      key_id,
      application,
      environment,
      user_trust,
      tools,
      chat_approval,
      bundle,
    };
    const policy = this.#policies.get(key.policy);
    await this.#store.keys.admit(key).catch(unavailable);
    const admitted = this.#underRollout({ caller, policy, key });
    return asked === null || asked === caller.tenant ? admitted : this.#refuseTenant(admitted);
  }

  async #refuseTenant({ caller, policy }: Admitted): Promise<never> {
    const error = new SluisError('CROSS_TENANT', 'This key does not serve the tenant in the x-sluis-tenant header.');
    const conversation = { model: '', parts: [], tools: [] };
    const turn = await this.#gate.open({ conversation, caller, policy, route: ADMISSION_ROUTE });
    await turn.fail(error);
    throw error;
  }
}
