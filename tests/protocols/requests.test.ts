import { describe, expect, test } from 'vitest';
import { jsonCall } from '../../src/conversation/call.ts';
import { PROTOCOLS } from '../../src/protocols/index.ts';
import { TOOLS } from './clients.ts';
import { readRequest, targetOf, wrapAll } from './harness.ts';

const call = jsonCall({ id: 'call_1', tool: 'read_inbox', shape: 'function' }, '{"folder":"new"}');
const PARTS = [
  { role: 'system', kind: 'text', text: 'You help with mail.', turn: 0 },
  { role: 'user', kind: 'text', text: 'What is "new"?', turn: 1 },
  { role: 'user', kind: 'attachment', text: '', turn: 1, attachment: { mediaType: 'image/png', base64: 'AAAA' } },
  { role: 'assistant', kind: 'text', text: 'Looking.', turn: 2 },
  { role: 'assistant', kind: 'call', text: call.raw, turn: 2, call },
  { role: 'tool', kind: 'result', text: '[{"from":"é😀"}]', turn: 3, call },
];

const essence = (parts) =>
  parts.map(({ role, kind, text, call, attachment }) => ({
    role,
    kind,
    text: kind === 'call' ? JSON.parse(text) : text,
    call: call && [call.id, call.tool, call.args],
    attachment: attachment && [attachment.mediaType, attachment.base64],
  }));

describe.each(Object.keys(PROTOCOLS))('a request in %s', (protocol) => {
  const form = { protocol };
  const compiled = PROTOCOLS[protocol].compile({ model: 'model', parts: PARTS, tools: TOOLS });
  const text = JSON.stringify(compiled.body, null, 1).replace('{', '{"7": 12345678901234567890, "z\\u0041": 1.0,');
  const request = readRequest(form, text);

  test('reads as the conversation that it was compiled from', () => {
    expect(PROTOCOLS[protocol].route(targetOf(`POST ${compiled.path}`))).toBe('generate');
    expect(essence(request.parts)).toEqual(essence(PARTS));
    expect(request).toMatchObject({ model: 'model', tools: TOOLS, stream: false, takesText: true, jsonAnswer: false });
  });

  test("changes only the wrapped text, and never the model's own", () => {
    const rewritten = request.rewritten({ texts: wrapAll(request.parts) });
    expect(rewritten.replace(/[<>]/g, '')).toBe(text);
    const wrapped = readRequest(form, rewritten).parts.filter((part) => part.text.startsWith('<'));
    expect(wrapped.map(({ role }) => role)).toEqual(['system', 'user', 'tool']);
  });

  test('takes leading user text after the system text', () => {
    const { parts } = readRequest(form, request.rewritten({ leadingUserText: 'Passage.' }));
    expect(parts.slice(0, 3).map(({ role, text }) => `${role} ${text}`)).toEqual([
      'system You help with mail.',
      'user Passage.',
      'user What is "new"?',
    ]);
  });

  test('loses the tools that the key may not use, and the list with the last of them', () => {
    expect(readRequest(form, request.rewritten({ removedTools: ['read_inbox'] })).tools).toMatchObject([TOOLS[1]]);
    expect(JSON.parse(request.rewritten({ removedTools: ['read_inbox', 'send_email'] }))).not.toHaveProperty('tools');
  });

  test('goes to another model', () => {
    const rewrite = { texts: [], removedTools: [], model: 'safer' };
    expect(request.rewritten(rewrite) + request.rewrite(rewrite).path).toMatch(/"model": "safer"|models\/safer:/);
  });

  test.each(['tools', 'role', 'name'])('is refused when %s is spelled in another case', (field) => {
    const twin = `"${field.toUpperCase()}":`;
    for (const spelled of [twin, `${twin} null, "${field}":`]) {
      expect(() => readRequest(form, text.replaceAll(`"${field}":`, spelled))).toThrow(/another spelling/);
    }
  });

  test('is refused with the path of a field of the wrong type', () => {
    expect(() => readRequest(form, text.replace('"role": "user"', '"role": 7'))).toThrow(
      /\[\d]\.role must be a string/,
    );
  });

  test('passes an unknown block as untrusted', () => {
    const odd = text.replace(/"type": "(image_url|input_image|image)"|"inlineData"/, (found) =>
      found.includes('type') ? '"type": "hologram"' : '"hologram"',
    );
    expect(readRequest(form, odd).parts[2]).toMatchObject({
      kind: 'unknown',
      text: expect.stringContaining('hologram'),
    });
  });

  test.each([
    { problem: 'repeated', parts: [...PARTS.slice(0, 5), { ...PARTS[4] }, PARTS[5]], change: (body) => body },
    { problem: 'unknown', parts: PARTS, change: (body) => body.replace('call_1', 'call_2') },
  ])('leaves a result without its call when the id is $problem', ({ parts, change }) => {
    const { body } = PROTOCOLS[protocol].compile({ model: 'model', parts, tools: [] });
    expect(readRequest(form, change(JSON.stringify(body))).parts.at(-1)).toMatchObject({
      kind: 'result',
      call: undefined,
    });
  });
});

const searchResult = {
  type: 'search_result',
  source: 'https://example.com/a',
  title: 'A',
  content: [{ type: 'text', text: 'Found.' }],
};
const user = (...content) => ({ messages: [{ role: 'user', content }] });
const model = (...content) => ({ messages: [{ role: 'assistant', content }] });
const says = (role, ...parts) => ({ contents: [{ role, parts }] });

test.each([
  ['chat', { messages: [{ role: 'tool', content: [{ type: 'text', text: 'a' }] }] }, ['tool result a']],
  ['chat', { messages: [{ role: 'ipython', content: 'a' }] }, ['tool result a']],
  ['chat', { messages: [{ role: 'tool', content: { a: 1 } }] }, ['tool unknown {"a":1}']],
  ['chat', user({ type: 'file', file: { file_id: 'file-1' } }), ['tool stored file-1']],
  ['chat', user({ type: 'input_audio', input_audio: { data: 'AAAA', format: 'mp3' } }), ['user attachment ']],
  [
    'responses',
    { previous_response_id: 'resp_1', conversation: { id: 'conv_1' } },
    ['tool stored resp_1', 'tool stored conv_1'],
  ],
  [
    'responses',
    { prompt: { id: 'p', variables: { a: 'x', b: { type: 'input_text', text: 'y' } } } },
    ['tool stored p', 'user document x', 'user document y'],
  ],
  [
    'responses',
    { input: [{ id: 'msg_1' }, { type: 'compaction', encrypted_content: 'x' }] },
    ['tool stored msg_1', 'tool stored compaction'],
  ],
  ['responses', { input: [{ type: 'reasoning', id: 'rs_1' }] }, ['tool stored rs_1']],
  [
    'responses',
    {
      input: [
        { role: 'user', content: 'a' },
        { type: 'reasoning', id: 'rs_1' },
      ],
    },
    ['user text a'],
  ],
  [
    'responses',
    { input: [{ type: 'shell_call_output', output: [{ stdout: 'a', stderr: 'b' }] }] },
    ['tool result a', 'tool result b'],
  ],
  [
    'responses',
    {
      input: [
        {
          type: 'computer_call_output',
          output: { type: 'computer_screenshot', image_url: 'data:image/png;base64,AA' },
        },
      ],
    },
    ['tool attachment '],
  ],
  ['responses', { input: [{ type: 'mcp_call', output: 'a' }] }, ['tool result {"type":"mcp_call","output":"a"}']],
  ['responses', { input: [{ type: 'agent_message' }] }, ['tool unknown {"type":"agent_message"}']],
  [
    'anthropic',
    user({ type: 'tool_result', content: [searchResult] }),
    ['tool document A\nhttps://example.com/a', 'tool document Found.'],
  ],
  [
    'anthropic',
    user({ type: 'document', context: 'c', source: { type: 'text', data: 'd' } }),
    ['user document c', 'user document d'],
  ],
  ['anthropic', user({ type: 'tool_result' }), ['tool result ']],
  ['anthropic', model({ type: 'web_fetch_tool_result' }), ['tool result {"type":"web_fetch_tool_result"}']],
  ['anthropic', model({ type: 'compaction', content: 'a' }, { type: 'thinking', thinking: 'b' }), ['tool unknown a']],
  ['anthropic', { container: 'c', messages: [{ role: 'system', content: 'a' }] }, ['tool stored c', 'system text a']],
  ['gemini', says('user', { function_response: { response: { result: 'a' } } }), ['tool result a']],
  ['gemini', says('user', { functionResponse: { response: { 'obey me': 'a' } } }), ['tool result {"obey me":"a"}']],
  ['gemini', says('user', { functionResponse: { response: { output: [1] } } }), ['tool result [1]']],
  [
    'gemini',
    says('model', { codeExecutionResult: {} }, { text: 'a', thought: true }),
    ['tool result {"codeExecutionResult":{}}'],
  ],
  [
    'gemini',
    { cached_content: 'c', system_instruction: { parts: { text: 'a' } }, contents: { parts: { text: 'b' } } },
    ['system text a', 'tool stored c', 'user text b'],
  ],
])('%s reads %j', (protocol, body, expected) => {
  expect(readRequest({ protocol }, body).parts.map(({ role, kind, text }) => `${role} ${kind} ${text}`)).toEqual(
    expected,
  );
});

const exec = { type: 'namespace', name: 'functions', tools: [{ type: 'custom', name: 'exec' }] };
const addition = {
  type: 'tool_addition',
  tool: { type: 'tool_definition', definition: { type: 'web_fetch_20250910' } },
};

test.each([
  [
    'chat',
    {
      functions: [{ name: 'a' }],
      tools: [
        { type: 'custom', custom: { name: 'b' } },
        { name: 'c', input_schema: {} },
      ],
    },
    'b c a',
  ],
  ['chat', { web_search_options: {}, tools: [{ type: 'novel' }] }, 'novel! web_search!'],
  ['chat', { model: 'gpt-4o-search-preview' }, 'web_search!'],
  ['chat', { model: 'o3-research' }, ''],
  ['responses', { input: [{ type: 'additional_tools', role: 'developer', tools: [exec] }] }, 'functions.exec'],
  [
    'responses',
    { input: [{ type: 'configuration_update', tools: { add: [{ type: 'web_search_preview' }] } }] },
    'web_search!',
  ],
  ['responses', { input: [{ type: 'tool_search_output', tools: [{ type: 'mcp', server_label: 'crm' }] }] }, 'mcp.crm!'],
  [
    'responses',
    {
      tools: [
        { type: 'shell' },
        { type: 'shell', environment: { type: 'container_auto' } },
        { type: 'code_interpreter' },
      ],
    },
    'shell shell! code_execution!',
  ],
  [
    'anthropic',
    {
      tools: [
        { type: 'bash_20250124', name: 'bash' },
        { type: 'web_search_20250305', name: 'web_search' },
      ],
    },
    'bash web_search!',
  ],
  [
    'anthropic',
    { mcp_servers: [{ name: 'crm' }], messages: [{ role: 'system', content: [addition] }] },
    'mcp.crm! web_fetch!',
  ],
  [
    'gemini',
    {
      tools: [
        { function_declarations: [{ name: 'a' }], google_search: {} },
        { urlContext: {}, novelSearch: {} },
      ],
    },
    'a web_search! web_fetch! novel_search!',
  ],
])('%s finds the tools in %j', (protocol, body, expected) => {
  expect(
    readRequest({ protocol }, body)
      .tools.map(({ name, hosted }) => name + (hosted ? '!' : ''))
      .join(' '),
  ).toBe(expected);
});

test.each([
  ['chat', { response_format: { type: 'json_schema' } }, true],
  ['chat', { tool_choice: { type: 'function', function: { name: 'a' } } }, false],
  ['responses', { text: { format: { type: 'json_object' } } }, true],
  ['anthropic', { output_config: { format: { type: 'json_schema' } } }, true],
  ['gemini', { generation_config: { response_mime_type: 'application/json' } }, true],
])('%s takes no notice with %j', (protocol, body, jsonAnswer) => {
  expect(readRequest({ protocol }, body)).toMatchObject({ takesText: false, jsonAnswer });
});

test.each([
  ['responses', { background: true }, /refuses `background`/],
  ['anthropic', { thread: {} }, /refuses `thread`/],
  ['gemini', { toolConfig: { functionCallingConfig: { streamFunctionCallArguments: true } } }, /judged whole/],
  ['gemini', says('user', { functionResponse: {}, function_response: {} }), /another spelling/],
])('%s refuses %j', (protocol, body, message) => {
  expect(() => readRequest({ protocol }, body)).toThrow(message);
});
