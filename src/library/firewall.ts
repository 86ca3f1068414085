// The gate for programs that call it directly.
import { defaultPolicy, loadPolicy } from '../authorize/policy/load.ts';
import type { Policy } from '../authorize/policy/types.ts';
import { type CallInput, type Message, type ToolInput, toCall, toParts, toTool } from '../conversation/messages.ts';
import type { Caller, Conversation, Passage } from '../conversation/types.ts';
import { DEFAULT_CALLER } from '../conversation/types.ts';
import { SluisError } from '../errors.ts';
import { Gate, type GateOptions } from '../gate/gate.ts';
import { MemoryStore } from '../gate/memory-store.ts';
import type { WithheldCall } from '../gate/notice.ts';
import type { Checked } from '../gate/rule.ts';
import type { ApprovalChoice, GateStore } from '../gate/store.ts';
import type { Settlement, Turn } from '../gate/turn.ts';
import { readPassages } from '../provenance/source.ts';
import { type CallVerdict, findingsOf, type Inspection, promptOf, verdictOf } from './inspection.ts';

export type { Inspection, PromptItem } from './inspection.ts';

export type FirewallOptions = Partial<GateOptions> & {
  /** A policy, a file or the name of a preset. */
  readonly policy?: Policy | string;
};

/** What an application says of a request beside its messages and tools. */
export type RequestOptions = {
  /** Passages that stand in the messages. */
  readonly context?: readonly Passage[];
  readonly caller?: Partial<Caller>;
  /** Approvals that this request continues, beside those in its notices. */
  readonly approval_ids?: readonly string[];
};

export type InspectInput = RequestOptions & {
  readonly messages: readonly Message[];
  readonly tools?: readonly ToolInput[];
  readonly model?: string;
};

export type Authorization = CallVerdict & {
  /** Present when the call may run, with the arguments to run it with. */
  readonly call?: { readonly id: string; readonly name: string; readonly arguments: Readonly<Record<string, unknown>> };
  /** When it may not: the text for the user, and the same facts as data. */
  readonly notice?: string;
  readonly withheld?: WithheldCall;
  readonly record_id: string;
};

export type Review = Omit<ApprovalChoice, 'edit'> & { readonly tenant?: string };

/** Later ones win. A field that is undefined takes nothing away. */
export function callerOf(...given: readonly (Partial<Caller> | undefined)[]): Caller {
  const fields = given.flatMap((caller) => Object.entries(caller ?? {})).filter(([, value]) => value !== undefined);
  return { ...DEFAULT_CALLER, ...Object.fromEntries(fields) };
}

function authorizationOf({ rulings: [ruling], withheld, notice, recordId }: Settlement): Authorization {
  if (!ruling) throw new SluisError('INTERNAL', 'A call was left undecided.');
  const { release } = ruling;
  const decided = { ...verdictOf(ruling), record_id: recordId };
  if (!release) return { ...decided, notice, withheld: withheld[0] };
  return { ...decided, call: { id: release.id, name: release.tool, arguments: release.args } };
}

export class Firewall {
  readonly gate: Gate;
  readonly store: GateStore;
  readonly policy: Policy;
  readonly #turns = new WeakMap<Inspection, Turn>();

  constructor({ policy, store = new MemoryStore(), ...options }: FirewallOptions) {
    this.policy = typeof policy === 'string' ? loadPolicy(policy) : (policy ?? defaultPolicy());
    this.store = store;
    this.gate = new Gate({ ...options, store });
  }

  /** Runs provenance, scanning and isolation on a request. Throws when it must not reach a model. */
  async inspect({ messages, tools = [], model = '', ...options }: InspectInput): Promise<Inspection> {
    // Ignoring the gateway's spelling would leave the passages with their message's authority.
    if ('sluis' in options) throw new SluisError('USAGE', 'inspect() takes passages as "context", not as "sluis".');
    const conversation = { model, parts: toParts(messages), tools: tools.map(toTool) };
    const turn = await this.open(conversation, 'library', options);
    const inspection = { ...findingsOf(turn), prompt: promptOf(conversation, turn) };
    this.#turns.set(inspection, turn);
    return inspection;
  }

  /** Decides a proposed call, and records the decision before it resolves. */
  async authorize(inspection: Inspection, call: CallInput): Promise<Authorization> {
    return authorizationOf(await this.turnOf(inspection).settle({ calls: [toCall(call)] }));
  }

  /** The approved call that this request continues, once, or else a notice of where it stands. Undefined: ask the model. */
  async resume(inspection: Inspection): Promise<Partial<Authorization> | undefined> {
    const settlement = await this.turnOf(inspection).resume();
    if (!settlement) return undefined;
    const { rulings, notice, withheld, recordId } = settlement;
    return rulings.length > 0 ? authorizationOf(settlement) : { notice, withheld: withheld[0], record_id: recordId };
  }

  /** A person's answer to a held call, for an application with a review screen of its own. */
  async review(id: string, { status, by, comment, tenant = DEFAULT_CALLER.tenant }: Review): Promise<void> {
    if ((status !== 'approved' && status !== 'rejected') || !by) {
      throw new SluisError('USAGE', 'review() takes a status, "approved" or "rejected", and who decided, in "by".');
    }
    if (await this.store.decideApproval(tenant, id, { status, by, comment })) return;
    throw new SluisError('CONFLICT', 'This tenant has no pending call with this id.');
  }

  /** The model's text as it may be shown, recorded like any answer. */
  async checkAnswer(inspection: Inspection, text: string, { json = false } = {}): Promise<Checked> {
    const turn = this.turnOf(inspection);
    const checked = turn.checkText(text, json);
    await turn.settle({ calls: [], ...checked });
    return checked;
  }

  /** For doors that read a conversation themselves. `route` names the door in the record. */
  open(conversation: Conversation, route: string, { context, caller, approval_ids }: RequestOptions): Promise<Turn> {
    return this.gate.open({
      conversation: { ...conversation, passages: readPassages(context ?? [], 'context') },
      policy: this.policy,
      caller: callerOf(caller),
      route,
      approvalIds: approval_ids,
    });
  }

  /** The gate's own view of an inspection, for doors that are built on this class. */
  turnOf(inspection: Inspection): Turn {
    const turn = this.#turns.get(inspection);
    if (!turn) throw new SluisError('USAGE', "Pass the object that this firewall's inspect() returned.");
    return turn;
  }
}

export const createFirewall = (options: FirewallOptions = {}): Firewall => new Firewall(options);
