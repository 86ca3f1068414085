import { describe, expect, test } from 'vitest';
import { SluisError } from '../../src/errors.ts';
import { outputText, responseEvents, responseOf, typed } from '../support/provider-formats.ts';
import { allow, answerFor, deny, denyMail, eventsOf, NOTICE, readRequest, relay } from './harness.ts';

const STREAM = { protocol: 'responses', stream: true };
const called = (name) => ({ id: `fc_${name}`, type: 'function_call', call_id: `call_${name}`, name, arguments: '{}' });
const said = (text) => ({ id: 'msg_1', type: 'message', role: 'assistant', content: [outputText(text)] });
const item = (type, rest) => ({ id: 'item_1', type, call_id: 'call_1', status: 'completed', ...rest });

describe.each([false, true])('stream %s', (stream) => {
  const form = { ...STREAM, stream };
  const outputOf = (wire) => (stream ? eventsOf(wire).at(-1).response : JSON.parse(wire)).output;
  function play(output, decide = allow, body = {}) {
    const response = responseOf(output);
    const result = relay(form, stream ? typed(responseEvents(response)) : response, decide, body);
    return { ...result, output: outputOf(result.wire) };
  }

  test.each([
    [
      item('custom_tool_call', { namespace: 'functions', name: 'exec', input: 'a()' }),
      'functions.exec',
      { input: 'a()' },
    ],
    [item('shell_call', { action: { commands: ['ls'] } }), 'shell', { commands: ['ls'] }],
    [item('local_shell_call', { action: { command: ['ls'] } }), 'local_shell', { command: ['ls'] }],
    [item('apply_patch_call', { operation: { path: 'a' } }), 'apply_patch', { path: 'a' }],
    [item('computer_call', { actions: [{ type: 'wait' }] }), 'computer', { actions: [{ type: 'wait' }] }],
    [item('tool_search_call', { execution: 'client', arguments: { q: 'a' } }), 'tool_search', { q: 'a' }],
    [item('video_read_call', { execution: 'client', video_id: 'v' }), 'video_read', { video_id: 'v' }],
    [
      item('mcp_approval_request', { server_label: 'crm', name: 'a', arguments: '{}' }),
      'mcp.crm',
      { name: 'a', arguments: '{}' },
    ],
  ])('$type is a call, which can be released, withheld or approved later', (call, tool, args) => {
    const { output, proposal } = play([call]);
    expect(output).toEqual([call]);
    expect(proposal.calls).toMatchObject([{ tool, args }]);
    const denied = play([call], deny);
    expect(denied.wire).not.toContain(call.type);
    expect(JSON.parse(denied.repair).missing).toEqual([expect.stringMatching(/_(output|response)"/)]);
    const { codec, take } = answerFor(form);
    codec.compose({ text: '', call: proposal.calls[0] });
    expect(play(outputOf(take())).proposal.calls).toMatchObject([{ tool, args }]);
  });

  test('hosted items pass and taint, and an unknown item is withheld and named', () => {
    const hosted = [item('web_search_call'), { ...item('shell_call', { action: {} }), id: 'item_2' }];
    const tools = [{ type: 'shell', environment: { type: 'container_auto' } }];
    const { output, proposal } = play([...hosted, { type: 'robot_call' }], allow, { tools });
    expect(output).toMatchObject([...hosted, { content: [{ text: NOTICE }] }]);
    expect(proposal.hosted.map(({ call }) => call.tool)).toEqual(['web_search', 'shell']);
    expect(proposal.calls).toMatchObject([{ tool: 'robot_call', malformed: expect.any(String) }]);
  });

  test('a summary of reasoning is checked, and its encrypted content stays', () => {
    const reasoning = (text) => ({ id: 'rs_1', type: 'reasoning', summary: [{ text }], encrypted_content: 'LEAK' });
    expect(play([reasoning('LEAK')]).output).toEqual([reasoning('[cut]')]);
  });

  test('a call without a namespace belongs to `functions`', () => {
    const tools = [{ type: 'namespace', name: 'functions', tools: [{ type: 'function', name: 'wait' }] }];
    expect(play([called('wait')], allow, { tools })).toMatchObject({
      output: [called('wait')],
      proposal: { calls: [{ tool: 'functions.wait' }] },
    });
  });
});

test('indexes and sequence numbers have no gaps after a call is withheld', () => {
  const events = eventsOf(
    relay(STREAM, typed(responseEvents(responseOf([called('send_email'), said('Hi.'), called('a')]))), denyMail).wire,
  );
  expect(events.map(({ sequence_number }) => sequence_number)).toEqual([...events.keys()]);
  const done = events.filter(({ type }) => type === 'response.output_item.done');
  expect(done.map(({ output_index }) => output_index)).toEqual([0, 1, 2]);
  expect(events.at(-1).response.output).toEqual(done.map((event) => event.item));
});

test.each([
  { fault: 'only in the events', streamed: [said('Hi.'), called('a')], final: [said('Hi.')] },
  { fault: 'only in the final response', streamed: [], final: [called('a')] },
  { fault: 'different in the two', streamed: [called('a')], final: [{ ...called('a'), arguments: '{"x":1}' }] },
])('a call that is $fault is withheld', ({ streamed, final }) => {
  const events = [...responseEvents(responseOf(streamed)).slice(0, -1), responseEvents(responseOf(final)).at(-1)];
  const { proposal, wire } = relay(STREAM, typed(events));
  expect(proposal.calls).toMatchObject([{ malformed: expect.stringContaining('disagree') }]);
  expect(wire).not.toContain('function_call');
});

test('a terse server, with only done items and an empty final response, works', () => {
  const done = [said('A LEAK.'), called('a')].map((each) => ({ type: 'response.output_item.done', item: each }));
  const events = [
    { type: 'response.created', response: { id: 'r' } },
    ...done,
    { type: 'response.completed', response: { id: 'r' } },
  ];
  expect(eventsOf(relay(STREAM, typed(events)).wire).at(-1).response.output).toEqual([said('A [cut].'), called('a')]);
});

test('a failed response gives an error event and loses its calls', () => {
  const response = { ...responseOf([called('a')]), status: 'failed', error: { code: 'server_error', message: 'No.' } };
  const { codec, feed, take } = answerFor(STREAM);
  feed(typed(responseEvents(response)));
  expect(() => codec.end()).toThrow(/with an error/);
  codec.fail(new SluisError('UPSTREAM_INVALID', 'Ours.'));
  expect(eventsOf(take())).toMatchObject([
    { type: 'error', code: 'server_error', message: 'No.' },
    { type: 'response.failed', response: { output: [], error: response.error } },
  ]);
});

test('a replayed notice loses its id, and the reasoning that led to the withheld call', () => {
  const reasoning = { id: 'rs_1', type: 'reasoning', summary: [] };
  const { wire, repair } = relay({ protocol: 'responses' }, responseOf([reasoning, called('a')]), deny);
  const { output } = JSON.parse(wire);
  const replay = (input) =>
    JSON.parse(readRequest(STREAM, { input }).rewritten({ repairs: new Map([[output[1].id, repair]]) })).input;
  expect(replay(output)).toEqual([{ ...output[1], id: undefined }]);
  expect(replay(output.map(({ id }) => ({ type: 'item_reference', id })))).toEqual([
    { role: 'assistant', content: NOTICE },
  ]);
});

test("an item that starts as the provider's cannot end as a call for the client", () => {
  const events = responseEvents(responseOf([item('tool_search_call', { execution: 'client', arguments: {} })]));
  events[1].item.execution = 'server';
  expect(() => relay(STREAM, typed(events))).toThrow(/execution changes/);
});

test('a call withheld without a notice still gets its output in the repair', () => {
  const { codec, feed } = answerFor(STREAM);
  feed(typed(responseEvents(responseOf([called('a'), called('b')]))));
  const { repair } = codec.release({ calls: [codec.end().calls[0], null], notice: '' });
  expect(JSON.parse(repair).missing).toEqual([expect.stringContaining('call_b')]);
});
