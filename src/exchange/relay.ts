// One client answer, from as many upstream answers as it takes.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Part, Usage } from '../conversation/types.ts';
import { asSluisError, SluisError } from '../errors.ts';
import type { Spend } from '../gate/recorder.ts';
import type { Checked } from '../gate/rule.ts';
import type { Failure, Settlement, Turn } from '../gate/turn.ts';
import type { AnswerCodec, Proposal, WireRequest } from '../protocols/types.ts';
import { OTHERS_FIRST } from '../text/cohort.ts';
import { parseJson } from '../text/json.ts';
import { eventReader } from './events.ts';
import type { HttpRequest, UpstreamResponse } from './http.ts';
import { CheckedOutlet } from './outlet.ts';
import { ask, discard, invalidAnswer, type Reached, readAnswer, succeeded } from './upstream.ts';

const KEEP_ALIVE_MS = 10_000;
const CHARACTERS_PER_TOKEN = 4;

export const CLIENT_LEFT: Failure = { code: 'CLIENT_LEFT', status: 500 };

export type Price = (provider: string, model: string, usage: Usage) => number | undefined;

export type RelayOptions = {
  readonly turn: Turn;
  readonly wire: WireRequest;
  /** When, in milliseconds since the epoch, a hold for approval has to end. */
  readonly holdUntil: number;
  readonly signal?: AbortSignal;
  readonly price?: Price;
  onError?(error: SluisError): void;
};

/** One upstream answer that has been read to its end. */
type Round = { readonly proposal: Proposal; readonly text: string; readonly settling: Promise<Settlement> };

export const dataOf = ({ withheld, recordId }: Settlement) =>
  withheld.length > 0 ? { record_id: recordId, withheld } : undefined;

export const withheldError = (settlement: Settlement) =>
  new SluisError('CALL_WITHHELD', settlement.notice, { details: dataOf(settlement) });

function answerParts(text: string, hosted: readonly Part[], { rulings, notice }: Settlement): Part[] {
  const turn = 0;
  const said = [text, notice]
    .filter(Boolean)
    .map((each): Part => ({ role: 'assistant', kind: 'text', text: each, turn }));
  const calls = rulings.flatMap(({ release: call }): Part[] =>
    call ? [{ role: 'assistant', kind: 'call', text: call.raw, turn, call }] : [],
  );
  return [...hosted, ...said, ...calls];
}

export class AnswerRelay {
  protected readonly options: RelayOptions;
  protected readonly outlet: CheckedOutlet;
  protected readonly codec: AnswerCodec;
  /** Bytes have gone to the client, so an error can no longer change the status. */
  #started = false;
  /** What the provider will bill if the answer is cut off now. */
  #unrecorded: Reached<HttpRequest> | undefined;

  constructor(options: RelayOptions) {
    this.options = options;
    this.outlet = new CheckedOutlet(() => options.turn.guard(options.wire.jsonAnswer));
    this.codec = options.wire.answer(this.outlet);
  }

  /** An answer for which no model is asked. */
  async compose(settlement: Settlement, sent: () => Buffer): Promise<string | Uint8Array> {
    const { wire, turn } = this.options;
    const call = settlement.rulings[0]?.release ?? undefined;
    if (!call && !wire.takesText) throw withheldError(settlement);
    const text = call && wire.jsonAnswer ? '' : settlement.notice;
    const request = wire.stored ? parseJson(sent(), { what: 'The request' }) : undefined;
    const { ids, items, repair } = this.codec.compose({ text, call, data: dataOf(settlement), sent: request });
    this.outlet.endText();
    if (wire.stored) await turn.remember({ ids, parts: [...(items?.values() ?? [])].flat(), items, repair });
    return this.outlet.take();
  }

  /** The answer to a request that is not streamed. */
  async whole(first: Reached<HttpRequest>): Promise<string | Uint8Array> {
    const { signal } = this.options;
    this.#unrecorded = first;
    try {
      return await this.wholeRounds(first);
    } catch (cause) {
      const error = signal?.aborted ? undefined : asSluisError(cause);
      await this.#recordLate(error ?? CLIENT_LEFT);
      if (error) throw error;
      return '';
    }
  }

  /** Throws until it has yielded; after that an error ends the stream in the protocol's own way. */
  async *stream(first: Reached<HttpRequest>): AsyncGenerator<string | Uint8Array> {
    const { wire, signal, onError } = this.options;
    this.#unrecorded = first;
    // A client that cannot take a notice needs a status, so nothing goes out while only calls have come.
    this.#started = wire.takesText;
    let failure = CLIENT_LEFT;
    let said: Checked | undefined;
    try {
      if (this.#started) yield '';
      yield* this.streamedRounds(first);
    } catch (cause) {
      if (signal?.aborted) return;
      const error = asSluisError(cause);
      failure = error;
      if (!this.#started) throw error;
      onError?.(error);
      said = this.outlet.endText();
      this.codec.fail(error);
      yield this.outlet.take();
    } finally {
      await this.#recordLate(failure, said);
    }
  }

  protected async wholeRounds(first: Reached<HttpRequest>): Promise<string | Uint8Array> {
    for (let reached: Reached<HttpRequest> | undefined = first; reached; ) {
      this.codec.read((await readAnswer(reached.response)).toString());
      await OTHERS_FIRST;
      reached = await this.#conclude(reached, this.#endRound(reached));
    }
    return this.outlet.take();
  }

  protected async *streamedRounds(first: Reached<HttpRequest>): AsyncGenerator<string | Uint8Array> {
    for (let reached: Reached<HttpRequest> | undefined = first; reached; ) {
      yield* this.#relayEvents(reached.response);
      const round = this.#endRound(reached);
      if (this.options.turn.situation.policy.approvals.wait > 0) yield* this.#keepAliveUntil(round.settling);
      reached = await this.#conclude(reached, round);
    }
    yield this.outlet.take();
  }

  #endRound(reached: Reached<HttpRequest>): Round {
    const proposal = this.codec.end();
    const checked = this.outlet.endText();
    return { proposal, text: checked.text, settling: this.settle(reached, proposal, checked) };
  }

  /** Releases what was decided, or resolves to the model's next answer. */
  async #conclude(
    reached: Reached<HttpRequest>,
    { proposal, text, settling }: Round,
  ): Promise<Reached<HttpRequest> | undefined> {
    const { wire, turn, onError } = this.options;
    const settlement = await settling;
    for (const { failure } of settlement.rulings) if (failure) onError?.(asSluisError(failure));
    if (settlement.retry) return this.#askAgain(reached, settlement.retry);
    const repair = this.#release(settlement);
    if (!wire.stored) return undefined;
    const parts = answerParts(text, proposal.hosted, settlement);
    // The calls are committed and already written. Without this note the next request is merely untrusted.
    await turn
      .remember({ ids: proposal.ids, parts, items: proposal.items, repair })
      .catch((error) => onError?.(asSluisError(error)));
    return undefined;
  }

  protected settle(
    reached: Reached<HttpRequest>,
    proposal: Proposal,
    checked: ReturnType<CheckedOutlet['endText']>,
  ): Promise<Settlement> {
    const { turn, holdUntil, signal } = this.options;
    const { calls, hosted, together } = proposal;
    const written = calls.reduce((sum, { raw }) => sum + raw.length, checked.text.length);
    this.#unrecorded = undefined;
    const answer = {
      calls,
      hosted,
      together,
      text: checked.text,
      findings: checked.findings,
      spend: this.#spend(reached, written, proposal),
    };
    return turn.settle(answer, { canRetry: true, maxWaitMs: holdUntil - Date.now(), signal });
  }

  async *#relayEvents({ body }: UpstreamResponse): AsyncGenerator<string | Uint8Array> {
    const feed = eventReader((data, event) => this.codec.read(data, event));
    let sentAt = Date.now();
    for await (const chunk of body) {
      feed(chunk);
      // A long call arrives in silence, which a client could take for a dead connection.
      const overdue = Date.now() - sentAt >= KEEP_ALIVE_MS;
      if (overdue) this.codec.keepAlive();
      this.#started ||= overdue || this.outlet.hasText;
      const ready = this.#started ? this.outlet.take() : '';
      if (ready === '') continue;
      sentAt = Date.now();
      yield ready;
    }
  }

  async *#keepAliveUntil(work: Promise<unknown>): AsyncGenerator<string | Uint8Array> {
    const done = work.then(
      () => true,
      () => true,
    );
    if (this.#started) yield this.outlet.take();
    while (!(await Promise.race([done, sleep(KEEP_ALIVE_MS, false, { ref: false })]))) {
      this.codec.keepAlive();
      this.#started = true;
      yield this.outlet.take();
    }
  }

  async #askAgain(
    { destination, sent: earlier }: Reached<HttpRequest>,
    results: readonly string[],
  ): Promise<Reached<HttpRequest>> {
    const document = parseJson(earlier.body, { what: 'The request' });
    const sent = { ...earlier, body: document.edit(this.codec.retry(document, results)) };
    const response = await ask(destination, sent);
    this.#unrecorded = { destination, sent, response };
    if (!succeeded(response))
      throw invalidAnswer(`has status ${response.status} after the model was told of a refused call`);
    return this.#unrecorded;
  }

  /** Returns the codec's repair, if the provider's copy of the answer needs one. */
  #release(settlement: Settlement): string | undefined {
    const { wire } = this.options;
    const calls = settlement.rulings.map(({ release }) => release);
    const anyReleased = calls.some(Boolean);
    if (!wire.takesText && calls.length > 0 && !anyReleased) throw withheldError(settlement);
    // Text after a JSON answer would break the client's parser; the facts still come as data.
    const notice = wire.jsonAnswer && (anyReleased || calls.length === 0) ? '' : settlement.notice;
    return this.codec.release({ calls, notice, data: dataOf(settlement) }).repair;
  }

  /** Without an estimate, a client could dodge its budget by not asking for usage, or by leaving early. */
  #spend({ destination, sent }: Reached<HttpRequest>, written: number, proposal?: Proposal): Spend {
    const { turn, price } = this.options;
    const tokens = (characters: number) => Math.ceil(characters / CHARACTERS_PER_TOKEN);
    const usage = proposal?.usage ?? {
      input_tokens: tokens(sent.body.length),
      output_tokens: tokens(written),
      estimated: true,
    };
    const model = proposal?.model ?? destination.model ?? turn.edits.model ?? turn.situation.model;
    return { provider: destination.provider, model, usage, cost_usd: price?.(destination.provider, model, usage) };
  }

  #recordLate(failure: Failure, ended?: Checked): Promise<void> {
    return this.recordCutOff(failure, ended).catch((error) => this.options.onError?.(asSluisError(error)));
  }

  protected async recordCutOff(failure: Failure, ended?: Checked): Promise<void> {
    const reached = this.#unrecorded;
    if (!reached) return;
    this.#unrecorded = undefined;
    discard(reached.response);
    const said = ended ?? this.outlet.endText();
    await this.options.turn.fail(failure, [], this.#spend(reached, said.text.length), said);
  }
}
