import { SluisError } from '../errors.ts';
import { eventReader } from './events.ts';
import type { HttpRequest } from './http.ts';
import { AnswerRelay } from './relay.ts';
import { type Reached, readAnswer } from './upstream.ts';

/** Report mode: the codec reads along for the record, and the client gets the provider's own bytes. */
export class ReportRelay extends AnswerRelay {
  #unreadable = false;

  protected override async wholeRounds(reached: Reached<HttpRequest>): Promise<Uint8Array> {
    const body = await readAnswer(reached.response);
    this.#attempt(() => this.codec.read(body.toString()));
    await this.#record(reached);
    return body;
  }

  protected override async *streamedRounds(reached: Reached<HttpRequest>): AsyncGenerator<Uint8Array> {
    const kept: Uint8Array[] = [];
    let passed = false;
    const feed = eventReader((data, event) => {
      const { uses } = this.outlet;
      this.codec.read(data, event);
      passed = this.outlet.uses > uses;
    });
    for await (const chunk of reached.response.body) {
      kept.push(chunk);
      this.#attempt(() => feed(chunk));
      this.outlet.take();
      // Calls still wait for their record.
      if (passed) yield Buffer.concat(kept.splice(0));
    }
    await this.#record(reached);
    yield Buffer.concat(kept);
  }

  async #record(reached: Reached<HttpRequest>): Promise<void> {
    const proposal = this.#attempt(() => this.codec.end());
    if (proposal) await this.settle(reached, proposal, this.outlet.endText());
    else await this.recordCutOff({ code: 'UPSTREAM_INVALID', status: 502 });
  }

  #attempt<T>(read: () => T): T | undefined {
    try {
      return this.#unreadable ? undefined : read();
    } catch (error) {
      if (!(error instanceof SluisError)) throw error;
      this.#unreadable = true;
      return undefined;
    }
  }
}
