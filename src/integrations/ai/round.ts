// One answer of the model. A whole answer and a stream are read alike.
import { jsonCall } from '../../conversation/call.ts';
import type { Part, ToolCall, Usage } from '../../conversation/types.ts';
import type { Answer } from '../../gate/turn.ts';
import { cutOff, hostedName, hostedResult, replayable } from '../../protocols/shared/calls.ts';
import { callWith } from '../middleware/reader.ts';
import type { Piece, PieceOf, PromptMessage } from './types.ts';

export type Finish = PieceOf<'finish'>;

type Round = {
  /** The index that it would have in the prompt. */
  readonly turn: number;
  readonly calls: PieceOf<'tool-call'>[];
  readonly hosted: Part[];
  /** Ids of the calls that the provider runs, whose input need not wait. */
  readonly running: Set<string>;
  /** By id, what goes back to the model with a refusal. Reasoning keeps its signature. */
  readonly said: Map<string, PieceOf<'text' | 'reasoning'>>;
  model?: string;
  finish?: Finish;
  failed?: true;
};

export const newRound = (turn: number): Round => ({ turn, calls: [], hosted: [], running: new Set(), said: new Map() });

/** The SDK gives a custom tool's free text as a JSON string. */
function callOf({ toolCallId: id, toolName: tool, input }: PieceOf<'tool-call'>): ToolCall {
  try {
    if (input.startsWith('"')) return callWith(id, tool, JSON.parse(input));
  } catch {
    // It is no string after all, and reads as malformed below.
  }
  return jsonCall({ id, tool, shape: 'function' }, input);
}

const usageOf = ({ inputTokens, outputTokens }: Finish['usage']): Usage => ({
  input_tokens: inputTokens.total ?? 0,
  output_tokens: outputTokens.total ?? 0,
  cache_read_tokens: inputTokens.cacheRead,
  cache_write_tokens: inputTokens.cacheWrite,
});

export function remember({ said }: Round, piece: Piece): void {
  const [, type] = /^(text|reasoning)(?:-start|-delta|-end)?$/.exec(piece.type) ?? [];
  if (type !== 'text' && type !== 'reasoning') return;
  const key = 'id' in piece ? `${type} ${piece.id}` : `${said.size}`;
  const { text = '', providerMetadata } = said.get(key) ?? {};
  const added = 'delta' in piece ? piece.delta : 'text' in piece ? piece.text : '';
  const metadata = 'providerMetadata' in piece ? piece.providerMetadata : undefined;
  said.set(key, { type, text: text + added, providerMetadata: metadata ?? providerMetadata });
}

export function proposalOf({ calls, hosted, model, finish, failed }: Round): Answer {
  const reason = finish?.finishReason.unified ?? 'interrupted';
  const broke = failed || reason === 'error' || reason === 'interrupted';
  const isCut = (i: number) => broke || (['length', 'content-filter'].includes(reason) && i === calls.length - 1);
  return {
    calls: calls.map((call, i) => (isCut(i) ? cutOff(callOf(call)) : callOf(call))),
    hosted,
    spend: { model, usage: finish && usageOf(finish.usage) },
  };
}

/** Notes what the gate needs of a piece, and says whether it may go out before the decision. */
export function passes(round: Round, piece: Piece): boolean {
  switch (piece.type) {
    case 'tool-input-start':
      if (piece.providerExecuted) round.running.add(piece.id);
      return round.running.has(piece.id);
    case 'tool-input-delta':
    case 'tool-input-end':
      return round.running.has(piece.id);
    case 'tool-call':
      if (!piece.providerExecuted) round.calls.push(piece);
      return piece.providerExecuted === true;
    case 'tool-result':
      round.hosted.push(hostedResult(hostedName(piece.toolName), JSON.stringify(piece.result), round.turn));
      return true;
    case 'response-metadata':
      round.model = piece.modelId ?? round.model;
      return true;
    case 'error':
      round.failed = true;
      return true;
    case 'finish':
      round.finish = piece;
      return false;
    default:
      // The provider's own events hold the calls and the unchecked text.
      return piece.type !== 'raw';
  }
}

/** The answer as it goes back to the model, with a result for each call. */
export function refusalOf({ said, calls }: Round, results: readonly string[]): PromptMessage[] {
  const spoken = [...said.values()].filter(({ type, text }) => text !== '' || type === 'reasoning');
  const answer = [
    ...spoken.map(({ type, text, providerMetadata }) => ({ type, text, providerOptions: providerMetadata })),
    ...calls.map((call) => {
      const { freeText, raw, args } = replayable(callOf(call));
      const { type, toolCallId, toolName, providerMetadata } = call;
      return { type, toolCallId, toolName, input: freeText ? raw : args, providerOptions: providerMetadata };
    }),
  ];
  const refusals = calls.map(
    ({ toolCallId, toolName }, i) =>
      ({ type: 'tool-result', toolCallId, toolName, output: { type: 'text', value: results[i] ?? '' } }) as const,
  );
  return [
    { role: 'assistant', content: answer },
    { role: 'tool', content: refusals },
  ];
}
