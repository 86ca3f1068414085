// The gate for programs that call it directly.
import { toolPolicy } from '../authorize/judge.ts';
import type { ArgumentOrigin } from '../authorize/origins/types.ts';
import { defaultPolicy, loadPolicy } from '../authorize/policy/load.ts';
import type { Policy } from '../authorize/policy/types.ts';
import type { Decision, ToolPolicy } from '../authorize/types.ts';
import type { ScanOutcome } from '../conversation/items.ts';
import { type CallInput, type Message, type ToolInput, toCall, toParts, toTool } from '../conversation/messages.ts';
import type {
  Caller,
  Conversation,
  Part,
  Passage,
  Provenance,
  TextEdit,
  ToolDefinition,
} from '../conversation/types.ts';
import { DEFAULT_CALLER } from '../conversation/types.ts';
import { SluisError } from '../errors.ts';
import { Gate, type GateOptions } from '../gate/gate.ts';
import { MemoryStore } from '../gate/memory-store.ts';
import type { WithheldCall } from '../gate/notice.ts';
import type { Checked } from '../gate/rule.ts';
import type { GateStore } from '../gate/store.ts';
import type { Turn } from '../gate/turn.ts';
import { readPassages } from '../provenance/source.ts';

export type FirewallOptions = Partial<GateOptions> & {
  /** A policy, a file or the name of a preset. */
  readonly policy?: Policy | string;
};

export type InspectInput = {
  readonly messages: readonly Message[];
  readonly tools?: readonly ToolInput[];
  /** Passages that stand in the messages. */
  readonly context?: readonly Passage[];
  readonly model?: string;
  readonly caller?: Partial<Caller>;
  /** Approvals that this request continues, beside those in its notices. */
  readonly approval_ids?: readonly string[];
};

export type PromptItem = Provenance & {
  readonly role: Part['role'];
  readonly content: string;
  readonly scan?: ScanOutcome;
};

export type Inspection = {
  readonly prompt_context: readonly PromptItem[];
  readonly tool_policy: ToolPolicy;
  readonly audit_policy: Policy['audit'] & { readonly policy_version: string };
  /** What the model may see: untrusted text wrapped, and passages out of the system text. */
  readonly prompt: {
    readonly model: string;
    readonly parts: readonly Part[];
    readonly tools: readonly ToolDefinition[];
  };
};

export type Authorization = Decision & {
  /** Present when the call may run, with the arguments to run it with. */
  readonly call?: { readonly id: string; readonly name: string; readonly arguments: Readonly<Record<string, unknown>> };
  readonly origins: readonly ArgumentOrigin[];
  /** When it may not: the text for the user, and the same facts as data. */
  readonly notice?: string;
  readonly withheld?: WithheldCall;
  readonly record_id: string;
};

export const editedText = (edit: TextEdit): string =>
  'text' in edit ? edit.text : edit.before + edit.part.text + edit.after;

function promptOf({ model, parts, tools }: Conversation, { edits }: Turn): Inspection['prompt'] {
  const texts = new Map(edits.texts.map((edit) => [edit.part, editedText(edit)]));
  const edited = parts.map((part) => ({ ...part, text: texts.get(part) ?? part.text }));
  if (edits.leadingUserText) {
    const first = edited.findIndex(({ role }) => role !== 'system');
    edited.splice(first < 0 ? edited.length : first, 0, {
      role: 'user',
      kind: 'text',
      text: edits.leadingUserText,
      turn: -1,
    });
  }
  return {
    model: edits.model ?? model,
    parts: edited,
    tools: tools.filter(({ name }) => !edits.removedTools.includes(name)),
  };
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
  async inspect({
    messages,
    tools = [],
    context = [],
    model = '',
    caller,
    approval_ids,
  }: InspectInput): Promise<Inspection> {
    const { policy } = this;
    const conversation = {
      model,
      parts: toParts(messages),
      tools: tools.map(toTool),
      passages: readPassages(context, 'context'),
    };
    const turn = await this.gate.open({
      conversation,
      policy,
      caller: { ...DEFAULT_CALLER, ...caller },
      route: 'library',
      approvalIds: approval_ids,
    });
    const { items } = turn.situation;
    const inspection = {
      prompt_context: items.map(({ provenance, part, text, scan }) => ({
        ...provenance,
        role: part.role,
        content: text,
        scan,
      })),
      tool_policy: toolPolicy(turn.situation),
      audit_policy: { ...policy.audit, policy_version: policy.version },
      prompt: promptOf(conversation, turn),
    };
    this.#turns.set(inspection, turn);
    return inspection;
  }

  /** Decides a proposed call, and records the decision before it resolves. */
  async authorize(inspection: Inspection, call: CallInput): Promise<Authorization> {
    const { rulings, withheld, notice, recordId } = await this.turnOf(inspection).settle({ calls: [toCall(call)] });
    const [ruling] = rulings;
    if (!ruling) throw new SluisError('INTERNAL', 'A call was left undecided.');
    const { release, decision, facts, approval } = ruling;
    const decided = { ...decision, origins: facts.origins, record_id: recordId };
    if (!release) return { ...decided, notice, withheld: withheld[0] };
    const kind = approval ? 'allow' : decision.kind;
    return { ...decided, kind, call: { id: release.id, name: release.tool, arguments: release.args } };
  }

  /** The model's text as it may be shown, recorded like any answer. */
  async checkAnswer(inspection: Inspection, text: string, { json = false } = {}): Promise<Checked> {
    const turn = this.turnOf(inspection);
    const checked = turn.checkText(text, json);
    await turn.settle({ calls: [], ...checked });
    return checked;
  }

  /** The gate's own view of an inspection, for doors that are built on this class. */
  turnOf(inspection: Inspection): Turn {
    const turn = this.#turns.get(inspection);
    if (!turn) throw new SluisError('USAGE', "Pass the object that this firewall's inspect() returned.");
    return turn;
  }
}

export const createFirewall = (options: FirewallOptions = {}): Firewall => new Firewall(options);
