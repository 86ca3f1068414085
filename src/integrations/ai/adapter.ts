// Asks a model of the SDK, and writes what the gate releases.
import type { ToolCall } from '../../conversation/types.ts';
import type { Answer } from '../../gate/turn.ts';
import { newId } from '../../protocols/shared/calls.ts';
import { sum } from '../../protocols/shared/relay.ts';
import type { Adapter, Ending } from '../middleware/converse.ts';
import type { Pieces } from '../middleware/pieces.ts';
import { type Finish, newRound, passes, proposalOf, refusalOf, remember } from './round.ts';
import type { CallOptions, Piece, PieceOf } from './types.ts';

const NO_USAGE: Finish['usage'] = {
  inputTokens: { total: 0, noCache: undefined, cacheRead: undefined, cacheWrite: undefined },
  outputTokens: { total: 0, text: undefined, reasoning: undefined },
};

export type Source = {
  readonly provider: string;
  readonly params: CallOptions;
  readonly streams: boolean;
  read(params: CallOptions): Promise<AsyncIterable<Piece> | Iterable<Piece>>;
};

export class AiAdapter implements Adapter<Piece> {
  readonly provider: string;
  readonly json: boolean;
  readonly takesText: boolean;
  readonly signal: AbortSignal | undefined;
  readonly #source: Source;
  #params: CallOptions;
  #round = newRound(0);
  #rounds = 0;
  #usage = NO_USAGE;

  constructor(source: Source) {
    const { responseFormat, toolChoice, abortSignal } = source.params;
    this.#source = source;
    this.#params = source.params;
    this.provider = source.provider;
    this.json = responseFormat?.type === 'json';
    this.takesText = !this.json && toolChoice?.type !== 'required' && toolChoice?.type !== 'tool';
    this.signal = abortSignal;
  }

  async *ask(pieces: Pieces<Piece>): AsyncGenerator<void, Answer> {
    this.#round = newRound(this.#params.prompt.length);
    this.#rounds++;
    for await (const piece of await this.#source.read(this.#params)) {
      remember(this.#round, piece);
      if (piece.type === 'text') pieces.text(piece.text, (text) => ({ ...piece, text }));
      else if (piece.type === 'text-delta') pieces.text(piece.delta, (delta) => ({ ...piece, delta }));
      else if (piece.type === 'stream-start' ? this.#rounds === 1 : passes(this.#round, piece)) pieces.pass(piece);
      yield;
    }
    // Two values of one shape add up to that shape.
    this.#usage = sum(this.#usage, this.#round.finish?.usage) as Finish['usage'];
    return proposalOf(this.#round);
  }

  refuse(results: readonly string[]): void {
    this.#params = { ...this.#params, prompt: [...this.#params.prompt, ...refusalOf(this.#round, results)] };
  }

  *end({ calls, notice, data }: Ending): Iterable<Piece> {
    const { streams } = this.#source;
    const { finish } = this.#round;
    if (streams && this.#rounds === 0) yield { type: 'stream-start', warnings: [] };
    if (notice && !streams) yield { type: 'text', text: notice };
    if (notice && streams) {
      const id = newId('text_');
      yield* [
        { type: 'text-start', id },
        { type: 'text-delta', id, delta: notice },
        { type: 'text-end', id },
      ] as const;
    }
    for (const [i, call] of calls.entries()) if (call) yield* this.#release(call, this.#round.calls[i]);
    const own = finish?.finishReason ?? { unified: this.#rounds > 0 ? 'error' : 'stop', raw: undefined };
    const unified = calls.some(Boolean) ? 'tool-calls' : own.unified === 'tool-calls' ? 'stop' : own.unified;
    // The facts are plain JSON.
    const sluis = data && { sluis: JSON.parse(JSON.stringify(data)) };
    yield {
      type: 'finish',
      usage: this.#usage,
      finishReason: unified === own.unified ? own : { unified, raw: undefined },
      providerMetadata: sluis ? { ...finish?.providerMetadata, ...sluis } : finish?.providerMetadata,
    };
  }

  /** Fragments are made anew, since the provider's may differ from the call that was judged. */
  *#release({ id, tool: toolName, raw, freeText }: ToolCall, proposed?: PieceOf<'tool-call'>): Iterable<Piece> {
    const input = freeText ? JSON.stringify(raw) : raw;
    if (this.#source.streams) {
      yield { type: 'tool-input-start', id, toolName, dynamic: proposed?.dynamic };
      yield { type: 'tool-input-delta', id, delta: input };
      yield { type: 'tool-input-end', id };
    }
    yield { ...proposed, type: 'tool-call', toolCallId: id, toolName, input };
  }
}
