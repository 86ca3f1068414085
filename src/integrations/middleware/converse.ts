// One answer for a framework, from as many answers of its model as it takes.
import type { ToolCall } from '../../conversation/types.ts';
import { CLIENT_LEFT, dataOf, withheldError } from '../../exchange/relay.ts';
import type { Mode } from '../../gate/gate.ts';
import type { Answer, Failure, Settlement, Turn } from '../../gate/turn.ts';
import { newId } from '../../protocols/shared/calls.ts';
import { Pieces } from './pieces.ts';

const MODEL_FAILED: Failure = { code: 'UPSTREAM_FAILED', status: 502 };

export type Ending = {
  /** For each call of the model's last answer, what may go out. After an approval, the one stored call. */
  readonly calls: readonly (ToolCall | null)[];
  /** To follow the model's text. */
  readonly notice: string;
  readonly data: ReturnType<typeof dataOf>;
};

/** What a framework adds. It reads and writes, and never decides. */
export type Adapter<Piece> = {
  readonly provider: string;
  readonly json: boolean;
  /** False when the application forced a tool or a format, and so has no use for a notice. */
  readonly takesText: boolean;
  readonly signal?: AbortSignal;
  /** Asks the model, gives `pieces` all but its calls, and yields whenever it has. */
  ask(pieces: Pieces<Piece>): AsyncGenerator<void, Answer>;
  /** Adds the last answer to the prompt, with a result for each call. */
  refuse(results: readonly string[]): void;
  end(ending: Ending): Iterable<Piece>;
};

async function* proposal<Piece>(
  turn: Turn,
  adapter: Adapter<Piece>,
  pieces: Pieces<Piece>,
): AsyncGenerator<Piece, Answer> {
  const asking: AsyncIterator<void, Answer> = adapter.ask(pieces);
  let failure: Failure | undefined = CLIENT_LEFT;
  try {
    let step = await asking.next();
    for (; !step.done; step = await asking.next()) yield* pieces.take();
    failure = undefined;
    return { ...step.value, ...pieces.endText(), spend: { provider: adapter.provider, ...step.value.spend } };
  } catch (error) {
    if (!adapter.signal?.aborted) failure = MODEL_FAILED;
    throw error;
  } finally {
    const spend = { provider: adapter.provider };
    if (failure) await Promise.all([asking.return?.(), turn.fail(failure, [], spend, pieces.endText())]);
  }
}

function endingOf(
  settlement: Settlement,
  calls: Ending['calls'],
  { json, takesText }: Pick<Adapter<unknown>, 'json' | 'takesText'>,
): Ending {
  const anyReleased = calls.some(Boolean);
  if (!takesText && !anyReleased && settlement.withheld.length > 0 && calls.length > 0) throw withheldError(settlement);
  // Text after a JSON answer would break the application's parser; the facts still come as data.
  return { calls, notice: json ? '' : settlement.notice, data: dataOf(settlement) };
}

export async function* converse<Piece>(turn: Turn, mode: Mode, adapter: Adapter<Piece>): AsyncGenerator<Piece> {
  const resumed = await turn.resume();
  if (resumed) {
    const call = resumed.rulings[0]?.release;
    yield* adapter.end(endingOf(resumed, [call ? { ...call, id: newId('call_') } : null], adapter));
    return;
  }
  const pieces = new Pieces<Piece>(turn, adapter.json, mode);
  for (;;) {
    const answer = yield* proposal(turn, adapter, pieces);
    const settlement = await turn.settle(answer, { canRetry: true, maxWaitMs: Infinity, signal: adapter.signal });
    yield* pieces.take();
    if (settlement.retry) {
      adapter.refuse(settlement.retry);
      continue;
    }
    const ending = endingOf(
      settlement,
      settlement.rulings.map(({ release }) => release),
      adapter,
    );
    yield* adapter.end({ ...ending, notice: pieces.setOff(ending.notice) });
    return;
  }
}
