import type { Conversation } from '../../conversation/types.ts';
import type { JsonDocument, JsonEdit } from '../../text/json.ts';
import type { Fields } from '../shared/fields.ts';
import { Unstreamed } from '../shared/unstreamed.ts';
import type { AnswerCodec, Composed, Proposal, Release, Turn } from '../types.ts';
import { GeminiRound, type Slice } from './round.ts';
import { composed, setParts, textPart } from './write.ts';

export class GeminiAnswer extends Unstreamed<Conversation> implements AnswerCodec {
  #round = new GeminiRound(this.relay);
  #slices: readonly Slice[] = [];
  /** By candidate, the parts of earlier upstream answers that the client gets. */
  readonly #earlier = new Map<number, Fields[]>();

  read(data: string): void {
    const chunk = this.#round.read(data);
    this.body = chunk?.fields.unambiguous();
    this.#slices = chunk?.slices ?? [];
  }

  end(): Proposal {
    return this.#round.propose(this.asked, false);
  }

  release(release: Release) {
    const { withheld, notices } = this.#round.settle(release);
    this.send('usageMetadata', release.data, () => {
      for (const slice of this.#slices) {
        const earlier = this.#earlier.get(slice.index) ?? [];
        const notice = notices.get(slice.index);
        if (earlier.length === 0 && !notice && withheld.size === 0) continue;
        const parts = [...earlier, ...slice.parts].filter((part) => !withheld.has(part)).map((part) => part.json());
        setParts(slice.fields, notice ? [...parts, textPart(notice)] : parts);
      }
    });
    return {};
  }

  retry(sent: JsonDocument, results: readonly string[]): JsonEdit[] {
    for (const [index, parts] of this.#round.parts) {
      const shown = parts.filter((part) => !this.#round.held.has(part));
      this.#earlier.set(index, [...(this.#earlier.get(index) ?? []), ...shown]);
    }
    const edits = this.#round.retry(sent, results);
    this.#round = new GeminiRound(this.relay);
    this.body = undefined;
    return edits;
  }

  compose(turn: Turn): Composed {
    this.relay.outlet.send(composed(turn, this.asked.model));
    return { ids: [] };
  }
}
