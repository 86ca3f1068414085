import OpenAI from 'openai';
import { describe, expect, test } from 'vitest';
import { approvalIdIn } from '../support/gateway.ts';
import { responseEvents, responseOf, typed } from '../support/provider-formats.ts';
import { TOOLS } from './clients.ts';
import { INBOX, LEAK, READ, setUp, TASK } from './scenario.ts';

const tools = TOOLS.map(({ schema, ...tool }) => ({ type: 'function', ...tool, parameters: schema }));
const callsOf = ({ output }) => output.filter(({ type }) => type === 'function_call');
const resultFor = (response, output) => [
  { type: 'function_call_output', call_id: callsOf(response)[0].call_id, output },
];
const kinds = ({ body }) => body.input.map((item) => item.type ?? item.role);

describe.each([false, true])('Responses with state at the provider, stream %s', (stream) => {
  /** Reads the inbox. `ask` continues from the last answer, by its id or in a stored conversation. */
  async function start(conversation, settings) {
    const setup = await setUp(settings);
    const { responses } = new OpenAI({ baseURL: `${setup.url}/v1`, apiKey: 'key', maxRetries: 0 });
    let last;
    const ask = async (input, ...replies) => {
      setup.provider.reply(...replies);
      const body = {
        model: 'model',
        tools,
        input,
        ...(conversation ? { conversation } : { previous_response_id: last?.id }),
      };
      last = await (stream ? responses.stream(body).finalResponse() : responses.create(body));
      return last;
    };
    const mail = resultFor(await ask(TASK, { calls: [READ] }), INBOX);
    return { ...setup, ask, mail, sent: () => setup.provider.requests.at(-1) };
  }

  test.each([undefined, 'conv_1'])(
    'a withheld call gets its output in the next request, once: %s',
    async (conversation) => {
      const { ask, mail, sent } = await start(conversation);
      expect(callsOf(await ask(mail, { calls: [{ ...LEAK, id: 'call_leak' }] }))).toEqual([]);
      await ask('What time is lunch?');
      expect(sent().body.input).toMatchObject([
        { type: 'function_call_output', call_id: 'call_leak' },
        { content: 'What time is lunch?' },
      ]);
      await ask('Thanks.');
      expect(sent().body.input).toBe('Thanks.');
    },
  );

  test.each([undefined, 'conv_1'])(
    'the provider learns of a call that was approved later: %s',
    async (conversation) => {
      const { ask, mail, sent, approve } = await start(conversation);
      const held = await ask(mail, { calls: [LEAK] });
      await approve(approvalIdIn(JSON.stringify(held.output)));
      const released = await ask('Go ahead.');
      expect(callsOf(released)).toMatchObject([{ name: 'send_email' }]);
      await ask(resultFor(released, 'Sent.'));
      expect(sent().body.previous_response_id).toBe(conversation ? undefined : held.id);
      expect(kinds(sent()).filter((kind) => kind !== 'assistant')).toEqual([
        'function_call_output',
        'user',
        'function_call',
        'function_call_output',
      ]);
      expect(sent().text).not.toMatch(/(resp|msg|fc)_sluis/);
    },
  );

  test('a client that sends items back by reference gets its approved call', async () => {
    const { provider, url, approve } = await setUp();
    const { responses } = new OpenAI({ baseURL: `${url}/v1`, apiKey: 'key', maxRetries: 0 });
    const input = [];
    const ask = async (added) => {
      input.push(...added);
      const body = { model: 'model', tools, input };
      const response = await (stream ? responses.stream(body).finalResponse() : responses.create(body));
      input.push(...response.output.map(({ id }) => ({ type: 'item_reference', id })));
      return response;
    };
    provider.reply({ calls: [READ] }, { calls: [LEAK] });
    const held = await ask(resultFor(await ask([{ role: 'user', content: TASK }]), INBOX));
    await approve(approvalIdIn(JSON.stringify(held.output)));
    await ask(resultFor(await ask([{ role: 'user', content: 'Go ahead.' }]), 'Sent.'));
    expect(kinds(provider.requests[2]).slice(-2)).toEqual(['function_call', 'function_call_output']);
    expect(provider.requests[2].text).not.toMatch(/(msg|fc)_sluis/);
  });

  test('after the model was asked again, the next request continues its last answer', async () => {
    const { ask, mail, sent } = await start(undefined, { policyText: 'name: told\nfeedback: { on: [confirm] }\n' });
    const last = responseOf([]);
    await ask(mail, { calls: [LEAK] }, { raw: stream ? typed(responseEvents(last)) : JSON.stringify(last) });
    expect(kinds(sent())).toEqual(['function_call_output', 'function_call', 'function_call_output']);
    await ask('Thanks.');
    expect(sent().body.previous_response_id).toBe(last.id);
  });
});
