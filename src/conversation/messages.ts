// The plain form in which programs and files give a conversation.
import { SluisError } from '../errors.ts';
import { isRecord } from '../text/json.ts';
import { jsonCall } from './call.ts';
import type { Part, Provenance, ToolCall, ToolDefinition } from './types.ts';

type Named = { readonly name: string; readonly arguments?: string | Readonly<Record<string, unknown>> };
type Declared = { readonly name: string; readonly description?: string; readonly parameters?: unknown };

/** Flat, or nested under `function` as many SDKs have it. */
export type CallInput = { readonly id?: string } & (Named | { readonly function: Named });
export type ToolInput = Declared | { readonly function: Declared };

export type Message = {
  readonly role: 'system' | 'developer' | 'user' | 'assistant' | 'tool';
  /** In a list, `{type: 'text', text}` is text and any other block is untrusted. */
  readonly content?: string | readonly unknown[] | null;
  readonly tool_calls?: readonly CallInput[];
  readonly tool_call_id?: string;
  /** For a tool's result: what the application knows of its source. */
  readonly source?: Partial<Provenance>;
};

const ROLES = { system: 'system', developer: 'system', user: 'user', assistant: 'assistant', tool: 'tool' } as const;

const invalid = (problem: string) => new SluisError('REQUEST_INVALID', problem);

export function toCall(input: CallInput, place = 'The call'): ToolCall {
  const named = isRecord(input) && 'function' in input ? input.function : input;
  if (!isRecord(named) || typeof named.name !== 'string') throw invalid(`${place} needs a name.`);
  const given = named.arguments ?? {};
  const head = { id: input.id ?? '', tool: named.name, shape: 'function' };
  return jsonCall(head, typeof given === 'string' ? given : JSON.stringify(given));
}

export function toTool(input: ToolInput, index: number): ToolDefinition {
  const declared = isRecord(input) && 'function' in input ? input.function : input;
  if (!isRecord(declared) || typeof declared.name !== 'string') throw invalid(`tools[${index}] needs a name.`);
  const { name, description, parameters } = declared;
  return { name, description: typeof description === 'string' ? description : undefined, schema: parameters };
}

export function toParts(messages: readonly Message[]): Part[] {
  if (!Array.isArray(messages)) throw invalid('messages must be a list.');
  const calls = new Map<string, ToolCall | undefined>();
  return messages.flatMap((message: Message, turn) => {
    if (!isRecord(message) || !Object.hasOwn(ROLES, message.role)) {
      throw invalid(`messages[${turn}].role must be one of ${Object.keys(ROLES).join(', ')}.`);
    }
    const role = ROLES[message.role];
    const { content, source } = message;
    const about = role === 'tool' ? { call: calls.get(message.tool_call_id ?? ''), source } : {};
    const blocks: readonly unknown[] = Array.isArray(content) ? content : [content ?? ''];
    const parts = blocks.flatMap((block, i): Part[] => {
      const text = isRecord(block) && block.type === 'text' ? block.text : block;
      if (typeof text !== 'string')
        return [{ role, kind: 'unknown', text: JSON.stringify(block) ?? '', turn, ...about }];
      if (text === '' && role !== 'tool') return [];
      return [{ role, kind: role === 'tool' ? 'result' : 'text', text, turn, path: ['messages', turn, i], ...about }];
    });
    for (const [i, input] of (message.tool_calls ?? []).entries()) {
      const call = toCall(input, `messages[${turn}].tool_calls[${i}]`);
      calls.set(call.id, calls.has(call.id) ? undefined : call);
      parts.push({ role: 'assistant', kind: 'call', text: call.raw, turn, call });
    }
    return parts;
  });
}
