import type { JsonDocument, JsonEdit } from '../../text/json.ts';
import { Fields, jsonList, jsonObject, member } from '../shared/fields.ts';
import { Unstreamed } from '../shared/unstreamed.ts';
import type { AnswerCodec, Composed, Proposal, Release, Turn } from '../types.ts';
import { composeResponse } from './compose.ts';
import { CHANNEL, type Item } from './item.ts';
import { type Asked, messageItem, Output } from './output.ts';

export class ResponsesAnswer extends Unstreamed<Asked> implements AnswerCodec {
  readonly #output = new Output(this.relay, this.asked);
  /** The items of earlier upstream answers that the client gets. */
  readonly #earlier: Item[] = [];

  read(data: string): void {
    const body = Fields.ofWholeAnswer(data);
    if (body.get('error')) {
      this.relay.upstreamFailed(body.get('error'));
      return;
    }
    if (!body.has('output')) throw body.invalid('is missing', 'output');
    this.body = body;
    for (const fields of body.list('output')) {
      const item = this.#output.add(fields);
      item.take(fields);
      item.done = true;
    }
    // SDKs work this out from the items, but some servers send it too.
    this.relay.checkAlone(body, 'output_text');
  }

  end(): Proposal {
    return this.#output.propose(this.received());
  }

  release(release: Release) {
    const { items, noticeId } = this.#output;
    const { released, repair } = this.#output.settle(release);
    const notice = this.relay.notice(CHANNEL, release.notice);
    const changed = items.some((item) => item.held && released.get(item)?.done !== item.fields.raw());
    this.send('usage', release.data, (body) => {
      if (!changed && !notice && this.#earlier.length === 0) return;
      const output = [...this.#earlier, ...items].flatMap((item) =>
        item.held ? (released.get(item)?.done ?? []) : item.fields.json(),
      );
      if (notice) output.push(JSON.stringify(messageItem(noticeId, notice)));
      body.setJson('output', jsonList(output));
      body.setJson('output_text', null);
    });
    return { repair };
  }

  retry(sent: JsonDocument, results: readonly string[]): JsonEdit[] {
    for (const item of this.#output.items) if (!item.held) this.#earlier.push(item);
    this.body = undefined;
    return this.#output.retry(sent, results);
  }

  compose(turn: Turn): Composed {
    const { head, message, item, composed } = composeResponse(this.asked, turn);
    const output = [message && JSON.stringify(message), item?.done].filter((json) => json !== undefined);
    this.relay.outlet.send(jsonObject(head, [member('output', jsonList(output))]));
    return composed;
  }
}
