// Binds approvals to one conversation and one payload. The store makes redeeming atomic.
import { randomBytes } from 'node:crypto';
import { isGoAhead } from '../authorize/origins/go-ahead.ts';
import type { Situation } from '../authorize/origins/types.ts';
import type { ContextItem } from '../conversation/items.ts';
import type { Part, ToolCall } from '../conversation/types.ts';
import { heldPayload } from './held-payload.ts';
import { denied, type Ruling } from './ruling.ts';
import type { Approval, GateStore } from './store.ts';

export const APPROVAL_ID = /\bapr_[0-9a-f]{24}\b/g;
const MAX_CARRIED = 16;
/** A provider's random call id tells one conversation from an identical other. */
const MIN_RANDOM_ID = 12;

/** What a request that adds nothing of its own should get. */
export type Continuation =
  | { readonly kind: 'release'; readonly approval: Approval; readonly call: ToolCall }
  | { readonly kind: 'status'; readonly approval: Approval };

export const payloadHash = (store: GateStore, tenant: string, { tool, raw }: ToolCall): string =>
  store.keyring.hash(tenant, `${tool.length}:${tool}${raw}`);

const idsIn = ({ role, kind, text }: Part): string[] =>
  role === 'assistant' && kind === 'text' && text.includes('apr_') ? (text.match(APPROVAL_ID) ?? []) : [];

export class Approvals {
  readonly #store: GateStore;
  readonly #situation: Situation;
  readonly #conversation: string;
  /** System text is left out, since clients put the time and fresh passages there. */
  readonly #history: readonly Part[];
  readonly #headerIds: readonly string[];
  #carried: Promise<Approval[]> | undefined;

  constructor(
    store: GateStore,
    situation: Situation,
    conversation: string,
    parts: readonly Part[],
    headerIds: readonly string[],
  ) {
    this.#store = store;
    this.#situation = situation;
    this.#conversation = conversation;
    this.#history = parts.filter(({ role }) => role !== 'system');
    this.#headerIds = headerIds;
  }

  get mayCarry(): boolean {
    return this.#headerIds.length > 0 || this.#history.some((part) => idsIn(part).length > 0);
  }

  #hashOf(length: number): string {
    const parts = this.#history
      .slice(0, length)
      .map(({ role, kind, text, call, attachment }) => [role, kind, call?.id, text, attachment]);
    return this.#store.keyring.hash(this.#situation.caller.tenant, JSON.stringify(parts));
  }

  #isOurs({ key_id, user, conversation, decision, history }: Approval): boolean {
    const { caller, policy } = this.#situation;
    return (
      key_id === caller.key_id &&
      user === caller.user &&
      conversation === this.#conversation &&
      decision.policy_version === policy.version &&
      history.length <= this.#history.length &&
      history.hash === this.#hashOf(history.length)
    );
  }

  /** The approvals whose id this request carries and whose history it extends. */
  #load(): Promise<Approval[]> {
    const ids = [...new Set([...this.#history.flatMap(idsIn), ...this.#headerIds])].slice(-MAX_CARRIED);
    this.#carried ??= Promise.all(ids.map((id) => this.#store.approval(this.#situation.caller.tenant, id))).then(
      (all) => all.filter((approval): approval is Approval => approval !== undefined && this.#isOurs(approval)),
    );
    return this.#carried;
  }

  /** Forgets what was read, after another request got there first. */
  refresh(): void {
    this.#carried = undefined;
  }

  /** What the user said since the call was held. */
  #repliesSince({ history }: Approval): ContextItem[] {
    const since = new Set(this.#history.slice(history.length));
    return this.#situation.items.filter(
      ({ part, groundsNothing }) => since.has(part) && part.role === 'user' && !groundsNothing,
    );
  }

  async continuation(): Promise<Continuation | undefined> {
    const waiting = (await this.#load()).filter((approval) =>
      this.#repliesSince(approval).every(({ text }) => isGoAhead(text)),
    );
    if (await this.#approveInChat(waiting)) return this.continuation();
    const approved = waiting.find(({ status, payload }) => status === 'approved' && payload);
    if (approved?.payload) return { kind: 'release', approval: approved, call: approved.payload.call };

    // After a result, or once the model has answered since, the conversation has moved on.
    const lastAnswer = this.#history.findLast(({ role }) => role === 'assistant');
    const asked = waiting.findLast(({ id, history }) => {
      const since = this.#history.slice(history.length);
      if (since.some(({ kind }) => kind === 'call')) return false;
      return !lastAnswer || !since.includes(lastAnswer) || idsIn(lastAnswer).includes(id);
    });
    return asked && { kind: 'status', approval: asked };
  }

  async #approveInChat(waiting: readonly Approval[]): Promise<boolean> {
    const { caller } = this.#situation;
    if (!caller.chat_approval) return false;
    let changed = false;
    for (const approval of waiting.filter(({ status }) => status === 'pending')) {
      const replies = this.#repliesSince(approval);
      // Only a yes to the notice itself counts: in a later turn the model could have asked about anything.
      const [shown, ...later] = this.#history.slice(approval.history.length).filter(({ role }) => role === 'assistant');
      const answersNotice =
        shown &&
        later.every(({ turn }) => turn === shown.turn) &&
        [shown, ...later].some((part) => idsIn(part).includes(approval.id));
      const byUser =
        replies.length > 0 && replies.every(({ provenance }) => provenance.trust_class === 'authenticated_user_input');
      if (!answersNotice || !byUser) continue;
      const by = `chat:${caller.user ?? caller.key_id}`;
      changed = (await this.#store.decideApproval(caller.tenant, approval.id, { status: 'approved', by })) || changed;
    }
    if (changed) this.refresh();
    return changed;
  }

  /** Releases the calls that were approved, and asks for the others that need it. `opened` must be committed. */
  async attach(rulings: readonly Ruling[], recordId: string): Promise<{ rulings: Ruling[]; opened: Approval[] }> {
    const { caller, policy } = this.#situation;
    const unused = [...(await this.#load())];
    const opened: Approval[] = [];
    const attached: Ruling[] = [];
    let open: Approval[] | undefined;
    for (const ruling of rulings) {
      const hash = payloadHash(this.#store, caller.tenant, ruling.call);
      const grant = unused.findIndex(
        ({ status, payload }) =>
          status === 'approved' && payload && payloadHash(this.#store, caller.tenant, payload.call) === hash,
      );
      if (grant >= 0 && ruling.decision.kind !== 'deny') {
        attached.push({ ...ruling, release: ruling.call, approval: unused.splice(grant, 1)[0] });
        continue;
      }
      if (ruling.decision.kind !== 'confirm') {
        attached.push(ruling);
        continue;
      }
      open ??= await this.#store.openApprovals(
        caller.tenant,
        caller.key_id,
        this.#conversation,
        policy.approvals.max_pending,
      );
      const asks = ({ status, payload_hash }: Approval) => status === 'pending' && payload_hash === hash;
      const earlier = unused.find(asks) ?? open.find((other) => asks(other) && this.#isSurelyOurs(other));
      // One approval releases one call, so a twin in the same answer needs its own.
      const repeated = attached.some(({ approval }) => approval?.id === earlier?.id) ? undefined : earlier;
      const pending = open.filter(({ user }) => user === caller.user).length + opened.length;
      if (!repeated && pending >= policy.approvals.max_pending) {
        attached.push(
          denied(ruling, { code: 'TOO_MANY_APPROVALS', message: 'Too many calls already wait for approval.' }),
        );
        continue;
      }
      const approval = repeated ?? this.#request(ruling, hash, recordId);
      if (!repeated) opened.push(approval);
      attached.push({ ...ruling, approval });
    }
    return { rulings: attached, opened };
  }

  /** The rulings as reviewers have left them by now. */
  update(rulings: readonly Ruling[]): Promise<Ruling[]> {
    const updated = async (ruling: Ruling): Promise<Ruling> => {
      if (!ruling.approval) return ruling;
      const approval = await this.#store.approval(ruling.approval.tenant, ruling.approval.id);
      const approved = approval?.status === 'approved' ? approval.payload?.call : undefined;
      return { ...ruling, approval, release: approved ? { ...approved, id: ruling.call.id } : null };
    };
    return Promise.all(rulings.map(updated));
  }

  /** Two strangers can send the same chat on one key, and must not be given the same approval. */
  #isSurelyOurs(approval: Approval): boolean {
    const { user, conversation_id } = this.#situation.caller;
    const held = this.#history.slice(0, approval.history.length);
    const known =
      user !== null || conversation_id !== null || held.some(({ call }) => (call?.id.length ?? 0) >= MIN_RANDOM_ID);
    return known && this.#isOurs(approval);
  }

  #request(ruling: Ruling, payload_hash: string, record_id: string): Approval {
    const { caller, policy } = this.#situation;
    const now = Date.now();
    return {
      id: `apr_${randomBytes(12).toString('hex')}`,
      tenant: caller.tenant,
      application: caller.application,
      key_id: caller.key_id,
      user: caller.user,
      conversation: this.#conversation,
      history: { length: this.#history.length, hash: this.#hashOf(this.#history.length) },
      tool: ruling.call.tool,
      payload_hash,
      decision: ruling.decision,
      bundle: caller.bundle,
      record_id,
      created_at: new Date(now).toISOString(),
      expires_at: new Date(now + policy.approvals.expires * 1000).toISOString(),
      status: 'pending',
      payload: heldPayload(ruling, this.#situation),
    };
  }
}
