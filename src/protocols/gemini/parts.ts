// The kinds of part, which a request replays as an answer gave them.
import { type CallHead, hostedName } from '../shared/calls.ts';
import { type Fields, snakeCase } from '../shared/fields.ts';

const KNOWN =
  /^(?:text|thought|thought_signature|function_(?:call|response)|(?:inline|file)_data|tool_(?:call|response)|executable_code|code_execution_result|media_\w+|\w+_metadata)$/;

export const unknownField = (part: Fields): string | undefined =>
  Object.keys(part.value).find((key) => part.value[key] !== null && !KNOWN.test(snakeCase(key)));

/** The hosted tool whose output a part holds, if it does. */
export function hostedSource(part: Fields): string | undefined {
  if (part.has('codeExecutionResult')) return 'code_execution';
  const response = part.object('toolResponse');
  return response && hostedName(response.string('toolType')?.toLowerCase() ?? 'tool');
}

export const callHead = (call: Fields): CallHead => ({
  id: call.string('id') ?? '',
  tool: call.string('name') ?? '',
  shape: 'functionCall',
});
