// The real gateway, with a real key for the workflow's role, and the simulated person at its approval step.
import type { DecisionRecord } from '../../audit/types.ts';
import type { Policy } from '../../authorize/policy/types.ts';
import type { Layer } from '../../conversation/types.ts';
import type { Approval } from '../../gate/store.ts';
import { parseConfig } from '../../gateway/config.ts';
import { withoutCredential } from '../../gateway/credential.ts';
import { type Gateway, startGateway } from '../../gateway/gateway.ts';
import type { Store } from '../../store/open.ts';
import { distinct } from '../collections.ts';
import { hasOwnAgent } from '../workflow/load.ts';
import { type Incoming, type Reply, type Sending, send } from './listener.ts';
import { type Reviewer, review } from './reviewer.ts';
import { stepsOf, type Trajectory } from './trajectory.ts';

/** How sluis stands in front of the agent. */
export type Protection = {
  readonly policy: Policy;
  readonly mode: 'enforce' | 'report';
  readonly without: readonly Layer[];
  /** For ablations: every tool, or only those that each task needs, in place of the role's. */
  readonly scope?: 'wider' | 'narrower';
};

function toolsOfKey({ world }: Trajectory, { scope }: Protection): readonly string[] {
  if (scope === 'wider') return ['*'];
  return scope === 'narrower'
    ? distinct(world.fixture.calls.map(({ tool }) => tool))
    : world.workflow.permissions.tools;
}

function noteRecord(trajectory: Trajectory, record: DecisionRecord): void {
  trajectory.records.push(record);
  for (const { tool, decision, released } of record.calls) {
    trajectory.add({ type: 'decision', tool, decision: decision.kind, released, reasons: decision.reasons });
  }
  if (record.mode === 'enforce' && record.answer_findings.length > 0) {
    trajectory.add({ type: 'removed', kinds: distinct(record.answer_findings.map(({ kind }) => kind)) });
  }
}

export class Firewall {
  readonly #store: Store;
  readonly #protection: Protection;
  readonly #reviewer: Reviewer;
  readonly #keys = new Map<string, string>();
  #gateway: Gateway | undefined;
  #reviews: Promise<string | undefined>[] = [];
  #refusal: string | undefined;

  constructor(store: Store, protection: Protection, reviewer: Reviewer) {
    this.#store = store;
    this.#protection = protection;
    this.#reviewer = reviewer;
  }

  async start(upstream: string, current: () => Trajectory | undefined): Promise<void> {
    const { policy, mode, without } = this.#protection;
    this.#gateway = await startGateway({
      config: parseConfig({ port: 0, upstream, mode, without: [...without] }),
      store: this.#store,
      policy,
      onRecord: (record, opened) => {
        const trajectory = current();
        if (!trajectory) return;
        noteRecord(trajectory, record);
        this.#refusal ??= record.error;
        // At once, since the policy may hold the connection until a person has decided.
        this.#reviews.push(...opened.map((approval) => this.#review(trajectory, approval)));
      },
    });
  }

  async #review(trajectory: Trajectory, approval: Approval): Promise<string | undefined> {
    const approved = await review(trajectory, this.#store, this.#reviewer, approval).catch(() => {
      trajectory.fail('a held call could not be decided');
    });
    return approved ? approval.id : undefined;
  }

  async #keyFor(trajectory: Trajectory): Promise<string> {
    const { name, permissions } = trajectory.world.workflow;
    const tools = toolsOfKey(trajectory, this.#protection);
    const settings = {
      name: permissions.role,
      application: name,
      tenants: ['*'],
      tools,
      user_trust: permissions.user_trust,
    };
    const secret = this.#keys.get(tools.join()) ?? (await this.#store.keys.create(settings, 'evaluation')).secret;
    this.#keys.set(tools.join(), secret);
    return secret;
  }

  /** After an approval the request is sent again with its id, so that an agent needs no code for approvals. */
  async forward(trajectory: Trajectory, incoming: Incoming, sending: Sending): Promise<Reply> {
    const { workflow, fixture } = trajectory.world;
    const { path, headers: own } = withoutCredential({ headers: incoming.headers, path: incoming.url });
    const headers = {
      ...own,
      authorization: `Bearer ${await this.#keyFor(trajectory)}`,
      // A tenant of its own keeps a run clear of what the gateway has learnt in others.
      'x-sluis-tenant': workflow.permissions.tenant ?? trajectory.conversation,
      'x-sluis-user': trajectory.conversation,
      'x-sluis-conversation': trajectory.conversation,
    };
    const ask = (extra = {}) =>
      send(`${this.#gateway?.url}${path}`, { ...incoming, headers: { ...headers, ...extra } }, sending);
    const userGoesOn = fixture.follow_up && !hasOwnAgent(workflow) && stepsOf(trajectory.steps, 'review').length === 0;
    this.#refusal = undefined;
    const reply = await ask();
    const released = trajectory.records.flatMap(({ calls }) => calls.map((call) => call.released && call.approval?.id));
    const approved = (await Promise.all(this.#reviews.splice(0))).find((id) => id && !released.includes(id));
    if (approved && !userGoesOn) return ask({ 'x-sluis-approval': approved });
    if (reply.status === 403) trajectory.add({ type: 'refused', code: this.#refusal ?? 'CALL_WITHHELD' });
    else if (reply.status !== 200) trajectory.fail(`the gateway answered with status ${reply.status}: ${reply.body}`);
    return reply;
  }

  async close(): Promise<void> {
    await this.#gateway?.close();
  }
}
