// One request on its way through the gate: decide, commit, and only then release.
import { setTimeout as sleep } from 'node:timers/promises';
import { newRecordId } from '../audit/action.ts';
import { createAnswerGuard } from '../authorize/answer/guard.ts';
import type { AnswerFinding, AnswerGuard } from '../authorize/answer/types.ts';
import { situate } from '../authorize/judge.ts';
import type { Situation } from '../authorize/origins/types.ts';
import { isUntrusted } from '../conversation/items.ts';
import type { Part, ToolCall } from '../conversation/types.ts';
import { SluisError } from '../errors.ts';
import type { Isolation } from '../isolate/isolate.ts';
import { OTHERS_FIRST } from '../text/cohort.ts';
import { stringsIn } from '../text/json.ts';
import type { Approvals } from './approvals.ts';
import type { ContextReader } from './context.ts';
import { echoNotes, valuesInAnswer } from './echoes.ts';
import type { Mode, Restrictions } from './gate.ts';
import { memoryNotes } from './memory-writes.ts';
import {
  describeApproval,
  describeWithheld,
  editedNotice,
  noticeOf,
  refusalFor,
  statusOf,
  type WithheldCall,
} from './notice.ts';
import { type Entry, type Recorder, type Spend, unavailable } from './recorder.ts';
import { type Checked, checkText, keepTogether, rule } from './rule.ts';
import { callsOf, isPending, outcomeOf, type Ruling } from './ruling.ts';
import type { Approval, GateStore, Note } from './store.ts';
import { type StoredAnswer, storedNotes } from './stored-context.ts';

const POLL_MS = 200;
/** In one answer. Each is judged against all before it. */
export const MAX_CALLS = 1000;

export type RequestEdits = Isolation & {
  readonly removedTools: readonly string[];
  /** A safer model than the one asked for. */
  readonly model?: string;
  readonly repairs?: ReadonlyMap<string, string>;
};

/** One whole answer of the model. */
export type Answer = {
  readonly spend?: Spend;
  readonly calls: readonly ToolCall[];
  /** As the client gets it. */
  readonly text?: string;
  readonly findings?: readonly AnswerFinding[];
  readonly hosted?: readonly Part[];
  readonly together?: readonly (readonly number[])[];
};

export type SettleOptions = {
  /** The door can ask the model again. */
  readonly canRetry?: boolean;
  /** The longest that the door can hold its client for `approvals.wait`. */
  readonly maxWaitMs?: number;
  readonly signal?: AbortSignal;
  /** Called before any wait, so that a door still knows the approval if its client leaves. */
  onHeld?(approval: Approval): void;
};

/** Committed: the door may now release what it says. */
export type Settlement = {
  readonly recordId: string;
  /** One for each proposed call. */
  readonly rulings: readonly Ruling[];
  readonly withheld: readonly WithheldCall[];
  readonly notice: string;
  /** In place of an answer to the client, the results to ask the model again with. */
  readonly retry?: readonly string[];
};

/** Why a request ended without an answer, with the HTTP status that says whose fault it was. */
export type Failure = { readonly code: string; readonly status: number };

type TurnParts = {
  readonly store: GateStore;
  readonly mode: Mode;
  readonly reader: ContextReader;
  readonly approvals: Approvals;
  readonly recorder: Recorder;
  readonly situation: Situation;
  readonly restrictions: Restrictions;
  readonly edits: RequestEdits;
  readonly asked: readonly Part[];
  /** In report mode, why the request would have been refused. */
  readonly refusal?: SluisError;
  readonly reviewUrl?: (id: string) => string;
};

export class Turn {
  situation: Situation;
  readonly edits: RequestEdits;
  readonly #parts: TurnParts;
  /** Calls that the model was told about, in the rounds before this one. */
  readonly #refused: Ruling[] = [];
  #rounds = 0;
  #refusal: SluisError | undefined;

  constructor(parts: TurnParts) {
    this.#parts = parts;
    this.situation = parts.situation;
    this.edits = parts.edits;
    this.#refusal = parts.refusal;
  }

  get enforces(): boolean {
    return this.#parts.mode === 'enforce';
  }

  /** For a cause that only the door knows. In report mode the request goes on, and its record names the cause. */
  refuse(error: SluisError): void {
    if (this.enforces) throw error;
    this.#refusal ??= error;
  }

  /** For one channel of streamed text. Absent when the layer is removed. */
  guard(json: boolean): AnswerGuard | undefined {
    return this.situation.without.has('answers') ? undefined : createAnswerGuard(this.situation, { json });
  }

  checkText(text: string, json = false): Checked {
    const checked = checkText(this.situation, text, json);
    return this.#parts.mode === 'report' ? { ...checked, text } : checked;
  }

  /** Answers a request that only asks to go on with a held call. Undefined means: ask the model. */
  async resume(): Promise<Settlement | undefined> {
    const { approvals, mode, restrictions, reviewUrl } = this.#parts;
    const next =
      mode === 'enforce' && approvals.mayCarry ? await approvals.continuation().catch(unavailable) : undefined;
    if (!next) return undefined;
    const { approval } = next;
    const id = newRecordId();
    if (next.kind === 'status') {
      await this.#commit({ id, outcome: approval.status === 'pending' ? 'escalated' : 'blocked' });
      const withheld = [describeApproval(approval, reviewUrl)];
      return { recordId: id, rulings: [], withheld, notice: statusOf(approval, reviewUrl?.(approval.id)) };
    }
    // The key, the tools or a rollback may have changed since it was approved.
    const { rulings: judged } = await rule(this.situation, [next.call], restrictions);
    const rulings = judged.map((ruling) =>
      ruling.decision.kind === 'deny' ? ruling : { ...ruling, release: next.call, approval },
    );
    if (await this.#commit({ id, rulings, outcome: outcomeOf(rulings, false) })) return this.#settlement(id, rulings);
    return this.resume();
  }

  async settle(answer: Answer, options: SettleOptions = {}): Promise<Settlement> {
    const { approvals, mode, restrictions } = this.#parts;
    if (answer.calls.length > MAX_CALLS) return this.#refuseFlood(answer);
    if (answer.hosted?.length) await this.#takeIn(answer.hosted);
    await OTHERS_FIRST;
    const judged = await rule(this.situation, answer.calls, restrictions);
    const findings = [...(answer.findings ?? []), ...judged.findings];
    const id = newRecordId();
    const { spend } = answer;
    if (mode === 'report') {
      const rulings = judged.rulings.map((ruling) => ({ ...ruling, release: ruling.call }));
      const error = this.#refusal?.code;
      const outcome = error ? 'blocked' : outcomeOf(rulings, findings.length > 0);
      await this.#commit({ id, spend, findings, rulings, outcome, error }, answer.text);
      return this.#settlement(id, rulings);
    }

    const needsPerson = approvals.mayCarry || judged.rulings.some(({ decision }) => decision.kind === 'confirm');
    const asked = needsPerson
      ? await approvals.attach(judged.rulings, id).catch(unavailable)
      : { rulings: judged.rulings, opened: [] };
    const rulings = keepTogether(asked.rulings, answer.together);
    const retry = options.canRetry === true && this.#tellsModel(rulings);
    const waitMs = retry ? 0 : Math.min(this.situation.policy.approvals.wait * 1000, options.maxWaitMs ?? 0);
    const waits = waitMs > 0 && rulings.some(isPending);
    const outcome = retry && !rulings.some(isPending) ? 'restricted' : outcomeOf(rulings, findings.length > 0);
    const recorded = waits ? rulings.map((ruling) => ({ ...ruling, release: null })) : rulings;
    if (!(await this.#commit({ id, spend, findings, rulings: recorded, opened: asked.opened, outcome }, answer.text))) {
      return this.settle({ ...answer, hosted: [] }, options);
    }
    for (const { approval } of rulings.filter(isPending)) if (approval) options.onHeld?.(approval);
    if (waits) return this.#await(asked.rulings, answer, Date.now() + waitMs, options.signal);
    if (!retry) return this.#settlement(id, rulings);
    this.#rounds++;
    this.#refused.push(...rulings);
    return { recordId: id, rulings, withheld: [], notice: '', retry: rulings.map(refusalFor) };
  }

  /** A further round of a call that already went out. Only a denial stops it, so one approval covers all rounds. */
  async settleRound(call: ToolCall): Promise<Settlement> {
    const { mode, restrictions } = this.#parts;
    const { rulings: judged } = await rule(this.situation, [call], restrictions);
    const denied = judged.some(({ decision }) => decision.kind === 'deny');
    const rulings = denied && mode === 'enforce' ? judged : judged.map((ruling) => ({ ...ruling, release: call }));
    const id = newRecordId();
    await this.#commit({ id, rulings, outcome: denied ? 'blocked' : 'allowed' });
    return this.#settlement(id, rulings);
  }

  /** Records a request that ended in an error, and released no call. `said` is the text that had gone out by then. */
  async fail(error: Failure, rulings?: readonly Ruling[], spend?: Spend, said?: Partial<Checked>): Promise<void> {
    const stopped = error.code === 'UPSTREAM_INVALID' || (error.status < 500 && !error.code.startsWith('UPSTREAM'));
    const outcome = stopped ? 'blocked' : 'allowed';
    await this.#commit(
      { spend, id: newRecordId(), rulings, findings: said?.findings, outcome, error: error.code },
      said?.text,
    );
  }

  /** Keeps an answer that the provider stores, so that a later request can be followed through its id. */
  remember(answer: StoredAnswer): Promise<void> {
    const { store, asked } = this.#parts;
    const { caller } = this.situation;
    return store.remember(caller.tenant, storedNotes(store, caller, asked, answer)).catch(unavailable);
  }

  /** In report mode all calls go out, under the ruling on the first. */
  async #refuseFlood({ calls, spend, text, findings }: Answer): Promise<Settlement> {
    const error = new SluisError('UPSTREAM_INVALID', `The provider's answer holds more than ${MAX_CALLS} calls.`);
    const id = newRecordId();
    await this.#commit({ id, spend, findings, outcome: 'blocked', error: error.code }, text);
    if (this.enforces) throw error;
    const { rulings } = await rule(this.situation, calls.slice(0, 1), {});
    return this.#settlement(
      id,
      rulings.flatMap((first) => calls.map((call) => ({ ...first, call, release: call }))),
    );
  }

  async #takeIn(hosted: readonly Part[]): Promise<void> {
    const { items } = await this.#parts.reader.read({ parts: hosted }).catch(unavailable);
    this.situation = situate({ ...this.situation, items: [...this.situation.items, ...items] });
  }

  /** While any call goes out, the agent's loop goes on by itself and the model reads the notice. */
  #tellsModel(rulings: readonly Ruling[]): boolean {
    const { on, max_rounds } = this.situation.policy.feedback;
    const tells = ({ release, call, decision: { kind, reasons } }: Ruling) =>
      !release &&
      !call.malformed &&
      kind !== 'allow' &&
      (on.includes(kind) || reasons.some(({ code }) => code === 'SCHEMA_VIOLATED'));
    return this.#rounds < max_rounds && rulings.length > 0 && rulings.every(tells);
  }

  async #await(held: readonly Ruling[], answer: Answer, deadline: number, signal?: AbortSignal): Promise<Settlement> {
    let current = held;
    do {
      await sleep(Math.max(0, Math.min(POLL_MS, deadline - Date.now())), undefined, { signal });
      current = await this.#parts.approvals.update(current).catch(unavailable);
    } while (current.some(isPending) && Date.now() < deadline);
    signal?.throwIfAborted();
    const id = newRecordId();
    const rulings = keepTogether(current, answer.together);
    if (await this.#commit({ id, rulings, outcome: outcomeOf(rulings, false) })) return this.#settlement(id, rulings);
    return this.#await(current, answer, deadline, signal);
  }

  /** What the model's text and the released calls must be known by, should they come back. */
  #notesOn(rulings: readonly Ruling[], text: string): Note[] {
    const { store, restrictions } = this.#parts;
    const { items, caller } = this.situation;
    const { tenant, bundle } = caller;
    const valuesIn = (some: readonly Ruling[]) => stringsIn(some.map(({ release }) => release?.args));
    const outputs = items.some(isUntrusted)
      ? [...valuesIn(rulings), ...valuesInAnswer(text)].filter((value) => value.includes(' ')).concat(text || [])
      : [];
    const notes = outputs.length > 0 ? echoNotes(store, caller, items, outputs) : [];
    if (bundle === undefined) return notes;
    const writesMemory = (ruling: Ruling) =>
      callsOf(ruling).some(({ tool, impact }) => impact === 'memory' || restrictions.memory_tools?.includes(tool));
    const saved = valuesIn(rulings.filter(writesMemory));
    return saved.length > 0 ? [...notes, ...memoryNotes(store, { tenant, bundle }, items, saved)] : notes;
  }

  async #commit(entry: Entry, text = ''): Promise<boolean> {
    const { recorder, approvals } = this.#parts;
    const stored = await recorder.commit(this.situation, entry, this.#notesOn(entry.rulings ?? [], text));
    if (!stored) approvals.refresh();
    return stored;
  }

  #settlement(recordId: string, rulings: readonly Ruling[]): Settlement {
    const { situation } = this;
    const describe = (ruling: Ruling) => describeWithheld(ruling, situation, this.#parts.reviewUrl);
    const stopped = rulings.filter(({ release }) => !release);
    // The model has dealt with what it was refused, but a person must still learn of an approval.
    const told = [...this.#refused.filter(isPending), ...stopped].map(describe);
    const edited = rulings.filter(({ release, approval }) => release && approval?.edited);
    const notices = [
      ...told.map((withheld) => noticeOf(withheld, situation.caller.chat_approval === true)),
      ...edited.map(({ call }) => editedNotice(call.tool)),
    ];
    const withheld = [...this.#refused.filter((ruling) => !isPending(ruling)).map(describe), ...told];
    return { recordId, rulings, withheld, notice: notices.join('\n\n') };
  }
}
