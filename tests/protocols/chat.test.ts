import { expect, test } from 'vitest';
import { sse } from '../support/provider-formats.ts';
import { allow, answerFor, deny, denyMail, eventsOf, NOTICE, relay } from './harness.ts';

const STREAM = { protocol: 'chat', stream: true };
const WHOLE = { protocol: 'chat' };
const chunk = (delta, finish_reason = null, index = 0) => sse({ id: 'c', choices: [{ index, delta, finish_reason }] });
const piece = (name, json, rest = {}) => chunk({ tool_calls: [{ ...rest, function: { name, arguments: json } }] });
const END = chunk({}, 'tool_calls');
const entry = (name, rest = {}) => ({ id: name, type: 'function', function: { name, arguments: '{}' }, ...rest });
const choicesOf = (wire) => eventsOf(wire).flatMap(({ choices }) => choices);

test.each([
  { quirk: 'no index or id', events: [piece('a', '{"x":'), piece(null, '1}'), piece('b', '{}')] },
  {
    quirk: 'index 0 for all',
    events: [piece('a', '{"x":1}', { index: 0, id: '1' }), piece('b', '{}', { index: 0, id: '2' })],
  },
  {
    quirk: 'one id for all',
    events: [piece('a', '{"x":1}', { index: 0, id: '1' }), piece('b', '{}', { index: 1, id: '1' })],
  },
  {
    quirk: 'arguments as an object or absent',
    events: [piece('a', { x: 1 }, { index: 0 }), piece('b', null, { index: 1 })],
  },
  {
    quirk: 'interleaved fragments from index 1',
    events: [
      piece('a', '{"x"', { index: 1 }),
      piece('b', '{', { index: 5 }),
      piece('', ':1}', { index: 1 }),
      piece('', '}', { index: 5 }),
    ],
  },
  {
    quirk: 'name and id in every fragment',
    events: [
      piece('a', '{"x":', { index: 0, id: '1' }),
      piece('a', '1}', { index: 0, id: '1' }),
      piece('a', '', { index: 0, id: '1' }),
      piece('b', '{}', { index: 1 }),
    ],
  },
  {
    quirk: 'an opening chunk without choices',
    events: [sse({ id: '', choices: [] }), piece('a', '{"x":1}'), piece('b', '{}')],
  },
])('a server with $quirk, and no [DONE], gives whole calls with dense indexes', ({ events }) => {
  const { wire } = relay(STREAM, [...events, END]);
  const [{ delta }] = choicesOf(wire);
  expect(delta).toMatchObject({
    role: 'assistant',
    tool_calls: [
      { index: 0, type: 'function', function: { name: 'a', arguments: '{"x":1}' } },
      { index: 1, type: 'function', function: { name: 'b', arguments: '{}' } },
    ],
  });
  expect(new Set(delta.tool_calls.map(({ id }) => id).filter(Boolean)).size).toBe(2);
  expect(wire.endsWith('data: [DONE]\n\n')).toBe(true);
});

test.each([
  { fault: 'cut-off arguments', events: [piece('a', '{"x":"y'), END] },
  { fault: 'the token limit', events: [piece('a', ''), chunk({}, 'length')] },
  { fault: 'a name that changes', events: [piece('a', '{', { index: 0 }), piece('b', '}', { index: 0 }), END] },
  { fault: 'no name', events: [piece(null, '{}'), END] },
  { fault: 'an unknown type', events: [piece('a', '{}', { type: 'novel' }), END] },
])('a call with $fault is malformed', ({ events }) => {
  expect(relay(STREAM, events).proposal.calls).toMatchObject([{ malformed: expect.any(String) }]);
});

test('one chunk with role, text, a call and the finish reason is split', () => {
  const { wire } = relay(STREAM, chunk({ role: 'assistant', content: 'Hi.', tool_calls: [entry('a')] }, 'stop'), deny);
  expect(choicesOf(wire).map(({ delta, finish_reason }) => [delta.content, delta.tool_calls, finish_reason])).toEqual([
    ['Hi.', undefined, null],
    [`\n\n${NOTICE}`, undefined, null],
    [undefined, undefined, 'stop'],
  ]);
});

test('a whole message inside a stream is refused', () => {
  expect(() => relay(STREAM, sse({ choices: [{ message: { tool_calls: [entry('a')] } }] }))).toThrow(/no place/);
});

test('every choice is judged and ends by itself', () => {
  const events = [
    chunk({ tool_calls: [entry('a')] }, 'tool_calls'),
    chunk({ tool_calls: [entry('send_email')] }, 'tool_calls', 1),
  ];
  const choices = choicesOf(relay(STREAM, events, denyMail).wire);
  expect(choices.filter(({ finish_reason }) => finish_reason).map(({ finish_reason }) => finish_reason)).toEqual([
    'tool_calls',
    'stop',
  ]);
  expect(choices.filter(({ delta }) => delta.content)).toMatchObject([{ index: 1 }]);
});

test.each([
  { function_call: { name: 'a', arguments: '{}' } },
  { tool_calls: [{ id: '1', type: 'custom', custom: { name: 'a', input: 'free text' } }] },
  { tool_calls: [entry('a', { extra_content: { google: { thought_signature: 'sig' } } })] },
])('%j is released as it came, or withheld', (call) => {
  const body = {
    choices: [{ message: { role: 'assistant', content: null, ...call }, finish_reason: 'function_call' }],
  };
  expect(JSON.parse(relay(WHOLE, body).wire)).toEqual(body);
  expect(choicesOf(relay(STREAM, chunk(call, 'stop')).wire)[0].delta).toMatchObject(call);
  expect(JSON.parse(relay(WHOLE, body, deny).wire).choices).toEqual([
    { message: { role: 'assistant', content: NOTICE }, finish_reason: 'stop' },
  ]);
});

test('calls that depend on the signature of the first stay together', () => {
  const signed = entry('a', { extra_content: { google: { thought_signature: 'sig' } } });
  const { proposal } = relay(WHOLE, { choices: [{ message: { tool_calls: [signed, entry('b')] } }] });
  expect(proposal.together).toEqual([[0, 1]]);
});

test.each([
  { refusal: 'LEAK' },
  { reasoning_content: 'LEAK' },
  { reasoning: 'LEAK', reasoning_details: [{ type: 'reasoning.text', text: 'LEAK' }] },
  { audio: { transcript: 'LEAK' } },
  {
    content: [
      { type: 'thinking', thinking: [{ type: 'text', text: 'LEAK' }] },
      { type: 'text', text: 'LEAK' },
    ],
  },
])('the text in %j is checked', (message) => {
  const checked = JSON.parse(JSON.stringify(message).replaceAll('LEAK', '[cut]'));
  expect(JSON.parse(relay(WHOLE, { choices: [{ message }] }).wire).choices[0].message).toEqual(checked);
  expect(choicesOf(relay(STREAM, chunk(message, 'stop')).wire)[0].delta).toEqual(checked);
});

test('a search that the provider may have run taints the answer', () => {
  const { proposal } = relay(WHOLE, { choices: [{ message: { content: 'Hi.' } }] }, allow, { web_search_options: {} });
  expect(proposal.hosted).toMatchObject([{ kind: 'result', call: { tool: 'web_search' } }]);
});

test('a stream that ends without a finish reason or [DONE] was cut off', () => {
  const { codec, feed } = answerFor(STREAM);
  feed(piece('a', '{}'));
  expect(() => codec.end()).toThrow(/ends too early/);
});

test('the role comes once, however often the model is asked', () => {
  const { request, codec, feed, take } = answerFor(STREAM);
  const turn = [
    chunk({ role: 'assistant', content: 'Hi.' }),
    chunk({ role: 'assistant', tool_calls: [entry('a')] }, 'stop'),
  ];
  let wire = feed(turn);
  codec.end();
  codec.retry(request.document, ['No.']);
  wire += feed(turn);
  codec.release({ calls: codec.end().calls, notice: '' });
  expect((wire + take()).match(/"role"/g)).toHaveLength(1);
});
