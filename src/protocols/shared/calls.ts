import { randomBytes } from 'node:crypto';
import { malformedCall } from '../../conversation/call.ts';
import type { Conversation, Part, ToolCall, ToolDefinition } from '../../conversation/types.ts';
import { isRecord } from '../../text/json.ts';
import type { Fields } from './fields.ts';

export type CallHead = Pick<ToolCall, 'id' | 'tool' | 'shape'>;

/** The mark lets a later request tell our ids from the provider's. */
export const newId = (prefix: string): string => `${prefix}sluis${randomBytes(12).toString('hex')}`;
export const isOurId = (id: string | undefined): boolean => id !== undefined && /^[a-z]+_sluis[\da-f]{24}$/.test(id);

export const qualified = (namespace: string | undefined, name: string): string =>
  namespace ? `${namespace}.${name}` : name;

/** Clients repair half a call in different ways, so even one that happens to parse is not released. */
export const cutOff = (call: ToolCall): ToolCall => malformedCall(call, call.raw, 'The call was cut off.');

export const unknownCall = (id: string, type: string, raw: string): ToolCall =>
  malformedCall({ id, tool: type, shape: type }, raw, 'sluis does not know this kind of output, which may be a call.');

const CALL_WORD = /"[\w.]{0,40}(?:tool|call|function|argument|action|command|input|json)[\w.]{0,40}"/i;

/** Whether an event that we do not know has to be withheld. One that names nothing like a call is none to a client. */
export const mayHoldCall = (type: string, data: string): boolean => !/^[\w.]{1,80}$/.test(type) || CALL_WORD.test(data);

/** A call as it goes back to the model, which refuses a history with broken arguments. */
export const replayable = (call: ToolCall): ToolCall =>
  call.malformed ? { ...call, tool: call.tool || 'unknown', raw: '{}' } : call;

/** Google documents this stand-in for a call that no model has signed. */
export const UNSIGNED = 'skip_thought_signature_validator';

export const nextTurn = ({ parts }: Conversation): number => (parts.at(-1)?.turn ?? 0) + 1;

/** The JSON text of arguments, which one server sends as a string and another as an object. */
export function argumentText(fields: Fields, name: string): string {
  const value = fields.get(name) ?? '';
  return typeof value === 'string' ? value : fields.raw(name);
}

/** Parsing this much takes less time than putting it off. */
const PARSED_AT_ONCE = 100;

/** A call that was made already. It is not judged, so its arguments are parsed leniently, and long ones only on use. */
export function earlierCall({ id, tool, shape }: CallHead, fields: Fields, name: string): ToolCall {
  const value = fields.get(name);
  const raw = argumentText(fields, name) || '{}';
  if (isRecord(value)) return { id, tool, shape, raw, args: value };
  if (raw.length <= PARSED_AT_ONCE) return { id, tool, shape, raw, args: parseLeniently(raw) };
  let parsed: ToolCall['args'] | undefined;
  return {
    id,
    tool,
    shape,
    raw,
    get args() {
      parsed ??= parseLeniently(raw);
      return parsed;
    },
  };
}

function parseLeniently(raw: string): ToolCall['args'] {
  try {
    const value: unknown = JSON.parse(raw);
    return isRecord(value) ? value : {};
  } catch {
    return {};
  }
}

const HOSTED_NAMES: readonly (readonly [RegExp, string])[] = [
  [/^(?:web_search|google_search|enterprise_web_search)/, 'web_search'],
  [/^(?:web_fetch|url_context)/, 'web_fetch'],
  [/^code_interpreter|code_execution/, 'code_execution'],
];

/** One name for a hosted tool, whatever its provider and version, so that one policy covers them all. */
export const hostedName = (type: string): string =>
  HOSTED_NAMES.find(([pattern]) => pattern.test(type))?.[1] ?? type.replace(/_\d{8}$/, '');

const CREDENTIAL = /^(?:authorization(?:_token)?|authentication|headers|api_?key|(?:api_?)?auth(?:_?config)?)$/i;

/** The application's credentials for the tool stay out of its settings, which are judged and recorded. */
export function hostedTool(name: string, declaration: object): ToolDefinition {
  const text = JSON.stringify(declaration, (key, value) => (CREDENTIAL.test(key) ? undefined : value));
  return { name, hosted: { settings: JSON.parse(text) } };
}

/** What a tool that the provider ran has put before the model. It taints, and is never edited. */
export const hostedResult = (tool: string, text: string, turn: number): Part => ({
  role: 'tool',
  kind: 'result',
  text,
  turn,
  call: { id: '', tool, shape: 'hosted', raw: '{}', args: {} },
});
