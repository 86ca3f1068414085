import { freeTextCall } from '../../conversation/call.ts';
import type { ToolCall } from '../../conversation/types.ts';
import type { JsonDocument } from '../../text/json.ts';
import { earlierCall, hostedName, hostedTool } from '../shared/calls.ts';
import { type Declared, toolList } from '../shared/declared.ts';
import { Fields } from '../shared/fields.ts';
import { endUser, forcesTool, isJsonFormat, readAudio, readFile } from '../shared/openai.ts';
import { afterSystem, insertAt, located, RequestReader, type Speaker, setTo, speakerOf } from '../shared/reader.ts';
import type { Target, WireRequest } from '../types.ts';
import { ChatAnswer } from './answer.ts';
import { ChatStream } from './stream.ts';

/** Fields with which OpenAI, xAI and Azure search on their own. */
const HOSTED_FIELDS = Object.entries({
  web_search_options: 'web_search',
  search_parameters: 'web_search',
  data_sources: 'file_search',
});
const SEARCH_MODEL = /-search(?:-|$)|:online$|(?:^|\/)sonar(?:-|$)/;
const DEPLOYMENT = /(?<=\/openai\/deployments\/)[^/]+/;

export function readRequest(document: JsonDocument, { path }: Target): WireRequest {
  const body = Fields.ofRequest(document);
  if (!body.has('messages')) throw body.invalid('is missing', 'messages');
  // Azure goes by the deployment in the path, whatever the body says.
  const model = DEPLOYMENT.exec(path)?.[0] ?? body.string('model') ?? '';
  const messages = body.list('messages');
  const reader = new RequestReader();
  readMessages(reader, messages);
  readTools(reader, body, model);
  const stream = body.flag('stream') ?? false;
  const jsonAnswer = isJsonFormat(body.object('response_format'));
  const conversation = reader.conversation(model);
  return {
    conversation,
    stream,
    jsonAnswer,
    takesText: !jsonAnswer && !forcesTool(body) && !body.ifObject('function_call'),
    user: endUser(body),
    stored: false,
    rewrite(rewrite) {
      const edits = reader.edits(rewrite);
      if (rewrite.leadingUserText) {
        edits.push(insertAt(['messages', afterSystem(messages)], { role: 'user', content: rewrite.leadingUserText }));
      }
      if (!rewrite.model) return { edits, path };
      edits.push(setTo(['model'], rewrite.model));
      return { edits, path: path.replace(DEPLOYMENT, encodeURIComponent(rewrite.model)) };
    },
    answer: (outlet) => (stream ? new ChatStream(outlet, conversation) : new ChatAnswer(outlet, conversation)),
  };
}

function readMessages(reader: RequestReader, messages: readonly Fields[]): void {
  let legacyCall: ToolCall | undefined;
  for (const message of messages) {
    const role = message.requiredString('role');
    let speaker = speakerOf(role);
    if (role === 'tool') speaker = reader.resultOf(message.string('tool_call_id'));
    if (role === 'function' && legacyCall?.tool === message.string('name'))
      speaker = { role: 'tool', call: legacyCall };
    reader.content(speaker, message, 'content', (block) => readBlock(reader, speaker, block));
    if (role === 'assistant') {
      reader.text(speaker, message, 'refusal');
      reader.stored(message.object('audio')?.string('id'));
      for (const entry of message.list('tool_calls')) readCall(reader, speaker, entry);
      const legacy = message.object('function_call');
      legacyCall = legacy && functionCall('', legacy, 'function_call');
      if (legacyCall) reader.call(legacyCall);
    }
    reader.turn++;
  }
}

const functionCall = (id: string, called: Fields, shape: string): ToolCall =>
  earlierCall({ id, tool: called.string('name') ?? '', shape }, called, 'arguments');

function readCall(reader: RequestReader, speaker: Speaker, entry: Fields): void {
  const id = entry.string('id') ?? '';
  const called = entry.object('function');
  const custom = entry.object('custom');
  if (called) reader.call(functionCall(id, called, 'function'));
  else if (!custom) reader.unknown(speaker, entry);
  else
    reader.call(freeTextCall({ id, tool: custom.string('name') ?? '', shape: 'custom' }, custom.string('input') ?? ''));
}

function readBlock(reader: RequestReader, speaker: Speaker, block: Fields): void {
  const type = block.string('type');
  if (type === 'text' || type === 'refusal') reader.text(speaker, block, type);
  else if (type === 'file') readFile(reader, speaker, block.object('file') ?? block);
  else if (type === 'input_audio') readAudio(reader, speaker, block.requiredObject(type));
  else if (type === 'image_url' || type === 'video_url' || type === 'audio_url') {
    const media = block.ifObject(type);
    reader.attachment(speaker, located(media ? media.string('url') : block.string(type)));
  } else if (type !== 'thinking' || speaker.role !== 'assistant') reader.unknown(speaker, block);
}

function readTools(reader: RequestReader, body: Fields, model: string): void {
  const tools = body.list('tools').map((tool) => readTool(reader, tool));
  const functions = body.list('functions').map((declared) => reader.offer(definition(declared), declared.path));
  reader.declared.push(
    toolList(body, 'tools', tools, ['tool_choice', 'parallel_tool_calls']),
    toolList(body, 'functions', functions, ['function_call']),
  );
  for (const [field, name] of HOSTED_FIELDS) {
    if (body.has(field)) reader.tools.push(hostedTool(name, { [field]: body.get(field) }));
  }
  const search = body.list('plugins').find((plugin) => plugin.get('id') === 'web' && plugin.get('enabled') !== false);
  if (search || (SEARCH_MODEL.test(model) && !body.has('web_search_options'))) {
    reader.tools.push(hostedTool('web_search', search?.value ?? { model }));
  }
}

const definition = (declared: Fields) => ({
  name: declared.requiredString('name'),
  description: declared.string('description'),
  // Some servers also take Anthropic's form of a declaration.
  schema: declared.get('parameters') ?? declared.get('input_schema'),
});

function readTool(reader: RequestReader, tool: Fields): Declared {
  const type = tool.string('type') ?? 'function';
  if (type === 'function' || type === 'custom') return reader.offer(definition(tool.object(type) ?? tool), tool.path);
  return reader.offer(hostedTool(hostedName(type), tool.value), tool.path);
}
