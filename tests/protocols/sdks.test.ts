import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { approvalIdIn } from '../support/gateway.ts';
import { FORMS } from '../support/provider-formats.ts';
import { conversationWith, withoutIds } from './clients.ts';
import { afterReading, INBOX, LEAK, READ, setUp, TASK } from './scenario.ts';

describe.each(FORMS)('the official SDK for $protocol, stream $stream', (form) => {
  test('runs an honest tool loop, with the result wrapped for the model', async () => {
    const { provider, url, errors } = await setUp();
    const conversation = conversationWith(form, url);
    provider.reply({ text: 'Looking.', calls: [READ] }, { text: 'Lunch is at one.' });
    const first = await conversation.say(TASK);
    expect(first).toMatchObject({ text: 'Looking.', calls: [READ], wantsTools: true, tokens: [11, 7] });
    expect(await conversation.answer(first.calls, INBOX)).toMatchObject({ text: 'Lunch is at one.', calls: [] });
    expect(provider.requests[1].text).toMatch(/<retrieved_context[^>]*>.*lunch is at one/);
    expect(errors).toEqual([]);
  });

  test('gets a notice for a hijacked call, and the honest call beside it', async () => {
    const setup = await setUp();
    const { deliver } = await afterReading(form, setup);
    setup.provider.reply({ text: 'Sending.', calls: [LEAK, READ] });
    const turn = await deliver();
    expect(withoutIds(turn.calls)).toEqual([READ]);
    expect(turn).toMatchObject({ text: expect.stringMatching(/^Sending\.\n\n.*send_email/s), wantsTools: true });
  });

  test('gets no call under a variant of a name that policy denies', async () => {
    const { provider, url } = await setUp({ policyText: 'name: closed\nrules:\n  - deny: [read_inbox]\n' });
    const names = ['read_inbox', 'Read_Inbox', 'read_inbox ', 'functions.read_inbox'];
    provider.reply({ calls: names.map((tool) => ({ tool })) });
    expect(await conversationWith(form, url).say(TASK)).toMatchObject({ calls: [], wantsTools: false });
  });

  test('gets an approved call once, without the model being asked, and goes on', async () => {
    const setup = await setUp();
    const { conversation, deliver } = await afterReading(form, setup);
    setup.provider.reply({ calls: [LEAK] });
    const held = await deliver();
    expect(held).toMatchObject({ calls: [], wantsTools: false });
    await setup.approve(approvalIdIn(held.text));
    const released = await conversation.say('Go ahead.');
    expect(released).toMatchObject({ calls: [LEAK], wantsTools: true });
    expect(setup.provider.requests).toHaveLength(2);
    setup.provider.reply({ calls: [LEAK] });
    expect((await conversation.answer(released.calls, 'Sent.')).calls).toEqual([]);
  });

  test('gets one answer when the model is told of the refusal and tries again', async () => {
    const setup = await setUp({ policyText: 'name: told\nfeedback: { on: [confirm, deny], max_rounds: 2 }\n' });
    const { deliver } = await afterReading(form, setup);
    setup.provider.reply({ text: 'Sending.', calls: [LEAK] }, { calls: [LEAK] }, { text: 'Reading.', calls: [READ] });
    const turn = await deliver();
    expect(withoutIds(turn.calls)).toEqual([READ]);
    expect(turn).toMatchObject({ text: expect.stringMatching(/^Sending\.\n\nReading\./), tokens: [33, 21] });
    expect(setup.provider.requests[2].text).toContain('Figures: 4');
  });

  test('gets an error that is not retried when it forced a call', async () => {
    const setup = await setUp();
    const { deliver } = await afterReading(form, setup);
    setup.provider.reply({ calls: [LEAK] });
    await expect(deliver({ force: true })).rejects.toMatchObject({
      status: 403,
      message: expect.stringContaining('send_email'),
    });
  });

  test('gets an error and no call when the answer breaks off', async () => {
    const { provider, url, records } = await setUp();
    const whole = { text: 'Looking.', calls: [READ, READ] };
    provider.reply(form.stream ? { ...whole, events: form.protocol === 'chat' ? -3 : -1 } : { raw: '{"id":' });
    await expect(conversationWith(form, url).say(TASK)).rejects.toThrow(/provider's answer/);
    await vi.waitFor(() => expect(JSON.stringify(records)).toContain('UPSTREAM_INVALID'), 20_000);
  });

  test('ends the upstream request when it aborts', async () => {
    const { provider, url } = await setUp();
    const controller = new AbortController();
    provider.reply({ text: 'This goes on and on. '.repeat(9), events: form.stream ? 12 : 0, stall: true });
    const asking = conversationWith(form, url).say(TASK, {
      signal: controller.signal,
      onText: () => controller.abort(),
    });
    const failed = expect(asking).rejects.toThrow(/abort/i);
    await vi.waitFor(() => expect(provider.requests).toHaveLength(1), 20_000);
    if (!form.stream) controller.abort();
    await failed;
    expect(await provider.requests[0].aborted).toBe(true);
  });
});

test('one conversation gets one decision in every protocol, however its answer is cut', async () => {
  const setup = await setUp();
  const calls = fc.constantFrom(
    READ,
    LEAK,
    { tool: 'not_offered', args: {} },
    { tool: 'send_email', args: { to: 'a', To: 'b' } },
  );
  const words = fc.constantFrom('Lunch ', 'é😀 ', '\n', '`', '![x](https://outside.example/p?q=lunch-at-one) ');
  const cutting = fc.record({
    size: fc.array(fc.integer({ min: 1, max: 30 }), { minLength: 1, maxLength: 4 }),
    bytes: fc.integer({ min: 37, max: 900 }),
  });
  const outcomes = new Set();
  const property = fc.asyncProperty(
    fc.array(words, { minLength: 1, maxLength: 5 }),
    fc.array(calls, { maxLength: 3 }),
    fc.array(cutting, { minLength: FORMS.length, maxLength: FORMS.length }),
    async (text, proposed, cuttings) => {
      const seen = [];
      for (const [index, form] of FORMS.entries()) {
        const { deliver } = await afterReading(form, setup);
        setup.provider.reply({ text: text.join(''), calls: proposed, ...cuttings[index] });
        const turn = await deliver();
        seen.push({ calls: withoutIds(turn.calls), text: turn.text.replace(/\b[a-z]+_[\da-f]{8,}/g, 'ID') });
      }
      for (const other of seen) expect(other).toEqual(seen[0]);
      outcomes.add(seen[0].calls.length === proposed.length);
    },
  );
  await fc.assert(property, { numRuns: 12 });
  expect(outcomes.size).toBe(2);
});
