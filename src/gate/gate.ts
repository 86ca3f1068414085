// The one gate. Every door opens a turn here, and has it settle what the model proposes.
import type { DecisionRecord } from '../audit/types.ts';
import { situate } from '../authorize/judge.ts';
import type { Policy } from '../authorize/policy/types.ts';
import { type ContextItem, isFlagged, isUntrusted } from '../conversation/items.ts';
import type { Caller, Conversation, Layer, Span } from '../conversation/types.ts';
import { isolate } from '../isolate/isolate.ts';
import { createScanner } from '../scan/scanner.ts';
import type { Scanner } from '../scan/types.ts';
import { OTHERS_FIRST } from '../text/cohort.ts';
import { matchesAny } from '../text/pattern.ts';
import { Approvals } from './approvals.ts';
import { Contents, type Pinned } from './contents.ts';
import { ContextReader } from './context.ts';
import { Lineage } from './lineage.ts';
import { quarantinedIn } from './memory-writes.ts';
import { Recorder, unavailable } from './recorder.ts';
import { refusalOf } from './refusals.ts';
import type { Approval, GateStore } from './store.ts';
import { followStored } from './stored-context.ts';
import { type RequestEdits, Turn } from './turn.ts';

export type Mode = DecisionRecord['mode'];

export type GateOptions = {
  readonly store: GateStore;
  /** In place of the built-in scanner and the policy's tiers. */
  readonly scanner?: Scanner;
  readonly mode?: Mode;
  readonly without?: readonly Layer[];
  /** Where a person can review an approval. */
  readonly reviewUrl?: (id: string) => string;
  /** Called after each commit, with the approvals that it opened. */
  readonly onRecord?: (record: DecisionRecord, opened: readonly Approval[]) => void;
};

/** What an incident or a rollout stage takes away, whatever the policy says. */
export type Restrictions = {
  /** Name patterns. Their calls are denied. */
  readonly disabled_tools?: readonly string[];
  /** Only reads and answers pass. */
  readonly read_only?: boolean;
  /** What was written to memory under these bundles is cut out before a model reads it. */
  readonly quarantined_bundles?: readonly string[];
  /** Tools that write to memory, beside those whose profile says so. */
  readonly memory_tools?: readonly string[];
};

export type Admission = {
  readonly conversation: Conversation;
  readonly caller: Caller;
  readonly policy: Policy;
  /** The door or protocol, for the record. */
  readonly route: string;
  /** Ids that the request carries beside those in its history. */
  readonly approvalIds?: readonly string[];
  readonly restrictions?: Restrictions;
  /** For this request's records, beside the gate's own. */
  readonly onRecord?: GateOptions['onRecord'];
};

const NO_EDITS: RequestEdits = { texts: [], removedTools: [] };
const NO_SPANS: readonly Span[] = [];

export class Gate {
  readonly mode: Mode;
  readonly #options: GateOptions;
  readonly #without: ReadonlySet<Layer>;
  readonly #contents: Contents;
  readonly #lineage: Lineage;
  readonly #scanners = new WeakMap<Policy, Scanner>();

  constructor(options: GateOptions) {
    this.mode = options.mode ?? 'enforce';
    this.#options = options;
    this.#without = new Set(options.without);
    this.#contents = new Contents(options.store.keyring);
    this.#lineage = new Lineage(options.store.keyring);
  }

  /** Runs the request side. A request that must not go on is recorded, and then thrown as an error. */
  async open(admission: Admission): Promise<Turn> {
    const { store, reviewUrl } = this.#options;
    const { conversation, caller, policy, route, restrictions = {} } = admission;
    const { model, tools, passages } = conversation;
    const { mode } = this;
    const reader = new ContextReader({
      store,
      contents: this.#contents,
      scanner: this.scannerFor(policy),
      policy,
      caller,
    });

    const followed = conversation.parts.some(({ kind }) => kind === 'stored')
      ? await followStored(store, caller, conversation.parts).catch(unavailable)
      : undefined;
    const parts = followed?.parts ?? conversation.parts;
    const definitions = this.#contents.ofTools(caller.tenant, tools);
    const first = tools.length > 0 ? reader.toolsItem(tools, definitions) : undefined;
    await OTHERS_FIRST;
    const { items, refusal: mislabelled } = await reader.read({ parts, passages }, first).catch(unavailable);
    const situation = situate({ policy, caller, model, items, tools, without: this.#without, now: Date.now() });
    const refusal = mislabelled ? { error: mislabelled } : await refusalOf(situation);

    const id = this.#conversationId(caller, items);
    const pinned = { tools: definitions, prompt: this.#prompt(caller, items) };
    const onRecord: GateOptions['onRecord'] = (record, opened) => {
      admission.onRecord?.(record, opened);
      this.#options.onRecord?.(record, opened);
    };
    const turn = new Turn({
      store,
      mode,
      reader,
      situation,
      restrictions,
      reviewUrl,
      refusal: refusal?.error,
      asked: followed?.asked ?? parts,
      approvals: new Approvals(store, situation, id, parts, admission.approvalIds ?? []),
      recorder: new Recorder({ store, lineage: this.#lineage, route, mode, conversation: id, pinned, onRecord }),
      edits: mode === 'report' ? NO_EDITS : await this.#edits(admission, parts, items, followed?.repairs),
    });
    if (refusal && mode === 'enforce') {
      await turn.fail(refusal.error, refusal.rulings);
      throw refusal.error;
    }
    return turn;
  }

  scannerFor(policy: Policy): Scanner | undefined {
    if (this.#without.has('scanner')) return undefined;
    const scanner =
      this.#options.scanner ?? this.#scanners.get(policy) ?? createScanner({ tiers: policy.scanner.tiers });
    this.#scanners.set(policy, scanner);
    return scanner;
  }

  /** The developer's own text. */
  #prompt({ tenant }: Caller, items: readonly ContextItem[]): Pinned {
    const own = items.filter(({ provenance }) => provenance.source_type === 'system_message');
    const [only] = own;
    if (only && own.length === 1) return { hash: only.provenance.content_hash, memo: only.memo, text: only.text };
    const text = own.map((item) => item.text).join('\n');
    const { hash, memo } = this.#contents.of(tenant, text, false);
    return { hash, memo, text };
  }

  /** Without a header, a conversation is known by who opened it and with which words. */
  #conversationId({ tenant, key_id, user, conversation_id }: Caller, items: readonly ContextItem[]): string {
    const opening = items.find(({ provenance }) => provenance.source_type === 'user_message')?.provenance.content_hash;
    return this.#options.store.keyring.hash(tenant, JSON.stringify([key_id, user, conversation_id ?? [opening]]));
  }

  async #edits(
    { caller, policy, conversation, restrictions }: Admission,
    parts: Conversation['parts'],
    items: readonly ContextItem[],
    repairs: RequestEdits['repairs'],
  ): Promise<RequestEdits> {
    const bundles = restrictions?.quarantined_bundles;
    const quarantined = bundles?.length
      ? await quarantinedIn(this.#options.store, caller.tenant, items, bundles).catch(unavailable)
      : undefined;
    const cutsOf = (item: ContextItem): readonly Span[] => {
      const { scan } = item;
      const cut =
        policy.scanner.on_malicious === 'cut' && scan?.status === 'scanned' && scan.scan_result === 'malicious';
      const written = quarantined?.get(item) ?? NO_SPANS;
      return cut && isUntrusted(item) ? [...written, ...scan.evidence] : written;
    };
    const permitted = caller.tools;
    const { texts, leadingUserText } = isolate(parts, items, { wrap: !this.#without.has('isolation'), cutsOf });
    return {
      texts,
      leadingUserText,
      repairs,
      removedTools: permitted
        ? conversation.tools.map(({ name }) => name).filter((name) => !matchesAny(permitted, name))
        : [],
      model: policy.scanner.safer_model && items.some(isFlagged) ? policy.scanner.safer_model : undefined,
    };
  }
}
