import { describe, expect, test } from 'vitest';
import { messageEvents, messageOf, typed } from '../support/provider-formats.ts';
import { allow, deny, denyMail, eventsOf, NOTICE, readRequest, relay, wrapAll } from './harness.ts';

const STREAM = { protocol: 'anthropic', stream: true };
const use = (name, rest = {}) => ({ type: 'tool_use', id: `toolu_${name}`, name, input: { a: 1 }, ...rest });
const thinking = (text) => ({ type: 'thinking', thinking: text, signature: 'sig' });

/** Puts the blocks of a stream together, and insists on indexes without gaps. */
function assemble(wire) {
  const content = [];
  for (const { type, index, content_block, delta, incomplete } of eventsOf(wire)) {
    if (type === 'content_block_start') expect(content.push(content_block) - 1).toBe(index);
    if (incomplete) content.pop();
    if (type !== 'content_block_delta') continue;
    if (delta.partial_json) content[index].input = JSON.parse(delta.partial_json);
    for (const name of ['text', 'thinking', 'signature']) if (name in delta) content[index][name] += delta[name];
  }
  return content;
}

describe.each([false, true])('stream %s', (stream) => {
  function play(content, decide = allow, rest = {}) {
    const message = { ...messageOf(content), ...rest };
    const { wire, proposal } = relay(
      { ...STREAM, stream },
      stream ? typed(messageEvents(message, 99)) : message,
      decide,
    );
    return { proposal, content: stream ? assemble(wire) : JSON.parse(wire).content };
  }

  test('signed thinking passes untouched, also when it is empty', () => {
    const blocks = [thinking(''), { type: 'redacted_thinking', data: 'x' }, thinking('LEAK')];
    expect(play([...blocks, use('a')], deny).content).toEqual([...blocks, { type: 'text', text: NOTICE }]);
  });

  test('thinking after a withheld call goes with it', () => {
    const blocks = [use('a'), thinking('one'), use('send_email'), thinking('two'), use('b')];
    expect(play(blocks).content).toEqual(blocks);
    expect(play(blocks, denyMail).content).toEqual([
      { type: 'text', text: NOTICE },
      use('a'),
      thinking('one'),
      use('b'),
    ]);
  });

  test("a toolset's call is named with its toolset, and keeps its other fields", () => {
    const block = use('navigate', { toolset_name: 'browser', caller: { type: 'direct' } });
    expect(play([block])).toMatchObject({ content: [block], proposal: { calls: [{ tool: 'browser.navigate' }] } });
    const { tools } = readRequest(STREAM, { tools: [{ type: 'browser_toolset_20260801' }] });
    expect(tools).toContainEqual({ name: 'browser.navigate' });
  });

  test('hosted tools pass, and their results count as untrusted', () => {
    const blocks = [use('web_search', { type: 'server_tool_use' }), { type: 'web_search_tool_result', content: [] }];
    expect(play(blocks)).toMatchObject({
      content: blocks,
      proposal: { calls: [], hosted: [{ call: { tool: 'web_search' } }] },
    });
  });

  test('an unknown block is withheld and named', () => {
    const { content, proposal } = play([{ type: 'robot_use', arm: 1 }]);
    expect(content).toEqual([{ type: 'text', text: NOTICE }]);
    expect(proposal.calls).toMatchObject([{ tool: 'robot_use', malformed: expect.any(String) }]);
  });

  test('a call that ran into the token limit is withheld', () => {
    const { proposal } = play([use('a'), use('b')], allow, { stop_reason: 'max_tokens' });
    expect(proposal.calls.map(({ malformed }) => malformed)).toEqual([undefined, 'The call was cut off.']);
  });
});

const [START, ...ENDING] = messageEvents({ ...messageOf([]), stop_reason: 'tool_use' });
const whole = (index, content_block, stop = {}) => [
  { type: 'content_block_start', index, content_block },
  { type: 'content_block_stop', index, ...stop },
];

test.each([
  { place: 'message_start', events: [{ ...START, message: messageOf([use('a')]) }] },
  { place: 'content_block_start', events: [START, ...whole(0, use('a'))] },
])('a call that comes whole in $place is judged, and written with a delta', ({ events }) => {
  const upstream = typed([...events, ...ENDING]);
  expect(relay(STREAM, upstream, deny).wire).not.toContain('toolu_a');
  expect(relay(STREAM, upstream).wire).toContain('"partial_json":"{\\"a\\":1}"');
});

test.each([use('a'), { type: 'text', text: 'Half' }])(
  'a fallback block takes the index of an incomplete $type',
  (block) => {
    const events = [
      START,
      ...whole(0, block, { incomplete: true }),
      ...whole(0, { type: 'fallback' }),
      ...whole(1, use('b')),
      ...ENDING,
    ];
    expect(assemble(relay(STREAM, typed(events)).wire)).toEqual([{ type: 'fallback' }, use('b')]);
  },
);

test('an incomplete call is cleared from an unstreamed answer', () => {
  const incomplete_content = [{ type: 'incomplete_tool_use', name: 'send_email', partial_json: '{"to' }];
  const { wire } = relay({ protocol: 'anthropic' }, { ...messageOf([]), incomplete_content });
  expect(JSON.parse(wire)).toMatchObject({ content: [{ text: NOTICE }], incomplete_content: [] });
});

test('an unknown event passes, unless it may hold a call', () => {
  const events = [START, { type: 'weather', sky: 'blue' }, { type: 'late', block: use('a') }, ...ENDING];
  const { wire, proposal } = relay(STREAM, typed(events));
  expect(wire).toContain('blue');
  expect(wire).not.toContain('toolu_a');
  expect(proposal.calls).toMatchObject([{ tool: 'late event' }]);
});

test('cached tokens count as input', () => {
  const usage = { input_tokens: 1, cache_read_input_tokens: 20, cache_creation_input_tokens: 300, output_tokens: 4 };
  expect(relay({ protocol: 'anthropic' }, { ...messageOf([]), usage }).proposal.usage).toEqual({
    input_tokens: 321,
    output_tokens: 4,
    cache_read_tokens: 20,
    cache_write_tokens: 300,
  });
});

test('a document with citations is not wrapped, which would shift their offsets, but can still be cut', () => {
  const document = { type: 'document', source: { type: 'text', data: 'Text.' }, citations: { enabled: true } };
  const { parts, rewritten } = readRequest(STREAM, { messages: [{ role: 'user', content: [document] }] });
  expect(rewritten({ texts: wrapAll(parts) })).toContain('"Text."');
  expect(rewritten({ texts: [{ part: parts[0], text: 'Cut.' }] })).toContain('"Cut."');
});

test("a remote server's token stays out of the settings that are judged and recorded", () => {
  const server = { name: 'crm', url: 'https://crm.example/mcp' };
  const { tools } = readRequest(STREAM, { mcp_servers: [{ ...server, authorization_token: 'secret' }] });
  expect(tools).toEqual([{ name: 'mcp.crm', hosted: { settings: server } }]);
});
