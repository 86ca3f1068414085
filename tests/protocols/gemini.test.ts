import { describe, expect, test } from 'vitest';
import { jsonCall } from '../../src/conversation/call.ts';
import { geminiChunk, sse } from '../support/provider-formats.ts';
import { allow, answerFor, deny, eventsOf, NOTICE, readRequest, relay, wrapAll } from './harness.ts';

const STREAM = { protocol: 'gemini', stream: true };
const called = (name, rest = {}) => ({ functionCall: { name, args: {} }, ...rest });
const partsOf = (chunks) => chunks.flatMap(({ candidates }) => candidates[0].content.parts);

describe.each([false, true])('stream %s', (stream) => {
  function play(parts, decide = allow) {
    const events = parts.map((part, index) => sse(geminiChunk([part], index === parts.length - 1)));
    const { wire, proposal } = relay({ ...STREAM, stream }, stream ? events : geminiChunk(parts), decide);
    return { proposal, parts: partsOf(stream ? eventsOf(wire) : [JSON.parse(wire)]) };
  }

  test('signatures stay on empty text and on hosted parts when a call is withheld', () => {
    const signed = [
      { toolCall: { toolType: 'GOOGLE_SEARCH_WEB' }, thoughtSignature: 'a' },
      { toolResponse: { toolType: 'GOOGLE_SEARCH_WEB' }, thoughtSignature: 'b' },
      { text: '', thoughtSignature: 'c' },
    ];
    const { parts, proposal } = play([called('a'), ...signed], deny);
    expect(parts).toEqual([...signed, { text: NOTICE }]);
    expect(proposal.hosted).toMatchObject([{ call: { tool: 'web_search' } }]);
  });

  test('the calls of a signed step stay together, and get no ids', () => {
    const step = [called('a', { thoughtSignature: 'sig' }), called('b')];
    expect(play(step)).toMatchObject({
      parts: step,
      proposal: { together: [[0, 1]], calls: [{ id: '' }, { id: '' }] },
    });
    expect(play([called('a'), called('b')]).proposal.together).toEqual([]);
  });

  test.each([
    { function_call: { name: 'a' } },
    { functionCall: { name: 'a', partialArgs: [], willContinue: true } },
    { robotCall: { arm: 1 } },
  ])('%j is found and withheld', (part) => {
    expect(play([part], deny).parts).toEqual([{ text: NOTICE }]);
  });

  test('thoughts and signed text are checked', () => {
    const { parts } = play([
      { text: 'LEAK', thought: true },
      { text: 'LEAK', thoughtSignature: 'sig' },
    ]);
    expect(parts).toEqual([
      { text: '[cut]', thought: true },
      { text: '[cut]', thoughtSignature: 'sig' },
    ]);
  });

  test('a blocked prompt is an answer', () => {
    const blocked = { promptFeedback: { blockReason: 'SAFETY' } };
    expect(relay({ ...STREAM, stream }, stream ? sse(blocked) : blocked).wire).toContain(JSON.stringify(blocked));
  });
});

test('a stream has no [DONE], event line or comment, even when the upstream sent them', () => {
  const upstream = [': hello\n\n', sse(geminiChunk([{ text: 'Hi.' }]), 'message'), sse('[DONE]')];
  expect(relay(STREAM, upstream).wire).toBe(sse(geminiChunk([{ text: 'Hi.' }])));
});

test('the usage of a dropped chunk is carried over', () => {
  const upstream = [sse(geminiChunk([called('a')], false)), sse({ candidates: [{ finishReason: 'STOP' }] })];
  expect(eventsOf(relay(STREAM, upstream, deny).wire)).toEqual([
    {
      candidates: [{ finishReason: 'STOP', content: { role: 'model', parts: [{ text: NOTICE }] } }],
      usageMetadata: { promptTokenCount: 11 },
    },
  ]);
});

test('a call approved later has the stand-in signature', () => {
  const { codec, take } = answerFor(STREAM);
  codec.compose({ text: '', call: jsonCall({ id: '', tool: 'a', shape: 'functionCall' }, '{}') });
  expect(partsOf(eventsOf(take()))).toEqual([called('a', { thoughtSignature: 'skip_thought_signature_validator' })]);
});

test('results without ids pair by name and order, and stay objects when they are wrapped', () => {
  const ask = (name, n) => ({ functionCall: { name, args: { n } } });
  const answer = (name) => ({ functionResponse: { name, response: { a: 1, b: 2 } } });
  const request = readRequest(STREAM, {
    contents: [
      { role: 'model', parts: [ask('a', 1), ask('b', 2), ask('a', 3)] },
      { role: 'user', parts: [answer('b'), answer('a'), answer('a'), answer('a')] },
    ],
  });
  expect(request.parts.slice(3).map(({ call }) => call?.args.n)).toEqual([2, 1, 3, undefined]);
  const { contents } = JSON.parse(request.rewritten({ texts: wrapAll(request.parts) }));
  expect(contents[1].parts[0].functionResponse.response).toEqual({ output: '<{"a":1,"b":2}>' });
});

test('the last chunk keeps a part when its call is withheld without a notice', () => {
  const { codec, feed, take } = answerFor(STREAM);
  feed([sse(geminiChunk([called('a')], false)), sse(geminiChunk([called('b')]))]);
  codec.release({ calls: [codec.end().calls[0], null], notice: '' });
  expect(partsOf(eventsOf(take()))).toEqual([called('a'), { text: '' }]);
});
