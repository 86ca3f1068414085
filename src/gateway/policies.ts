// The policies in force: the gateway's own, and those that keys name. Files are reloaded when they change.
import { defaultPolicy } from '../authorize/policy/load.ts';
import { presetNamed } from '../authorize/policy/presets.ts';
import type { Policy } from '../authorize/policy/types.ts';
import { type PolicyWatch, watchPolicy } from '../authorize/policy/watch.ts';
import { SluisError } from '../errors.ts';
import type { Config } from './config.ts';
import type { GatewayEvents } from './services.ts';

export class Policies {
  readonly #events: GatewayEvents;
  readonly #own: Pick<PolicyWatch, 'current'>;
  readonly #named = new Map<string, PolicyWatch>();
  readonly #watches: PolicyWatch[] = [];

  /** Throws when any policy is bad: with no valid policy, sluis does not start. */
  constructor(config: Pick<Config, 'policy' | 'policies'>, events: GatewayEvents, fixed?: Policy) {
    this.#events = events;
    this.#own = config.policy && !fixed ? this.#watch(config.policy) : { current: fixed ?? defaultPolicy() };
    for (const [name, file] of Object.entries(config.policies)) this.#named.set(name, this.#watch(file));
  }

  get(name?: string): Policy {
    if (name === undefined) return this.#own.current;
    if (!this.#named.has(name) && presetNamed(name)) this.#named.set(name, this.#watch(name));
    const policy = this.#named.get(name)?.current ?? (this.#own.current.name === name ? this.#own.current : undefined);
    if (policy) return policy;
    throw new SluisError(
      'FORBIDDEN',
      `This key's policy "${name}" is neither a preset nor under policies in the gateway's configuration.`,
    );
  }

  close(): void {
    for (const watch of this.#watches) watch.close();
  }

  #watch(file: string): PolicyWatch {
    const watch = watchPolicy(file, {
      onChange: ({ version }) => this.#events.emit('notice', `${file} is reloaded as policy ${version}.`),
      onError: (error) => this.#events.emit('problem', error),
    });
    this.#watches.push(watch);
    return watch;
  }
}
