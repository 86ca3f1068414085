import type { Conversation } from '../../conversation/types.ts';
import type { JsonDocument, JsonEdit } from '../../text/json.ts';
import { newId } from '../shared/calls.ts';
import { Fields, jsonList, jsonObject, member } from '../shared/fields.ts';
import { Unstreamed } from '../shared/unstreamed.ts';
import type { AnswerCodec, Composed, Proposal, Release, Turn } from '../types.ts';
import { callBlock } from './blocks.ts';
import { AnthropicRound, CHANNEL, ownMessage, textBlock } from './round.ts';

export class AnthropicAnswer extends Unstreamed<Conversation> implements AnswerCodec {
  #round = new AnthropicRound(this.relay);
  /** The blocks of earlier upstream answers that the client gets. */
  readonly #earlier: Fields[] = [];

  read(data: string): void {
    const body = Fields.ofWholeAnswer(data);
    if (body.get('type') === 'error') {
      this.relay.upstreamFailed(body.get('error'));
      return;
    }
    if (!body.has('content')) throw body.invalid('is missing', 'content');
    this.body = body;
    this.#round.model = body.string('model');
    this.#round.stopReason = body.string('stop_reason');
    this.#round.readUsage(body.object('usage'));
    for (const block of body.list('content')) this.#round.add(block, 'complete');
    for (const block of body.list('incomplete_content')) {
      if (block.get('type') === 'incomplete_text') this.relay.checkField(CHANNEL, block, 'text');
      else if (!/^incomplete_(?:thinking|server_tool_use|mcp_tool_use)$/.test(block.requiredString('type'))) {
        this.#round.add(block, 'incomplete');
        body.setJson('incomplete_content', '[]');
      }
    }
  }

  end(): Proposal {
    this.received();
    return this.#round.propose(this.asked);
  }

  release(release: Release) {
    this.send('usage', release.data, (body) => {
      if (body.has('stop_reason')) body.set('stop_reason', this.#round.finalReason(release));
      const content = this.#content(release);
      const blocks = body.list('content');
      if (content.length !== blocks.length || blocks.some((block, index) => block.raw() !== content[index])) {
        body.setJson('content', jsonList(content));
      }
    });
    return {};
  }

  #content({ calls, notice }: Release): string[] {
    const content = this.#earlier.map((block) => block.json());
    const survivors = this.#round.settle(calls);
    const notices = notice ? [textBlock(this.relay.notice(CHANNEL, notice))] : [];
    for (const block of this.#round.blocks) {
      // Results must follow their calls directly, so the notice comes before the first call.
      if (block.held) content.push(...notices.splice(0));
      const { fields } = block;
      const call = survivors.get(block);
      if (call === true) content.push(fields.json());
      else if (call) {
        const asJudged = fields.has('input') && call.raw === block.input && call.id === fields.get('id');
        content.push(asJudged ? fields.raw() : callBlock(call, call.raw, fields));
      }
    }
    return [...content, ...notices];
  }

  retry(sent: JsonDocument, results: readonly string[]): JsonEdit[] {
    for (const block of this.#round.settle([]).keys()) this.#earlier.push(block.fields);
    const edits = this.#round.retry(sent, results);
    this.#round = new AnthropicRound(this.relay);
    this.body = undefined;
    return edits;
  }

  compose({ text, call, data }: Turn): Composed {
    const content = text ? [textBlock(text)] : [];
    if (call) content.push(callBlock({ ...call, id: newId('toolu_') }, call.raw));
    const head = { ...ownMessage(this.asked.model), stop_reason: call ? 'tool_use' : 'end_turn', sluis: data };
    this.relay.outlet.send(jsonObject(head, [member('content', jsonList(content))]));
    return { ids: [] };
  }
}
