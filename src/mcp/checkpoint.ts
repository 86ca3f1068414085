// Where one client's traffic meets the gate. Nothing is decided here.
import { setImmediate } from 'node:timers/promises';
import type { Policy } from '../authorize/policy/types.ts';
import { profileTool } from '../authorize/profiles/profile.ts';
import { isConsequential } from '../authorize/profiles/types.ts';
import { type ContextItem, isFlagged } from '../conversation/items.ts';
import type { Part, ToolCall, ToolDefinition } from '../conversation/types.ts';
import { SluisError } from '../errors.ts';
import { payloadHash } from '../gate/approvals.ts';
import { unavailable } from '../gate/recorder.ts';
import type { Settlement, Turn } from '../gate/turn.ts';
import type { Admitted } from '../gateway/admission.ts';
import { extend } from '../text/extend.ts';
import { matchesAny } from '../text/pattern.ts';
import { applyEdits, type Origin, partsOf } from './content.ts';
import type { Context } from './context/context.ts';
import type { McpProxy } from './types.ts';

/** The proxy never learns which model is at work. */
const MODEL = 'mcp';

export type Proposal = {
  readonly call: ToolCall;
  readonly tools: readonly ToolDefinition[];
  /** The key's, with what annotations add to it. */
  readonly policy: Policy;
  readonly waitMs: number;
  readonly signal: AbortSignal;
  /** For a further round: the id of the call that went out. */
  readonly continues?: string;
};

const callPart = (call: ToolCall): Part => ({ role: 'assistant', kind: 'call', text: call.raw, turn: 0, call });

export const isMalicious = ({ scan }: ContextItem): boolean =>
  scan?.status === 'scanned' && scan.scan_result === 'malicious';

export class Checkpoint {
  readonly #proxy: McpProxy;
  readonly #context: Context;
  #recording: Promise<void> | undefined;

  constructor(proxy: McpProxy, context: Context) {
    this.#proxy = proxy;
    this.#context = context;
  }

  get enforces(): boolean {
    return this.#proxy.gate.mode === 'enforce';
  }

  /** The decision is committed when this resolves. */
  async authorize(admitted: Admitted, proposal: Proposal): Promise<Settlement> {
    const { call, tools, policy, continues } = proposal;
    const context = this.#context;
    const key = payloadHash(this.#proxy.store, admitted.caller.tenant, call);
    const held = continues === undefined ? context.held.get(key) : undefined;
    const definition = tools.find(({ name }) => name === call.tool) ?? { name: call.tool };
    const recalled = isConsequential(profileTool(definition, policy.tools).impact) ? context.recall(call) : [];
    // An approval holds only for a history that extends the one which the reviewer saw.
    const seen = held ? [...new Set([...held.parts, ...context.parts])] : context.parts;
    const parts = [...seen, ...recalled].filter((part) => part.kind !== 'call' || part.call?.id !== continues);
    const opening = extend(admitted, { policy });
    if (continues !== undefined) return (await this.#open(opening, parts, tools)).settleRound(call);

    // It counts from now on, so that calls in parallel cannot each stay under a limit.
    const counted = policy.limits.some((limit) => matchesAny(limit.tools, call.tool));
    const part = callPart(call);
    let released: ToolCall | null | undefined;
    context.addCall(part, counted);
    try {
      const turn = await this.#open(opening, parts, tools, held?.approvalId);
      const settlement = await this.#settle(turn, proposal, held?.approvalId, (approvalId) =>
        context.held.set(key, approvalId === held?.approvalId ? held : { approvalId, parts }),
      );
      const [ruling] = settlement.rulings;
      if (ruling?.approval?.status !== 'pending') context.held.delete(key);
      released = ruling?.release;
      if (released && released !== call) context.addCall(callPart(released), counted);
      return settlement;
    } finally {
      if (released !== call) context.dropCall(part);
    }
  }

  async #settle(
    turn: Turn,
    { call, waitMs, signal }: Proposal,
    approvalId: string | undefined,
    hold: (approvalId: string) => void,
  ): Promise<Settlement> {
    const { tenant } = turn.situation.caller;
    const approval = approvalId ? await this.#proxy.store.approval(tenant, approvalId).catch(unavailable) : undefined;
    const decided = approval?.status === 'approved' || approval?.status === 'rejected';
    const resumed = decided ? await turn.resume() : undefined;
    const onHeld = ({ id }: { id: string }) => hold(id);
    return resumed ?? turn.settle({ calls: [call] }, { maxWaitMs: waitMs, signal, onHeld });
  }

  /**
   * Labels, scans and wraps what a server sent, and adds it to the context. It throws if the client must not have it.
   * A `quiet` message gets a record of its own only if it is flagged; the next decision lists it in any case.
   */
  async takeIn(admitted: Admitted, message: object, origin: Origin, quiet = false): Promise<readonly ContextItem[]> {
    const parts = partsOf(message, origin);
    if (parts.length === 0) return [];
    const turn = await this.#open(admitted, parts, []);
    const { items, policy } = turn.situation;
    const uncut = items.some((item) => isMalicious(item) && !item.part.path);
    if (uncut && this.enforces && policy.scanner.on_malicious === 'cut') {
      const error = new SluisError(
        'REQUEST_REFUSED',
        'The scanner flagged content that cannot be cut, so all is withheld.',
      );
      await turn.fail(error);
      throw error;
    }
    const record = () => turn.settle({ calls: [], spend: { provider: origin.server } });
    if (items.some(isFlagged)) await record();
    else if (!quiet) this.#recordSoon(record);
    await this.#context.add(parts, items);
    applyEdits(message, turn.edits.texts);
    return items;
  }

  /** Resolves when all that was taken in has its record. */
  async recorded(): Promise<void> {
    await this.#recording;
  }

  /** The client need not wait for the record of a clean result: the next decision lists it too, before it releases. */
  #recordSoon(record: () => Promise<unknown>): void {
    const earlier = this.#recording;
    this.#recording = setImmediate()
      .then(record)
      .catch(this.#proxy.onError)
      .then(() => earlier);
  }

  async scanDefinition(admitted: Admitted, tool: ToolDefinition): Promise<ContextItem | undefined> {
    return (await this.#open({ ...admitted, policy: withoutRefusal(admitted.policy) }, [], [tool])).situation.items[0];
  }

  /** Records a message that the protocol's rules stop before there is a call to judge. */
  async refuse(admitted: Admitted, code: string, provider?: string): Promise<void> {
    await (await this.#open(admitted, [], [])).fail({ code, status: 403 }, [], { provider });
  }

  #open(admitted: Admitted, parts: Part[], tools: readonly ToolDefinition[], approvalId?: string): Promise<Turn> {
    const { caller, policy, restrictions } = admitted;
    return this.#proxy.gate.open({
      conversation: { model: MODEL, parts, tools },
      // No reply in a chat passes through here, so a notice must not ask for one.
      caller: caller.chat_approval ? { ...caller, chat_approval: false } : caller,
      policy,
      restrictions,
      route: 'mcp',
      approvalIds: approvalId ? [approvalId] : [],
    });
  }
}

const forScanning = new WeakMap<Policy, Policy>();

/** A finding holds one tool, and must not refuse the whole list. */
function withoutRefusal(policy: Policy): Policy {
  const scanning = forScanning.get(policy) ?? { ...policy, scanner: { ...policy.scanner, on_malicious: 'keep' } };
  forScanning.set(policy, scanning);
  return scanning;
}
