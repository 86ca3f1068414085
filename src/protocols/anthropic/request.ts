import type { Provenance } from '../../conversation/types.ts';
import type { JsonDocument } from '../../text/json.ts';
import { earlierCall } from '../shared/calls.ts';
import { Fields } from '../shared/fields.ts';
import {
  ASSISTANT,
  insertAt,
  RequestReader,
  refused,
  type Speaker,
  SYSTEM,
  setTo,
  speakerOf,
} from '../shared/reader.ts';
import type { Target, WireRequest } from '../types.ts';
import { AnthropicAnswer } from './answer.ts';
import { callHead, hostedSource, isInert, isThinking } from './blocks.ts';
import { AnthropicStream } from './stream.ts';
import { readAddition, readTools } from './tools.ts';

export function readRequest(document: JsonDocument, { path }: Target): WireRequest {
  const body = Fields.ofRequest(document);
  if (!body.has('messages')) throw body.invalid('is missing', 'messages');
  if (body.has('thread')) throw refused('thread', 'the provider would keep a withheld call in it');
  const reader = new RequestReader();
  readTools(reader, body);
  readMessage(reader, SYSTEM, body, 'system');
  readUnseen(reader, body);
  for (const message of body.list('messages')) {
    reader.turn++;
    readMessage(reader, speakerOf(message.requiredString('role')), message, 'content');
  }
  const stream = body.flag('stream') ?? false;
  const jsonAnswer = body.has('output_format') || (body.object('output_config')?.has('format') ?? false);
  const choice = body.object('tool_choice')?.get('type');
  const conversation = reader.conversation(body.string('model') ?? '');
  return {
    conversation,
    stream,
    jsonAnswer,
    takesText: !jsonAnswer && choice !== 'any' && choice !== 'tool',
    user: body.object('metadata')?.string('user_id'),
    stored: false,
    rewrite(rewrite) {
      const edits = reader.edits(rewrite);
      if (rewrite.leadingUserText)
        edits.push(insertAt(['messages', 0], { role: 'user', content: rewrite.leadingUserText }));
      if (rewrite.model) edits.push(setTo(['model'], rewrite.model));
      return { edits, path };
    },
    answer: (outlet) => new (stream ? AnthropicStream : AnthropicAnswer)(outlet, conversation),
  };
}

function readUnseen(reader: RequestReader, body: Fields): void {
  const container = body.ifObject('container');
  reader.stored(container ? container.string('id') : body.string('container'));
  for (const skill of container?.list('skills') ?? []) reader.stored(skill.string('skill_id'));
  if (body.object('resumption')?.has('token')) reader.stored('resumption');
}

function readMessage(reader: RequestReader, speaker: Speaker, owner: Fields, name: string): void {
  reader.content(speaker, owner, name, (block) => readBlock(reader, speaker, block));
}

function readBlock(reader: RequestReader, speaker: Speaker, block: Fields): void {
  const type = block.string('type') ?? '';
  if (type === 'text') reader.text(speaker, block, 'text');
  else if (type === 'tool_result') readMessage(reader, reader.resultOf(block.string('tool_use_id')), block, 'content');
  else if (type === 'container_upload') reader.stored(block.string('file_id'));
  else if (type === 'compaction') readCompaction(reader, block);
  else if (type === 'tool_addition') readAddition(reader, block);
  else if (speaker.role === 'assistant') readModelBlock(reader, type, block);
  else if (type === 'image' || type === 'document' || type === 'search_result') readDocument(reader, speaker, block);
  else if (type !== 'tool_removal' && type !== 'tool_reference') reader.unknown(speaker, block);
}

function readModelBlock(reader: RequestReader, type: string, block: Fields): void {
  const hosted = hostedSource(type);
  if (type === 'tool_use') reader.call(earlierCall(callHead(block), block, 'input'));
  else if (hosted) reader.hosted(hosted, block);
  else if (!isThinking(type) && !isInert(type)) reader.unknown(ASSISTANT, block);
}

/** The tool results that it sums up are gone, and their influence is not. */
function readCompaction(reader: RequestReader, block: Fields): void {
  for (const change of block.list('tool_changes')) readAddition(reader, change);
  reader.opaque({ role: 'tool' }, 'unknown', block.string('content') ?? '');
}

function readDocument(reader: RequestReader, speaker: Speaker, block: Fields): void {
  const found = block.get('type') === 'search_result';
  const origin: Partial<Provenance> = found
    ? { source_type: 'search_result', source_uri: block.string('source') }
    : { source_type: 'document' };
  // A title is shown with citations, so it is read but not wrapped.
  const label = [block.string('title'), origin.source_uri].filter(Boolean).join('\n');
  if (label) reader.label(speaker, label, origin);
  reader.document(speaker, block, 'context', origin);
  const start = reader.parts.length;
  readSource(reader, speaker, block, origin);
  if (block.object('citations')?.get('enabled')) reader.keepForCitations(start);
}

function readSource(reader: RequestReader, speaker: Speaker, block: Fields, origin: Partial<Provenance>): void {
  const found = block.get('type') === 'search_result';
  const source = found ? block : block.requiredObject('source');
  const type = found ? 'content' : source.string('type');
  if (type === 'text') reader.document(speaker, source, 'data', origin);
  else if (type === 'content') readPassages(reader, speaker, source, origin);
  else if (type === 'file') reader.stored(source.requiredString('file_id'));
  else if (type !== 'base64' && type !== 'url') reader.unknown(speaker, block);
  else {
    const [mediaType, base64, url] = [source.string('media_type'), source.string('data'), source.string('url')];
    reader.attachment(speaker, { mediaType, base64, url, name: block.string('title') });
  }
}

function readPassages(reader: RequestReader, speaker: Speaker, source: Fields, origin: Partial<Provenance>): void {
  if (typeof source.get('content') === 'string') {
    reader.document(speaker, source, 'content', origin);
    return;
  }
  for (const passage of source.list('content')) {
    if (passage.get('type') === 'text') reader.document(speaker, passage, 'text', origin);
    else readBlock(reader, speaker, passage);
  }
}
