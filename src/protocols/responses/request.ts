import type { JsonDocument } from '../../text/json.ts';
import { Fields } from '../shared/fields.ts';
import { endUser, forcesTool, isJsonFormat } from '../shared/openai.ts';
import { RequestReader, refused, setTo } from '../shared/reader.ts';
import type { Target, WireRequest } from '../types.ts';
import { ResponsesAnswer } from './answer.ts';
import { readInput } from './input.ts';
import { repaired } from './repair.ts';
import { ResponsesStream } from './stream.ts';
import { ToolReader } from './tools.ts';

export function readRequest(document: JsonDocument, { path }: Target): WireRequest {
  const body = Fields.ofRequest(document);
  if (body.flag('background'))
    throw refused('background', 'the answer would be fetched by a route that is not inspected');
  const reader = new RequestReader();
  const tools = new ToolReader(reader);
  tools.readBody(body);
  readInput(reader, tools, body);
  const stream = body.flag('stream') ?? false;
  const jsonAnswer = isJsonFormat(body.object('text')?.object('format'));
  const conversation = reader.conversation(body.string('model') ?? '');
  const asked = { body, conversation, namespaces: tools.namespaces };
  return {
    conversation,
    stream,
    jsonAnswer,
    takesText: !jsonAnswer && !forcesTool(body),
    user: endUser(body),
    stored: body.flag('store') !== false || body.has('conversation'),
    rewrite(rewrite) {
      const edits = repaired(body, rewrite, reader.edits(rewrite));
      if (rewrite.model) edits.push(setTo(['model'], rewrite.model));
      return { edits, path };
    },
    answer: (outlet) => new (stream ? ResponsesStream : ResponsesAnswer)(outlet, asked),
  };
}
