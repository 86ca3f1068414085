// The request side.
import {
  AIMessage,
  type BaseMessage,
  ChatMessage,
  HumanMessage,
  type MessageContent,
  ToolMessage,
} from '@langchain/core/messages';
import { convertToOpenAITool } from '@langchain/core/utils/function_calling';
import { toTool } from '../../conversation/messages.ts';
import type { Attachment, JsonPath, Part, ToolDefinition } from '../../conversation/types.ts';
import type { Turn } from '../../gate/turn.ts';
import { located, type Speaker, speakerOf } from '../../protocols/shared/reader.ts';
import { isRecord } from '../../text/json.ts';
import {
  base64Of,
  builtInTool,
  callWith,
  isolated,
  type MessageFormat,
  MessageReader,
  withText,
} from '../middleware/reader.ts';

export type Block = Exclude<MessageContent, string>[number];

const MEDIA = ['image', 'image_url', 'file', 'audio', 'video', 'media'];
const CALL = /^(?:tool_use|tool_call(?:_chunk)?|invalid_tool_call|input_json_delta|functionCall)$/;
const THOUGHT = /^(?:reasoning(?:_content)?|thinking|redacted_thinking)$/;
const ROLES: Partial<Record<string, string>> = { human: 'user', ai: 'assistant' };

/** Providers repeat a message's calls in its content. */
export const isCall = (block: Block): boolean => CALL.test(block.type) || 'functionCall' in block;
export const isThought = (block: Block): boolean => THOUGHT.test(block.type);
export const textOf = (block: Block): string | undefined =>
  /^text(?:_delta)?$/.test(block.type) && typeof block.text === 'string' ? block.text : undefined;

const stringOf = (value: unknown) => (typeof value === 'string' ? value : undefined);

function attachmentOf(block: Block): Attachment | undefined {
  const { image_url, url, data, mimeType, mime_type } = block;
  const mediaType = stringOf(mimeType ?? mime_type);
  if (typeof data === 'string' || data instanceof Uint8Array) return { mediaType, base64: base64Of(data) };
  const location = stringOf(url ?? (isRecord(image_url) ? image_url.url : image_url));
  return location ? { mediaType, ...located(location) } : undefined;
}

function readBlock(reader: MessageReader, speaker: Speaker, block: Block, path: JsonPath): void {
  const text = textOf(block);
  const isModel = speaker.role === 'assistant';
  const attachment = !isModel && MEDIA.includes(block.type) ? attachmentOf(block) : undefined;
  if (text !== undefined) reader.said(speaker, text, [...path, 'text']);
  else if (attachment) reader.attachment(speaker, attachment);
  else if (!isModel || !(isCall(block) || isThought(block))) reader.foreign(speaker, block);
}

function readMessage(reader: MessageReader, message: BaseMessage, turn: number): void {
  const { content, type, additional_kwargs } = message;
  const role = ChatMessage.isInstance(message) ? message.role : (ROLES[type] ?? type);
  const speaker = ToolMessage.isInstance(message) ? reader.resultOf(message.tool_call_id) : speakerOf(role);
  reader.turn = turn;
  if (typeof content === 'string') reader.said(speaker, content, [turn]);
  else if (!Array.isArray(content)) reader.foreign(speaker, content);
  else {
    for (const [i, block] of content.entries()) {
      if (isRecord(block)) readBlock(reader, speaker, block, [turn, i]);
      else reader.foreign(speaker, block);
    }
  }
  if (!AIMessage.isInstance(message)) return;
  // What the tools at OpenAI returned.
  if (additional_kwargs.tool_outputs) reader.foreign(speaker, additional_kwargs.tool_outputs);
  for (const { id = '', name, args } of message.tool_calls ?? []) reader.call(callWith(id, name, args));
}

/** `stored` is an id for context that the provider keeps. */
export function readMessages(messages: readonly BaseMessage[], stored: unknown): Part[] {
  const reader = new MessageReader();
  reader.stored(stringOf(stored));
  for (const [turn, message] of messages.entries()) readMessage(reader, message, turn);
  return reader.parts;
}

export function definitionOf(tool: object, index: number): ToolDefinition {
  const declared: Record<string, unknown> = { ...convertToOpenAITool(tool) };
  const { type = Object.keys(declared)[0], name, description, parameters, input_schema } = declared;
  if (isRecord(declared.function)) return definitionOf(declared.function, index);
  const schema = parameters ?? input_schema;
  if (schema || !('type' in declared || name === undefined)) {
    return toTool({ name: stringOf(name) ?? '', description: stringOf(description), parameters: schema }, index);
  }
  const kind = String(type).replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
  return builtInTool(kind, stringOf(name) ?? kind, declared);
}

const FORMAT: MessageFormat<BaseMessage> = {
  // A copy of the same class, with all its other fields.
  edit(message, path, text) {
    const content = withText(message.content, path, text);
    const lc_kwargs = { ...message.lc_kwargs, content };
    return Object.assign(Object.create(Object.getPrototypeOf(message)), message, { content, lc_kwargs });
  },
  isSystem: ({ type }) => type === 'system',
  fromUser: (text) => new HumanMessage(text),
};

export const rewriteMessages = (messages: readonly BaseMessage[], turn: Turn): BaseMessage[] =>
  isolated(messages, turn, FORMAT);
