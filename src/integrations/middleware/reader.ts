// A framework's messages as a conversation, and the gate's edits back in those messages.
import { freeTextCall, jsonCall } from '../../conversation/call.ts';
import type { JsonPath, ToolCall, ToolDefinition } from '../../conversation/types.ts';
import type { Turn } from '../../gate/turn.ts';
import { hostedName, hostedTool } from '../../protocols/shared/calls.ts';
import { editedText, RequestReader, type Speaker } from '../../protocols/shared/reader.ts';
import { isRecord } from '../../text/json.ts';

/** Tools that a provider defines and the application runs. Any other runs at the provider, before we see its call. */
const RUN_BY_CLIENT = /^(?:custom|bash|text_editor|computer|memory|local_shell|shell|apply_patch)(?:_use\w*|_\d{8})?$/;

/** `input` is parsed JSON, or the free text of a custom tool. */
export function callWith(id: string, tool: string, input: unknown): ToolCall {
  if (typeof input === 'string') return freeTextCall({ id, tool, shape: 'custom' }, input);
  return jsonCall({ id, tool, shape: 'function' }, JSON.stringify(input ?? {}));
}

export function builtInTool(type: string, name: string, settings: Record<string, unknown>): ToolDefinition {
  const { environment } = settings;
  const inContainer = isRecord(environment) && environment.type !== 'local';
  return RUN_BY_CLIENT.test(type) && !inContainer ? { name } : hostedTool(hostedName(type), settings);
}

export const base64Of = (data: string | Uint8Array): string =>
  typeof data === 'string' ? data : Buffer.from(data).toString('base64');

export class MessageReader extends RequestReader {
  /** Text that the gate may rewrite. `path` starts with the message's index. */
  said({ role, call, callId }: Speaker, text: string, path: JsonPath): void {
    const { turn } = this;
    if (role === 'tool') this.parts.push({ role, kind: 'result', text, turn, path, call, callId });
    else if (text !== '')
      this.parts.push({ role, kind: 'text', text, turn, path: role === 'assistant' ? undefined : path });
  }

  /** What we do not know has no authority. In the model's own turn it would pass for the model's words. */
  foreign(speaker: Speaker, block: unknown): void {
    this.opaque(speaker.role === 'assistant' ? { role: 'tool' } : speaker, 'unknown', JSON.stringify(block) ?? '');
  }
}

/** A copy of `value` with `text` at `path`. What lies beside the path is shared. */
export function withText<T>(value: T, path: JsonPath, text: string): T {
  const replace = (inner: unknown, [step, ...rest]: JsonPath): unknown => {
    if (Array.isArray(inner) && typeof step === 'number') return inner.with(step, replace(inner[step], rest));
    return isRecord(inner) && step !== undefined ? { ...inner, [step]: replace(inner[step], rest) } : text;
  };
  // The path is one at which a reader found text, so the shape stays the same.
  return replace(value, path) as T;
}

export type MessageFormat<Message> = {
  /** `path` starts inside the message. */
  edit(message: Message, path: JsonPath, text: string): Message;
  isSystem(message: Message): boolean;
  fromUser(text: string): Message;
};

/** The messages as a model may see them. The application's own stay as they are. */
export function isolated<Message>(
  messages: readonly Message[],
  { edits }: Turn,
  format: MessageFormat<Message>,
): Message[] {
  const result = [...messages];
  for (const edit of edits.texts) {
    const [index, ...path] = edit.part.path ?? [];
    const message = result[Number(index)];
    if (message) result[Number(index)] = format.edit(message, path, editedText(edit));
  }
  if (!edits.leadingUserText) return result;
  const first = result.findIndex((message) => !format.isSystem(message));
  return result.toSpliced(first < 0 ? result.length : first, 0, format.fromUser(edits.leadingUserText));
}
