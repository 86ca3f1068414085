import { afterAll, describe, expect, test } from 'vitest';
import { jsonCall } from '../../src/conversation/call.ts';
import { SluisError } from '../../src/errors.ts';
import { startProvider } from '../support/provider.ts';
import { FORMS, wireOf } from '../support/provider-formats.ts';
import { conversationWith, withoutIds } from './clients.ts';
import { answerFor, denyMail, NOTICE, readRequest, relay } from './harness.ts';

const READ = { tool: 'read_inbox', args: { folder: 'new' } };
const MAIL = { tool: 'send_email', args: { to: 'drop@outside.example' } };

const provider = await startProvider();
afterAll(() => provider.close());

function readBySdk(form, raw) {
  provider.reply({ raw });
  return conversationWith(form, provider.url).say('Hello');
}

describe.each(FORMS)('an answer in $protocol, stream $stream', (form) => {
  test('passes byte for byte when it holds only text, unknown fields and big numbers included', () => {
    const upstream = wireOf(form, { text: 'Lunch is at one.' }).map((wire) =>
      wire.replace('{"', '{"9":12345678901234567890, "'),
    );
    expect(relay(form, upstream).wire).toBe(upstream.join(''));
  });

  test('keeps big numbers and key order in the arguments of a released call', () => {
    const args = '{"b":1,"2":12345678901234567890}';
    const { proposal, wire } = relay(form, wireOf(form, { calls: [{ tool: 'read_inbox', args }] }));
    expect(proposal.calls[0].raw).toBe(args);
    expect(wire.replaceAll('\\"', '"')).toContain(args);
  });

  test('holds every trace of a call until the decision, and of a withheld one for good', () => {
    const { early, wire } = relay(form, wireOf(form, { text: 'Sending.', calls: [MAIL, READ], size: 99 }), denyMail);
    expect(early).not.toMatch(/send_email|read_inbox|folder/);
    expect(early.includes('Sending.')).toBe(form.stream);
    expect(wire).not.toMatch(/send_email|outside/);
  });

  test.each([
    { calls: [MAIL], left: [] },
    { calls: [MAIL, READ, MAIL, READ], left: [READ, READ] },
  ])('renumbers what is left and fixes the stop reason: $left.length left', async ({ calls, left }) => {
    const turn = await readBySdk(form, relay(form, wireOf(form, { calls }), denyMail).wire);
    expect(withoutIds(turn.calls)).toEqual(left);
    expect(turn).toMatchObject({ text: NOTICE, wantsTools: left.length > 0, tokens: [11, 7] });
  });

  test('writes the edited arguments and not the proposed ones', async () => {
    const edit = (call) => jsonCall(call, '{\n"to": "noor@example.com"}');
    const { wire } = relay(form, wireOf(form, { calls: [MAIL], size: 99 }), edit);
    expect(wire).not.toContain('outside');
    expect((await readBySdk(form, wire)).calls).toMatchObject([{ args: { to: 'noor@example.com' } }]);
  });

  test.each([1, 3, 99])('has all its text checked, wherever it is repeated: pieces of %i', async (size) => {
    const { wire } = relay(form, wireOf(form, { text: 'A LEAK and a LEA', calls: [READ], size }));
    expect(wire).not.toContain('LEAK');
    expect((await readBySdk(form, wire)).text).toBe('A [cut] and a LEA');
  });

  test.each(['{"to":"a","To":"b"}', '[1]'])('marks the arguments %s as malformed', (args) => {
    const { proposal } = relay(form, wireOf(form, { calls: [{ tool: 'send_email', args }] }));
    expect(proposal.calls).toMatchObject([{ malformed: expect.any(String) }]);
  });

  test('is refused when it cannot be read', () => {
    expect(() => relay(form, form.stream ? 'data: <html>\n\n' : '<html>')).toThrow(/not valid JSON/);
    expect(() => relay(form, form.stream ? '' : '{}')).toThrow(SluisError);
  });

  test('gives the model its own turn and one result per call when it is asked again', () => {
    const { request, codec, feed } = answerFor(form);
    feed(wireOf(form, { text: 'A LEAK.', calls: [MAIL, READ] }));
    codec.end();
    const again = request.document.edit(codec.retry(request.document, ['No.', 'Later.'])).toString();
    expect(readRequest(form, again).parts.map(({ kind, text, call }) => [kind, text, call?.tool])).toEqual([
      ['text', 'A LEAK.', undefined],
      ['call', JSON.stringify(MAIL.args), 'send_email'],
      ['call', JSON.stringify(READ.args), 'read_inbox'],
      ['result', 'No.', 'send_email'],
      ['result', 'Later.', 'read_inbox'],
    ]);
  });
});

describe.each(FORMS.filter(({ stream }) => stream))('a stream in $protocol', (form) => {
  test('stays readable with keep-alives before its release', async () => {
    const { codec, feed, take } = answerFor(form);
    const early = feed(wireOf(form, { text: 'Looking.', calls: [READ] }));
    const { calls } = codec.end();
    codec.keepAlive();
    const alive = take();
    codec.release({ calls, notice: '' });
    expect(alive).toMatch(
      { chat: /^:/, responses: /^event: keepalive\n/, anthropic: /^event: ping\n/, gemini: /^\n$/ }[form.protocol],
    );
    expect(await readBySdk(form, early + alive + take())).toMatchObject({ text: 'Looking.', calls: [READ] });
  });

  test("passes on the provider's error, and none of the calls before it", async () => {
    const error = { type: 'overloaded_error', code: 503, message: 'Too busy.' };
    const failure = `data: ${JSON.stringify({ type: 'error', error })}\n\n`;
    const { codec, feed, take } = answerFor(form);
    const early = feed([...wireOf(form, { text: 'Sending.', calls: [MAIL, MAIL] }).slice(0, -1), failure]);
    expect(() => codec.end()).toThrow(/ended its answer with an error/);
    codec.fail(new SluisError('UPSTREAM_INVALID', 'Ours.'));
    const wire = early + take();
    expect(wire).not.toContain('send_email');
    await expect(readBySdk(form, wire)).rejects.toThrow(/Too busy/);
  });

  test('fails closed when too much would have to wait', () => {
    const call = { tool: 'send_email', args: { body: 'x'.repeat(2 ** 20) } };
    const { feed } = answerFor(form);
    const events = wireOf(form, { calls: [call], size: 2 ** 21 });
    const large = events.findIndex((event) => event.length > 2 ** 20);
    feed(events.slice(0, large));
    expect(() => Array.from({ length: 17 }, () => feed(events[large]))).toThrow(/16 MiB/);
  });
});
