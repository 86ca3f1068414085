import type { ToolCall } from '../../conversation/types.ts';
import type { JsonDocument } from '../../text/json.ts';
import { earlierCall } from '../shared/calls.ts';
import { Fields } from '../shared/fields.ts';
import { ASSISTANT, insertAt, RequestReader, refused, type Speaker, SYSTEM, setTo, USER } from '../shared/reader.ts';
import type { Target, WireRequest } from '../types.ts';
import { GeminiAnswer } from './answer.ts';
import { callHead, hostedSource, unknownField } from './parts.ts';
import { GeminiStream } from './stream.ts';
import { readTools } from './tools.ts';

const MODEL = /(?<=\/(?:models|tunedModels)\/)[^/:]+(?=:\w+$)/;

/** Keys that only make an object of a tool's result, as the format demands. Any other key is a part of the result. */
const ENVELOPE = /^(?:output|result|response|content|error|text|message|data|value|return_value)$/;

export function readRequest(document: JsonDocument, { path, query }: Target): WireRequest {
  const outer = Fields.ofRequest(document, 'protobuf');
  const body = (path.endsWith(':countTokens') && outer.object('generateContentRequest')) || outer;
  if (!body.has('contents')) throw body.invalid('is missing', 'contents');
  const stream = query.get('alt') === 'sse';
  if (!stream && path.endsWith(':streamGenerateContent')) throw outer.invalid('can be streamed only with `?alt=sse`');
  const calling = body.object('toolConfig')?.object('functionCallingConfig');
  if (calling?.get('streamFunctionCallArguments'))
    throw refused('streamFunctionCallArguments', 'calls are judged whole');
  const reader = new RequestReader();
  new ContentReader(reader).readAll(body);
  readTools(reader, body);
  const jsonAnswer = asksForJson(body.object('generationConfig'));
  const conversation = reader.conversation(MODEL.exec(path)?.[0] ?? '');
  return {
    conversation,
    stream,
    jsonAnswer,
    takesText: !jsonAnswer && calling?.string('mode')?.toUpperCase() !== 'ANY',
    stored: false,
    rewrite(rewrite) {
      const edits = reader.edits(rewrite);
      if (rewrite.leadingUserText) {
        if (body.ifObject('contents')) throw body.invalid('must be a list', 'contents');
        edits.push(insertAt([...body.at('contents'), 0], { role: 'user', parts: [{ text: rewrite.leadingUserText }] }));
      }
      if (!rewrite.model) return { edits, path };
      if (body.has('model')) edits.push(setTo(body.at('model'), `models/${rewrite.model}`));
      return { edits, path: path.replace(MODEL, encodeURIComponent(rewrite.model)) };
    },
    answer: (outlet) => new (stream ? GeminiStream : GeminiAnswer)(outlet, conversation),
  };
}

const asksForJson = (config: Fields | undefined): boolean =>
  config !== undefined &&
  (config.get('responseMimeType') === 'application/json' ||
    config.has('responseSchema') ||
    config.has('responseJsonSchema'));

class ContentReader {
  readonly #reader: RequestReader;
  /** By tool, the calls without an id of the model's last turn, and how many of them have their result. */
  readonly #unanswered = new Map<string, { calls: ToolCall[]; answered: number }>();

  constructor(reader: RequestReader) {
    this.#reader = reader;
  }

  readAll(body: Fields): void {
    const reader = this.#reader;
    if (typeof body.get('systemInstruction') === 'string') reader.text(SYSTEM, body, 'systemInstruction');
    else for (const part of body.object('systemInstruction')?.list('parts') ?? []) this.#readPart(SYSTEM, part);
    reader.stored(body.string('cachedContent'));
    if (body.has('continuationToken')) reader.stored('continuation');
    let previous = SYSTEM;
    for (const content of body.list('contents')) {
      const role = content.string('role')?.toLowerCase() || 'user';
      const speaker: Speaker = role === 'user' ? USER : role === 'model' ? ASSISTANT : { role: 'tool' };
      // SDKs keep a streamed turn as one content per chunk.
      if (speaker !== ASSISTANT || previous !== ASSISTANT) reader.turn++;
      if (speaker === ASSISTANT && previous !== ASSISTANT) this.#unanswered.clear();
      for (const part of content.list('parts')) this.#readPart(speaker, part);
      previous = speaker;
    }
  }

  #readPart(speaker: Speaker, part: Fields): void {
    const reader = this.#reader;
    const byModel = speaker === ASSISTANT;
    if (!byModel || !part.get('thought')) reader.text(speaker, part, 'text');
    this.#readMedia(speaker, part);
    const call = part.object('functionCall');
    if (call && byModel) this.#readCall(earlierCall(callHead(call), call, 'args'));
    const response = part.object('functionResponse');
    if (response) this.#readResponse(response);
    const hosted = hostedSource(part);
    if (hosted) reader.hosted(hosted, part);
    const misplaced = !byModel && (call || part.has('executableCode') || part.has('toolCall'));
    if (misplaced || unknownField(part)) reader.unknown(speaker, part);
  }

  #readMedia(speaker: Speaker, part: Fields): void {
    const inline = part.object('inlineData');
    if (inline) {
      const [mediaType, name] = [inline.string('mimeType'), inline.string('displayName')];
      this.#reader.attachment(speaker, { mediaType, name, base64: inline.string('data') });
    }
    const file = part.object('fileData');
    const url = file?.string('fileUri');
    if (!url) return;
    if (/^(?:https:\/\/generativelanguage\.googleapis\.com\/\w+\/)?files\/[\w-]+$/.test(url)) this.#reader.stored(url);
    else this.#reader.attachment(speaker, { mediaType: file?.string('mimeType'), url });
  }

  #readCall(call: ToolCall): void {
    this.#reader.call(call);
    if (call.id) return;
    const waiting = this.#unanswered.get(call.tool) ?? { calls: [], answered: 0 };
    this.#unanswered.set(call.tool, waiting);
    waiting.calls.push(call);
  }

  #readResponse(answer: Fields): void {
    const reader = this.#reader;
    const speaker = this.#speakerOf(answer);
    const response = answer.object('response');
    const [key = '', ...others] = Object.keys(response?.value ?? {});
    if (!response) reader.opaque(speaker, 'result', '');
    else if (others.length > 0 || !ENVELOPE.test(key))
      reader.structured(speaker, answer, 'response', (output) => ({ output }));
    else if (typeof response.get(key) === 'string') reader.text(speaker, response, key);
    else reader.structured(speaker, response, key, (text) => text);
    for (const part of answer.list('parts')) this.#readPart(speaker, part);
  }

  #speakerOf(answer: Fields): Speaker {
    const byId = this.#reader.resultOf(answer.string('id'));
    const waiting = this.#unanswered.get(answer.string('name') ?? '');
    return byId.call || !waiting ? byId : { role: 'tool', call: waiting.calls[waiting.answered++] };
  }
}
