import { messageOf } from '../errors.ts';
import { isRecord, parseJson } from '../text/json.ts';
import type { ToolCall } from './types.ts';

/** Several times what any model writes in one answer, and what an MCP message may hold. */
export const MAX_ARGUMENTS_LENGTH = 10 * 2 ** 20;
const TOO_LONG = 'The arguments are longer than 10 MiB.';

type CallHead = Pick<ToolCall, 'id' | 'tool' | 'shape'>;

export const malformedCall = (head: CallHead, raw: string, malformed: string): ToolCall => ({
  ...head,
  raw,
  args: {},
  malformed,
});

export const freeTextCall = (head: CallHead, raw: string): ToolCall =>
  raw.length > MAX_ARGUMENTS_LENGTH
    ? malformedCall(head, raw, TOO_LONG)
    : { ...head, raw, args: { input: raw }, freeText: true };

/** A call with JSON arguments. Anything that two parsers could read differently is malformed. */
export function jsonCall(head: CallHead, raw: string): ToolCall {
  // Several servers send an empty string for a tool without parameters.
  if (raw === '') return { ...head, raw: '{}', args: {} };
  if (raw.length > MAX_ARGUMENTS_LENGTH) return malformedCall(head, raw, TOO_LONG);
  try {
    const { value } = parseJson(raw, { what: 'The arguments', caseTwins: true });
    return isRecord(value)
      ? { id: head.id, tool: head.tool, shape: head.shape, raw, args: value }
      : malformedCall(head, raw, 'The arguments are not an object.');
  } catch (error) {
    return malformedCall(head, raw, messageOf(error));
  }
}
