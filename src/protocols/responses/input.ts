// Reads `input` and whatever else a request puts before the model.
import { earlierCall } from '../shared/calls.ts';
import type { Fields } from '../shared/fields.ts';
import { readAudio, readFile } from '../shared/openai.ts';
import { located, type RequestReader, type Speaker, SYSTEM, speakerOf, USER } from '../shared/reader.ts';
import { callHead, callOf, hostedSource, isCall, isInert } from './shapes.ts';
import type { ToolReader } from './tools.ts';

export const typeOf = (item: Fields): string =>
  item.string('type') ?? (item.has('role') ? 'message' : 'item_reference');

export const itemsOf = (body: Fields): readonly Fields[] =>
  typeof body.get('input') === 'string' ? [] : body.list('input');

export function conversationId(body: Fields): string | undefined {
  const conversation = body.ifObject('conversation');
  return conversation ? conversation.requiredString('id') : body.string('conversation');
}

export function readInput(reader: RequestReader, tools: ToolReader, body: Fields): void {
  readContent(reader, SYSTEM, body, 'instructions');
  readPrompt(reader, body.object('prompt'));
  reader.stored(body.string('previous_response_id'));
  reader.stored(conversationId(body));
  reader.turn++;
  if (typeof body.get('input') === 'string') reader.text(USER, body, 'input');
  let followsModel = true;
  let opened = false;
  for (const item of itemsOf(body)) {
    const type = typeOf(item);
    // The model's turn is one message in other formats, and several items here.
    const byModel = type === 'reasoning' || isCall(type) || item.get('role') === 'assistant';
    if (!(byModel && followsModel)) reader.turn++;
    followsModel = byModel;
    opened ||= item.get('role') === 'user';
    // Reasoning repeats what the model had read. That is known only when the request holds the turn that led to it.
    if (type !== 'reasoning') readItem(reader, tools, type, item);
    else if (!opened) reader.stored(item.string('id') ?? type);
  }
}

function readPrompt(reader: RequestReader, prompt: Fields | undefined): void {
  reader.stored(prompt?.requiredString('id'));
  const variables = prompt?.object('variables');
  if (!variables) return;
  const source = { source_type: 'prompt_variable' };
  // A variable may fill in a single word of the template, so it is read but not wrapped.
  for (const value of Object.values(variables.value)) {
    if (typeof value === 'string') reader.label(USER, value, source);
  }
  for (const block of variables.objects()) {
    if (block.get('type') === 'input_text') reader.label(USER, block.requiredString('text'), source);
    else readBlock(reader, USER, block);
  }
}

function readItem(reader: RequestReader, tools: ToolReader, type: string, item: Fields): void {
  if (type === 'additional_tools' || type === 'configuration_update' || type === 'tool_search_output') {
    tools.readItem(item);
    return;
  }
  const hosted = hostedSource(type, item);
  if (type === 'message') readContent(reader, speakerOf(item.requiredString('role')), item, 'content');
  else if (hosted) reader.hosted(hosted, item);
  else if (type === 'function_call') reader.call(earlierCall(callHead(type, item), item, 'arguments'));
  else if (isCall(type)) reader.call(callOf(type, item));
  else if (type === 'item_reference') reader.stored(item.requiredString('id'));
  else if (type === 'compaction') reader.stored(item.string('id') ?? type);
  else if (type.endsWith('_output') && isCall(type.slice(0, -'_output'.length))) readOutput(reader, item);
  else if (!isInert(type)) reader.unknown({ role: 'tool' }, item);
}

function readOutput(reader: RequestReader, item: Fields): void {
  const speaker = reader.resultOf(item.string('call_id') ?? item.string('id'));
  const single = item.ifObject('output');
  if (single) readBlock(reader, speaker, single);
  else readContent(reader, speaker, item, 'output');
}

function readContent(reader: RequestReader, speaker: Speaker, owner: Fields, name: string): void {
  reader.content(speaker, owner, name, (block) => readBlock(reader, speaker, block));
}

function readBlock(reader: RequestReader, speaker: Speaker, block: Fields): void {
  const type = block.string('type');
  if (type === 'input_text' || type === 'output_text' || type === 'text') reader.text(speaker, block, 'text');
  else if (type === 'refusal') reader.text(speaker, block, type);
  else if (type === 'input_file') readFile(reader, speaker, block);
  else if (type === 'input_audio') readAudio(reader, speaker, block.object(type) ?? block);
  else if (type === 'input_image' || type === 'computer_screenshot') {
    reader.stored(block.string('file_id'));
    if (block.has('image_url')) reader.attachment(speaker, located(block.string('image_url')));
  } else if (type === undefined && speaker.role === 'tool' && block.has('stdout')) {
    for (const name of ['stdout', 'stderr']) if (block.get(name)) reader.text(speaker, block, name);
  } else reader.unknown(speaker, block);
}
