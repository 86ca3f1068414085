// Gives each request its bundle, and what its stage and past incidents take away.
import { hash } from 'node:crypto';
import type { Caller } from '../conversation/types.ts';
import { SluisError } from '../errors.ts';
import type { Restrictions } from '../gate/gate.ts';
import type { Admitted } from '../gateway/admission.ts';
import type { Store } from '../store/open.ts';
import { extend } from '../text/extend.ts';
import { matchesAny } from '../text/pattern.ts';
import { type Bundle, loadBundle } from './bundle.ts';
import { covers, disabledIn, hasTraffic, type Release, readState, type State, servingIn } from './state.ts';

export const REFRESH_MS = 400;
/** How long a replica goes on with what it knows, while it cannot learn whether there was a rollback. */
const GRACE_MS = 1500;

/** From 0 up to 100, and the same for one user, or one key without users, at every stage and on every replica. */
function placeOf({ tenant, user, key_id }: Caller, bundle: string): number {
  const digest = hash('sha256', JSON.stringify([bundle, tenant, user ?? key_id]), 'buffer');
  return (digest.readUInt32BE() / 2 ** 32) * 100;
}

function isChosen(release: Release, caller: Caller): boolean {
  const { bundle, stage, settings } = release;
  if (!hasTraffic(release)) return false;
  if (caller.bundle === bundle || (caller.user !== null && settings.cohort.users.includes(caller.user))) return true;
  return placeOf(caller, bundle) < settings[stage === 'canary' ? 'canary' : 'cohort'].percent;
}

function beyondCohort({ stage, settings: { cohort }, decision }: Release): string[] {
  const { tools } = cohort;
  return stage === 'full' || !tools ? [] : decision.scope.tools.filter((tool) => !matchesAny(tools, tool));
}

/** One replica's view of the rollouts. */
export class Serving {
  state: State = { rollouts: [], contained: [] };
  readonly #store: Store;
  #version = 0;
  #bundles = new Map<string, Bundle>();
  #quarantined: readonly string[] = [];
  #unsureSince: number | undefined;

  constructor(store: Store) {
    this.#store = store;
  }

  /** Rejects when the store does not answer, or holds a bundle that cannot be read. */
  async refresh(): Promise<void> {
    this.#unsureSince ??= performance.now();
    const { version, value: state } = await readState(this.#store);
    let unreadable: SluisError | undefined;
    if (version !== this.#version) {
      const bundles = new Map<string, Bundle>();
      for (const { bundle: id } of state.rollouts.flatMap(servingIn)) {
        try {
          bundles.set(id, this.#bundles.get(id) ?? (await loadBundle(this.#store, id)));
        } catch (error) {
          // Such as a policy from a newer version. That must not keep other rollouts' changes from this replica.
          if (!(error instanceof SluisError) || error.code === 'AUDIT_UNAVAILABLE') throw error;
          unreadable = error;
        }
      }
      [this.state, this.#version, this.#bundles] = [state, version, bundles];
      this.#quarantined = state.contained.map(({ bundle }) => bundle);
    }
    this.#unsureSince = undefined;
    if (unreadable) throw unreadable;
  }

  bundle(id: string): Bundle | undefined {
    return this.#bundles.get(id);
  }

  readonly apply = (admitted: Admitted): Admitted => {
    if (this.state.rollouts.length === 0) return admitted;
    const { caller, key } = admitted;
    const covering = this.state.rollouts.filter((rollout) => covers(rollout, caller));
    if (covering.length === 0) return extend(admitted, { restrictions: { quarantined_bundles: this.#quarantined } });
    if (performance.now() - (this.#unsureSince ?? Infinity) > GRACE_MS) {
      throw new SluisError('AUDIT_UNAVAILABLE', 'The store does not say which bundle is in force. Retry.');
    }
    const release = covering
      // That of one environment goes before that of the whole application.
      .sort((a, b) => b.name.length - a.name.length)
      .flatMap(servingIn)
      // A key's own policy may be stricter than any bundle, so it stays.
      .find((each) => key?.policy === undefined && (each.stage === 'full' || isChosen(each, caller)));
    const restrictions = this.#restrictions(
      covering.map(({ name }) => name),
      release,
    );
    if (!release) return extend(admitted, { caller: extend(caller, { bundle: undefined }), restrictions });

    const bundle = this.bundle(release.bundle);
    if (!bundle)
      throw new SluisError('INTERNAL', `This gateway cannot read the bundle ${release.bundle}. Its log has the cause.`);
    const tools = release.decision.scope.tools.filter((tool) => !caller.tools || matchesAny(caller.tools, tool));
    return extend(admitted, {
      caller: extend(caller, { tools, bundle: bundle.id }),
      policy: bundle.policy,
      routes: Object.keys(bundle.models).length > 0 ? bundle.models : undefined,
      restrictions,
    });
  };

  /** The gate reads these when the model has answered, so a rollback also stops a request that is under way. */
  #restrictions(names: readonly string[], release: Release | undefined): Restrictions {
    const disabled = () => names.flatMap((name) => disabledIn(this.state, name));
    const isRolledBack = (bundle: string) => this.#quarantined.includes(bundle);
    return {
      quarantined_bundles: this.#quarantined,
      memory_tools: release?.memory_tools,
      get disabled_tools() {
        return release ? [...disabled(), ...beyondCohort(release)] : disabled();
      },
      get read_only() {
        if (!release) return false;
        return (
          release.stage === 'canary' || release.decision.scope.autonomy === 'read_only' || isRolledBack(release.bundle)
        );
      },
    };
  }
}
