import type { Conversation } from '../../conversation/types.ts';
import type { SluisError } from '../../errors.ts';
import type { JsonDocument, JsonEdit } from '../../text/json.ts';
import { type Fields, jsonList } from '../shared/fields.ts';
import { frame, Relay } from '../shared/relay.ts';
import type { AnswerCodec, Composed, Outlet, Proposal, Release, Turn } from '../types.ts';
import { errorBody, errorEvents } from './errors.ts';
import { type Chunk, GeminiRound, type Slice } from './round.ts';
import { composed, setParts, textPart } from './write.ts';

export class GeminiStream implements AnswerCodec {
  readonly #relay: Relay;
  readonly #conversation: Conversation;
  #round: GeminiRound;
  #kept: Chunk[] = [];

  constructor(outlet: Outlet, conversation: Conversation) {
    this.#relay = new Relay(outlet);
    this.#conversation = conversation;
    this.#round = new GeminiRound(this.#relay);
  }

  read(data: string): void {
    // Some gateways end every stream as Chat Completions does, which breaks Gemini's clients.
    const chunk = data === '' || data === '[DONE]' ? undefined : this.#round.read(data);
    if (chunk?.waits) {
      this.#relay.keep(data);
      this.#kept.push(chunk);
    } else if (chunk) {
      this.#relay.addUsage(chunk.fields, 'usageMetadata');
      this.#relay.sendEvent(chunk.fields);
    }
  }

  end(): Proposal {
    return this.#round.propose(this.#conversation, true);
  }

  release(release: Release) {
    const { withheld, notices } = this.#round.settle(release);
    // A candidate ends in its last slice with a finish reason, and that slice takes the notice.
    const endings = new Map<number, Slice>();
    for (const slice of this.#kept.flatMap(({ slices }) => slices)) {
      if (slice.fields.get('finishReason')) endings.set(slice.index, slice);
    }
    const ends = (slice: Slice) => endings.get(slice.index) === slice;
    const last = this.#kept.findLast(({ slices }) => slices.some(ends)) ?? this.#kept.at(-1);
    if (release.data !== undefined) last?.fields.set('sluis', release.data);
    if (last && withheld.size > 0 && !last.fields.has('usageMetadata') && this.#round.usage) {
      last.fields.setJson('usageMetadata', this.#round.usage.raw());
    }
    for (const chunk of this.#kept) {
      const keeps = (slice: Slice) => ends(slice) || !slice.parts.some((part) => withheld.has(part));
      this.#send(chunk, withheld, keeps, (slice) => (ends(slice) ? notices.get(slice.index) : undefined));
    }
    return {};
  }

  /**
   * SDKs drop a whole turn from their history for one chunk without parts. So a slice that has none left
   * goes out only if `keeps` says so, and a chunk only with a slice.
   */
  #send(
    { fields, slices }: Chunk,
    withheld: ReadonlySet<Fields>,
    keeps: (slice: Slice) => boolean,
    noticeFor: (slice: Slice) => string | undefined,
  ): void {
    const staying = slices.filter((slice) => keeps(slice) || slice.parts.some((part) => !withheld.has(part)));
    if (staying.length === 0 && slices.length > 0) return;
    this.#relay.addUsage(fields, 'usageMetadata');
    this.#relay.outlet.send(() => {
      for (const slice of staying) {
        const notice = noticeFor(slice);
        const shown = slice.parts.filter((part) => !withheld.has(part));
        if (!notice && shown.length === slice.parts.length) continue;
        setParts(slice.fields, [...shown.map((part) => part.json()), ...(notice ? [textPart(notice)] : [])]);
      }
      if (staying.length < slices.length)
        fields.setJson('candidates', jsonList(staying.map((slice) => slice.fields.json())));
      return frame(fields.json());
    });
  }

  retry(sent: JsonDocument, results: readonly string[]): JsonEdit[] {
    const withheld = new Set(this.#round.held.keys());
    for (const chunk of this.#kept.filter(({ slices }) => slices.length > 0)) {
      for (const { fields } of chunk.slices) fields.setJson('finishReason', null);
      this.#send(
        chunk,
        withheld,
        () => false,
        () => undefined,
      );
    }
    const edits = this.#round.retry(sent, results);
    this.#round = new GeminiRound(this.#relay);
    this.#kept = [];
    return edits;
  }

  compose(turn: Turn): Composed {
    this.#relay.outlet.send(frame(composed(turn, this.#conversation.model)));
    return { ids: [] };
  }

  /** A comment makes older SDKs lose the rest of the stream. */
  keepAlive(): void {
    this.#relay.outlet.send('\n');
  }

  fail(error: SluisError): void {
    this.#relay.fail(errorEvents(errorBody(error)));
  }
}
