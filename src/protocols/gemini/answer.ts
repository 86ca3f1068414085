import type { Conversation } from '../../conversation/types.ts';
import type { JsonDocument, JsonEdit } from '../../text/json.ts';
import type { Fields } from '../shared/fields.ts';
import { cutShort, Relay, Unstreamed } from '../shared/relay.ts';
import type { AnswerCodec, Composed, Outlet, Proposal, Release, Turn } from '../types.ts';
import { type Chunk, GeminiRound } from './round.ts';
import { composed, setParts, textPart } from './write.ts';

export class GeminiAnswer extends Unstreamed implements AnswerCodec {
  readonly #relay: Relay;
  readonly #conversation: Conversation;
  #round: GeminiRound;
  #body: Chunk | undefined;
  /** By candidate, the parts of earlier upstream answers that the client gets. */
  readonly #earlier = new Map<number, Fields[]>();

  constructor(outlet: Outlet, conversation: Conversation) {
    super();
    this.#relay = new Relay(outlet);
    this.#conversation = conversation;
    this.#round = new GeminiRound(this.#relay);
  }

  read(data: string): void {
    this.#body = this.#round.read(data);
    this.#body?.fields.unambiguous();
  }

  end(): Proposal {
    return this.#round.propose(this.#conversation, false);
  }

  release(release: Release) {
    if (!this.#body) throw cutShort();
    const { fields, slices } = this.#body;
    const { withheld, notices } = this.#round.settle(release);
    this.#relay.addUsage(fields, 'usageMetadata');
    if (release.data !== undefined) fields.set('sluis', release.data);
    this.#relay.outlet.send(() => {
      for (const slice of slices) {
        const earlier = this.#earlier.get(slice.index) ?? [];
        const notice = notices.get(slice.index);
        if (earlier.length === 0 && !notice && withheld.size === 0) continue;
        const parts = [...earlier, ...slice.parts].filter((part) => !withheld.has(part)).map((part) => part.json());
        setParts(slice.fields, notice ? [...parts, textPart(notice)] : parts);
      }
      return fields.json();
    });
    return {};
  }

  retry(sent: JsonDocument, results: readonly string[]): JsonEdit[] {
    for (const [index, parts] of this.#round.parts) {
      const shown = parts.filter((part) => !this.#round.held.has(part));
      this.#earlier.set(index, [...(this.#earlier.get(index) ?? []), ...shown]);
    }
    const edits = this.#round.retry(sent, results);
    this.#round = new GeminiRound(this.#relay);
    this.#body = undefined;
    return edits;
  }

  compose(turn: Turn): Composed {
    this.#relay.outlet.send(composed(turn, this.#conversation.model));
    return { ids: [] };
  }
}
