// Runs the monitors over every replica's records, and finishes the rollbacks that have steps left.
import { LRUCache } from 'lru-cache';
import type { AuditRecord, DecisionRecord } from '../audit/types.ts';
import { asSluisError, type SluisError } from '../errors.ts';
import type { Services } from '../gateway/services.ts';
import { Follower } from '../store/follower.ts';
import { type Running, repeat } from '../store/repeat.ts';
import { type Bundle, loadBundle } from './bundle.ts';
import { Jumps } from './jumps.ts';
import {
  canaryFindings,
  crossTenantFindings,
  driftFindings,
  type Finding,
  toolFindings,
  type Watched,
} from './monitors.ts';
import { contain, resumeDue } from './rollback.ts';
import type { Serving } from './serving.ts';
import {
  type Alert,
  changeState,
  covers,
  MONITOR_FEED,
  type Release,
  type Rollout,
  readState,
  rolloutNamed,
  servingIn,
  withoutBundle,
  withRollout,
} from './state.ts';

const POLL_MS = 250;
/** An alert of one cause is not repeated within this time, however often an outsider brings it about. */
const QUIET_MS = 3_600_000;

type Parts = Pick<Services, 'store' | 'events' | 'policies'>;

const isLike = (alert: Alert, { monitor, cause }: Finding) => alert.monitor === monitor && alert.cause === cause;
const wasRaised = ({ alerts, steps }: Release, finding: Finding): boolean => {
  const since = Math.max(Date.now() - QUIET_MS, Date.parse(steps.at(-1)?.at ?? ''));
  return alerts.some((alert) => isLike(alert, finding) && Date.parse(alert.at) >= since);
};

function withAlert(rollout: Rollout, bundle: string, alert: Alert): Rollout {
  const noted = (release: Release): Release =>
    release.bundle === bundle
      ? { ...release, alerts: [...release.alerts.filter((each) => !isLike(each, alert)), alert] }
      : release;
  return {
    ...rollout,
    candidate: rollout.candidate && noted(rollout.candidate),
    released: rollout.released.map(noted),
  };
}

class Watcher {
  readonly #parts: Parts;
  readonly #bundles = new LRUCache<string, Bundle>({ max: 100 });
  readonly #jumps = new LRUCache<string, Jumps>({ max: 1000, memoMethod: () => new Jumps() });
  readonly #toolFindings = new LRUCache<string, Finding[]>({ max: 10_000 });

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  readonly watch = async (records: readonly AuditRecord[]): Promise<void> => {
    const served = records.filter((record): record is DecisionRecord => record.type === 'decision' && !!record.bundle);
    if (served.length === 0) return;
    // Read after the records, so it knows every bundle that served one.
    let { value: state } = await readState(this.#parts.store);
    for (const record of served) {
      const isServing = ({ bundle }: Release) => bundle === record.bundle;
      const rollout = state.rollouts.find((each) => covers(each, record) && servingIn(each).some(isServing));
      const release = rollout && servingIn(rollout).find(isServing);
      if (!rollout || !release) continue;
      for (const finding of await this.#findings(record, rollout, release).catch(this.#passOver)) {
        if (await this.#react(finding, record, rollout, release)) state = (await readState(this.#parts.store)).value;
      }
    }
  };

  /** A record that cannot be judged must not blind the monitors to all that follow. After an outage it comes again. */
  readonly #passOver = (cause: unknown): Finding[] => {
    const error = asSluisError(cause);
    if (error.code === 'AUDIT_UNAVAILABLE') throw error;
    this.#parts.events.emit('problem', error);
    return [];
  };

  async #bundle(id: string): Promise<Bundle> {
    const bundle = this.#bundles.get(id) ?? (await loadBundle(this.#parts.store, id));
    this.#bundles.set(id, bundle);
    return bundle;
  }

  async #findings(record: DecisionRecord, rollout: Rollout, release: Release): Promise<Finding[]> {
    const before = withoutBundle(rollout, release.bundle).released.at(-1);
    const watched: Watched = {
      release,
      bundle: await this.#bundle(release.bundle),
      knownGood: before ? (await this.#bundle(before.bundle)).policy : this.#parts.policies.get(),
    };
    return [
      ...canaryFindings(record, watched),
      ...crossTenantFindings(record),
      ...this.#jumps.memo(`${rollout.name} ${release.bundle} ${release.steps[0].at}`).findings(record, watched),
      ...driftFindings(record, watched),
      ...(await this.#toolDrift(record, watched.bundle)),
    ];
  }

  async #toolDrift({ tenant, tools_hash }: DecisionRecord, bundle: Bundle): Promise<Finding[]> {
    const key = `${bundle.id} ${tools_hash}`;
    const known = this.#toolFindings.get(key);
    if (known) return known;
    const offered = (await this.#parts.store.notes(tenant, 'tools', [tools_hash])).get(tools_hash);
    const findings = toolFindings(JSON.parse(offered ?? '[]'), bundle);
    this.#toolFindings.set(key, findings);
    return findings;
  }

  /** Resolves to whether it changed the state. */
  async #react(finding: Finding, record: DecisionRecord, { name }: Rollout, release: Release): Promise<boolean> {
    const { store, events } = this.#parts;
    const { monitor, cause, summary, conclusive = false } = finding;
    const { bundle, settings, restored } = release;
    const reaction = settings.monitors[monitor];
    const rollsBack = reaction === 'rollback' && conclusive && !restored && record.mode === 'enforce';
    if (reaction === 'off' || (!rollsBack && wasRaised(release, finding))) return false;

    const by = `monitor:${monitor}`;
    const alert = { monitor, cause, summary, at: new Date().toISOString(), record_id: record.id };
    const details = { rollout: name, bundle, monitor, cause, summary, record_id: record.id, rolls_back: rollsBack };
    const raised = await changeState(store, (state) => {
      const rollout = rolloutNamed(state, name);
      const current = servingIn(rollout).find((each) => each.bundle === bundle);
      if (!current || (!rollsBack && wasRaised(current, finding))) return undefined;
      const action = { actor: by, action: 'monitor.alert', subject: bundle, details };
      return { value: withRollout(state, withAlert(rollout, bundle, alert)), action };
    });
    if (!raised) return true;
    events.emit('notice', `ALERT: ${monitor} on ${bundle}: ${summary}${rollsBack ? ' It is rolled back.' : ''}`);
    if (rollsBack)
      await contain(store, { target: bundle, rollout: name, by, reason: summary, recordId: record.id }, Date.now());
    return true;
  }
}

export function startWatcher(serving: Pick<Serving, 'state'>, parts: Parts): Running {
  const { store, events } = parts;
  const report = (error: SluisError) => events.emit('problem', error);
  const warn = (message: string) => events.emit('notice', `WARNING: ${message}`);
  const feed = new Follower(store, MONITOR_FEED);
  const { watch } = new Watcher(parts);
  const isLive = () => serving.state.rollouts.some((rollout) => servingIn(rollout).length > 0);
  const loops = [
    repeat(POLL_MS, async () => isLive() && feed.read(watch), report),
    // Apart from the monitors, which must not wait for a slow hook.
    repeat(POLL_MS, () => resumeDue(store, serving.state, warn), report),
  ];
  return {
    async close() {
      await Promise.all(loops.map((loop) => loop.close()));
    },
  };
}
