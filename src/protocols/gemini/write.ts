// The parts and answers that we write ourselves.
import type { ToolCall } from '../../conversation/types.ts';
import { newId, UNSIGNED } from '../shared/calls.ts';
import { type Fields, jsonList, jsonObject, member } from '../shared/fields.ts';
import type { Turn } from '../types.ts';

export const textPart = (text: string): string => JSON.stringify({ text });

export function callPart({ id, tool, raw }: ToolCall, thoughtSignature: string | undefined): string {
  const called = jsonObject({ id: id || undefined, name: tool }, [member('args', raw)]);
  return jsonObject({ thoughtSignature }, [member('functionCall', called)]);
}

export const modelContent = (parts: readonly string[]): string =>
  jsonObject({ role: 'model' }, [member('parts', jsonList(parts))]);

/** Gives a candidate other parts. It is never left with none, for which SDKs drop the turn from their history. */
export function setParts(fields: Fields, given: readonly string[]): void {
  const parts = given.length > 0 ? given : [textPart('')];
  const content = fields.object('content');
  if (content) content.setJson('parts', jsonList(parts));
  else fields.setJson('content', modelContent(parts));
}

/** A whole answer of our own. A call gets an id only where the model gave it one. */
export function composed({ text, call, data }: Turn, modelVersion: string): string {
  const parts = text ? [textPart(text)] : [];
  if (call) parts.push(callPart({ ...call, id: call.id && newId('call_') }, UNSIGNED));
  const candidate = jsonObject({ index: 0, finishReason: 'STOP' }, [member('content', modelContent(parts))]);
  const usageMetadata = { promptTokenCount: 0, candidatesTokenCount: 0, totalTokenCount: 0 };
  return jsonObject({ usageMetadata, modelVersion, responseId: newId(''), sluis: data }, [
    member('candidates', jsonList([candidate])),
  ]);
}
