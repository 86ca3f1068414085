// The request side.
import type { Conversation, JsonPath, ToolDefinition } from '../../conversation/types.ts';
import type { Turn } from '../../gate/turn.ts';
import { hostedName, hostedResult } from '../../protocols/shared/calls.ts';
import { located, type Speaker, SYSTEM, speakerOf } from '../../protocols/shared/reader.ts';
import {
  base64Of,
  builtInTool,
  callWith,
  isolated,
  type MessageFormat,
  MessageReader,
  withText,
} from '../middleware/reader.ts';
import type { CallOptions, PromptMessage, PromptPart, Tool } from './types.ts';

type PartOf<Type> = Extract<PromptPart, { type: Type }>;

/** Provider options that name context which the provider keeps. */
const STORED_CONTEXT = ['previousResponseId', 'conversation', 'cachedContent'];
const WITHOUT_CONTENT = ['reasoning', 'reasoning-file', 'tool-approval-response'];

function readFile(reader: MessageReader, speaker: Speaker, file: PartOf<'file'>, path: JsonPath): void {
  const { data, mediaType, filename: name } = file;
  if (data.type === 'data') reader.attachment(speaker, { name, mediaType, base64: base64Of(data.data) });
  else if (data.type === 'url') reader.attachment(speaker, { name, mediaType, ...located(String(data.url)) });
  else if (data.type !== 'text') reader.stored(JSON.stringify(data));
  else
    reader.parts.push({
      ...speaker,
      kind: 'document',
      text: data.text,
      turn: reader.turn,
      path: [...path, 'data', 'text'],
    });
}

function readResult(reader: MessageReader, { toolCallId, output }: PartOf<'tool-result'>, path: JsonPath): void {
  const speaker = reader.resultOf(toolCallId);
  const at = [...path, 'output', 'value'];
  if (output.type === 'text' || output.type === 'error-text') reader.said(speaker, output.value, at);
  else if (output.type === 'json' || output.type === 'error-json')
    reader.said(speaker, JSON.stringify(output.value), at);
  else if (output.type !== 'content') reader.foreign(speaker, output);
  else {
    for (const [i, part] of output.value.entries()) {
      if (part.type === 'text' || part.type === 'file') readPart(reader, speaker, part, [...at, i]);
      else reader.foreign(speaker, part);
    }
  }
}

function readPart(reader: MessageReader, speaker: Speaker, part: PromptPart, path: JsonPath): void {
  const isModel = speaker.role === 'assistant';
  if (part.type === 'text') reader.said(speaker, part.text, [...path, 'text']);
  else if (part.type === 'file') readFile(reader, isModel ? { role: 'tool' } : speaker, part, path);
  else if (part.type === 'tool-call' && isModel) {
    if (!part.providerExecuted) reader.call(callWith(part.toolCallId, part.toolName, part.input));
  } else if (part.type === 'tool-result') {
    if (isModel) reader.parts.push(hostedResult(hostedName(part.toolName), JSON.stringify(part.output), reader.turn));
    else readResult(reader, part, path);
  } else if (!WITHOUT_CONTENT.includes(part.type) || speaker.role === 'user') reader.foreign(speaker, part);
}

function definitionOf(tool: Tool): ToolDefinition {
  if (tool.type === 'function') return { name: tool.name, description: tool.description, schema: tool.inputSchema };
  return builtInTool(tool.id.replace(/^[^.]*\./, ''), tool.name, tool.args);
}

export function readCall(model: string, { prompt, tools = [], providerOptions = {} }: CallOptions): Conversation {
  const reader = new MessageReader();
  for (const options of Object.values(providerOptions)) {
    for (const name of STORED_CONTEXT) if (options?.[name]) reader.stored(JSON.stringify(options[name]));
  }
  for (const [turn, message] of prompt.entries()) {
    reader.turn = turn;
    if (message.role === 'system') reader.said(SYSTEM, message.content, [turn, 'content']);
    else
      for (const [i, part] of message.content.entries())
        readPart(reader, speakerOf(message.role), part, [turn, 'content', i]);
  }
  return { model, parts: reader.parts, tools: tools.map(definitionOf) };
}

const FORMAT: MessageFormat<PromptMessage> = {
  edit(message, path, text) {
    const edited = withText(message, path, text);
    const part = edited.content[Number(path[1])];
    const type = typeof part === 'object' && part.type === 'tool-result' ? part.output.type : '';
    // A JSON result is text once it is wrapped.
    return type.endsWith('json') ? withText(edited, path.with(-1, 'type'), type.replace('json', 'text')) : edited;
  },
  isSystem: ({ role }) => role === 'system',
  fromUser: (text) => ({ role: 'user', content: [{ type: 'text', text }] }),
};

/** OpenAI refuses reasoning that comes back without what it led to, such as a call that was withheld. */
function withoutOrphans(message: PromptMessage): PromptMessage {
  if (message.role !== 'assistant') return message;
  const isAnswer = (part: PromptPart) =>
    part.type !== 'reasoning' && !(part.type === 'text' && part.text.startsWith('[sluis]'));
  if (message.content.some(isAnswer) || message.content.every(({ type }) => type === 'reasoning')) return message;
  return { ...message, content: message.content.filter(({ type }) => type !== 'reasoning') };
}

/** The call as a model may get it. */
export function rewriteCall(params: CallOptions, turn: Turn): CallOptions {
  const { sluis: _ours, ...providerOptions } = params.providerOptions ?? {};
  const { removedTools } = turn.edits;
  return {
    ...params,
    providerOptions,
    prompt: isolated(params.prompt, turn, FORMAT).map(withoutOrphans),
    tools: params.tools?.filter((tool) => !removedTools.includes(definitionOf(tool).name)),
  };
}
