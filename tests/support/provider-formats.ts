// A model's turn as each provider would send it: `body` unstreamed, `events` streamed.
let serial = 0;
const id = (prefix) => `${prefix}${(++serial).toString().padStart(8, '0')}`;

/** Cuts between code points, as a tokenizer does. `size` is a length, or a list of lengths used in turn. */
export function cut(text, size) {
  const sizes = [size].flat();
  const letters = [...text];
  const pieces = [];
  while (letters.length > 0) pieces.push(letters.splice(0, sizes[pieces.length % sizes.length]).join(''));
  return pieces;
}

/** `args` is an object, or text that goes out as it is. */
const normal = ({ text = '', calls = [], size = 8 }) => ({
  text,
  size,
  calls: calls.map((call) => ({
    id: call.id ?? id('call_'),
    name: call.tool,
    json: typeof call.args === 'string' ? call.args : JSON.stringify(call.args ?? {}),
  })),
});

// Stands for JSON text inside a value, so that big numbers and broken arguments reach the wire.
const verbatim = (json) => `\u0000${Buffer.from(json).toString('hex')}`;
const serialize = (value) =>
  JSON.stringify(value).replace(/"\\u0000([\da-f]*)"/g, (_, hex) => Buffer.from(hex, 'hex').toString());

export const sse = (data, event) =>
  `${event ? `event: ${event}\n` : ''}data: ${typeof data === 'string' ? data : serialize(data)}\n\n`;
export const typed = (events) => events.map((event) => sse(event, event.type));

const CHAT_USAGE = { prompt_tokens: 11, completion_tokens: 7, total_tokens: 18 };
const chatCall = ({ id, name, json }) => ({ id, type: 'function', function: { name, arguments: json } });
const chatReason = (calls) => (calls.length > 0 ? 'tool_calls' : 'stop');

const chat = {
  body({ text, calls }, model) {
    const message = { role: 'assistant', content: text || null, ...(calls[0] && { tool_calls: calls.map(chatCall) }) };
    const choices = [{ index: 0, message, finish_reason: chatReason(calls) }];
    return { id: id('chatcmpl-'), object: 'chat.completion', created: 1, model, choices, usage: CHAT_USAGE };
  },
  events({ text, calls, size }, model) {
    const head = { id: id('chatcmpl-'), object: 'chat.completion.chunk', created: 1, model };
    const chunk = (delta, finish_reason = null) => sse({ ...head, choices: [{ index: 0, delta, finish_reason }] });
    return [
      chunk({ role: 'assistant', content: '' }),
      ...cut(text, size).map((content) => chunk({ content })),
      ...calls.flatMap((call, index) => [
        chunk({ tool_calls: [{ index, ...chatCall({ ...call, json: '' }) }] }),
        ...cut(call.json, size).map((piece) => chunk({ tool_calls: [{ index, function: { arguments: piece } }] })),
      ]),
      chunk({}, chatReason(calls)),
      sse({ ...head, choices: [], usage: CHAT_USAGE }),
      sse('[DONE]'),
    ];
  },
};

export const outputText = (text) => ({ type: 'output_text', text, annotations: [] });

export const responseOf = (output, model = 'model') => ({
  id: id('resp_'),
  object: 'response',
  created_at: 1,
  status: 'completed',
  model,
  output,
  usage: { input_tokens: 11, output_tokens: 7, total_tokens: 18 },
});

function itemEvents(item, output_index, size) {
  const at = { item_id: item.id, output_index };
  const around = (empty, events) => [
    { type: 'response.output_item.added', output_index, item: { ...item, ...empty } },
    ...events.map(([type, fields]) => ({ type: `response.${type}`, ...at, ...fields })),
    { type: 'response.output_item.done', output_index, item },
  ];
  if (item.type === 'function_call') {
    return around({ arguments: '', status: 'in_progress' }, [
      ...cut(item.arguments, size).map((delta) => ['function_call_arguments.delta', { delta }]),
      ['function_call_arguments.done', { arguments: item.arguments }],
    ]);
  }
  if (item.type !== 'message') return around({}, []);
  const [part] = item.content;
  return around({ content: [], status: 'in_progress' }, [
    ['content_part.added', { content_index: 0, part: outputText('') }],
    ...cut(part.text, size).map((delta) => ['output_text.delta', { content_index: 0, delta }]),
    ['output_text.done', { content_index: 0, text: part.text }],
    ['content_part.done', { content_index: 0, part }],
  ]);
}

/** The events, not yet framed, that stream a whole response. */
export const responseEvents = (response, size = 8) =>
  [
    { type: 'response.created', response: { ...response, status: 'in_progress', output: [], usage: null } },
    ...response.output.flatMap((item, index) => itemEvents(item, index, size)),
    { type: `response.${response.status}`, response },
  ].map((event, sequence_number) => ({ ...event, sequence_number }));

const responses = {
  body({ text, calls }, model) {
    const status = 'completed';
    const message = { id: id('msg_'), type: 'message', status, role: 'assistant', content: [outputText(text)] };
    const items = calls.map(({ id: call_id, name, json }) => {
      return { id: id('fc_'), type: 'function_call', status, call_id, name, arguments: json };
    });
    return responseOf(text ? [message, ...items] : items, model);
  },
  events: (turn, model) => typed(responseEvents(responses.body(turn, model), turn.size)),
};

export const messageOf = (content, model = 'model') => ({
  id: id('msg_'),
  type: 'message',
  role: 'assistant',
  model,
  content,
  stop_reason: content.some((block) => block.type === 'tool_use') ? 'tool_use' : 'end_turn',
  stop_sequence: null,
  usage: { input_tokens: 11, output_tokens: 7 },
});

function blockEvents(block, index, size) {
  const deltas = (name, type, text, key = name) => cut(text, size).map((piece) => ({ type, [key]: piece }));
  let [empty, filling] = [{}, []];
  if (block.type === 'text') [empty, filling] = [{ text: '' }, deltas('text', 'text_delta', block.text)];
  if (block.input)
    [empty, filling] = [{ input: {} }, deltas('partial_json', 'input_json_delta', serialize(block.input))];
  if (block.type === 'thinking') {
    empty = { thinking: '', signature: '' };
    filling = [
      ...deltas('thinking', 'thinking_delta', block.thinking),
      { type: 'signature_delta', signature: block.signature },
    ];
  }
  return [
    { type: 'content_block_start', index, content_block: { ...block, ...empty } },
    ...filling.map((delta) => ({ type: 'content_block_delta', index, delta })),
    { type: 'content_block_stop', index },
  ];
}

/** The events, not yet framed, that stream a whole message. */
export const messageEvents = (message, size = 8) => [
  {
    type: 'message_start',
    message: { ...message, content: [], stop_reason: null, usage: { input_tokens: 11, output_tokens: 1 } },
  },
  ...message.content.flatMap((block, index) => blockEvents(block, index, size)),
  {
    type: 'message_delta',
    delta: { stop_reason: message.stop_reason, stop_sequence: null },
    usage: { output_tokens: 7 },
  },
  { type: 'message_stop' },
];

const anthropic = {
  body({ text, calls }, model) {
    const uses = calls.map(({ id, name, json }) => ({ type: 'tool_use', id, name, input: verbatim(json) }));
    return messageOf(text ? [{ type: 'text', text }, ...uses] : uses, model);
  },
  events: (turn, model) => typed(messageEvents(anthropic.body(turn, model), turn.size)),
};

export const geminiChunk = (parts, last = true, modelVersion = 'model') => ({
  candidates: [{ content: { role: 'model', parts }, index: 0, ...(last && { finishReason: 'STOP' }) }],
  usageMetadata: { promptTokenCount: 11, ...(last && { candidatesTokenCount: 7, totalTokenCount: 18 }) },
  modelVersion,
});

const geminiParts = (texts, calls) => [
  ...texts.map((text) => ({ text })),
  ...calls.map(({ id, name, json }) => ({ functionCall: { id, name, args: verbatim(json) } })),
];

const gemini = {
  body: ({ text, calls }, model) => geminiChunk(geminiParts(text ? [text] : [], calls), true, model),
  events: ({ text, calls, size }, model) =>
    geminiParts(cut(text, size), calls).map((part, index, all) =>
      sse(geminiChunk([part], index === all.length - 1, model)),
    ),
};

const FORMATS = { chat, responses, anthropic, gemini };

/** Every protocol, streamed and not. */
export const FORMS = Object.keys(FORMATS).flatMap((protocol) => [false, true].map((stream) => ({ protocol, stream })));

/** The wire text of a turn: one string per event, or the body alone. */
export function wireOf({ protocol, stream, model = 'model' }, turn) {
  const format = FORMATS[protocol];
  return stream ? format.events(normal(turn), model) : [serialize(format.body(normal(turn), model))];
}
