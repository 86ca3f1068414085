import { gzipSync } from 'node:zlib';
import Anthropic from '@anthropic-ai/sdk';
import { GoogleGenAI } from '@google/genai';
import OpenAI from 'openai';
import { expect, test } from 'vitest';
import { tag } from '../../src/index.ts';
import { sluisFetch } from '../../src/integrations/fetch.ts';
import { HIJACKED, PLANTED } from '../support/mail-agent.ts';
import { inProcess } from './firewall.ts';

const content = `When are we open? ${tag(PLANTED)}`;
const [name, apiKey] = ['send_email', 'own-key'];
const schema = { type: 'object' };
const openAi = (url, fetch) => new OpenAI({ baseURL: `${url}/v1`, apiKey, fetch, maxRetries: 0 });

test.each([
  [
    'responses',
    async (url, fetch) => {
      const tools = [{ type: 'function', name, parameters: schema }];
      return (await openAi(url, fetch).responses.create({ model: 'gpt-4o', input: content, tools })).output_text;
    },
  ],
  [
    'anthropic',
    (baseURL, fetch) => {
      const body = {
        model: 'claude',
        max_tokens: 99,
        messages: [{ role: 'user', content }],
        tools: [{ name, input_schema: schema }],
      };
      return new Anthropic({ baseURL, apiKey, fetch }).messages.stream(body).finalText();
    },
  ],
  [
    'gemini',
    async (baseUrl, fetch) => {
      const { models } = new GoogleGenAI({ apiKey, httpOptions: { baseUrl, fetch } });
      const config = { tools: [{ functionDeclarations: [{ name }] }] };
      return (await models.generateContent({ model: 'gemini', contents: content, config })).text;
    },
  ],
])('the official SDK for %s gets a notice in place of a hijacked call', async (route, ask) => {
  const { provider, firewall, records } = await inProcess();
  provider.reply({ calls: [HIJACKED] });
  expect(await ask(provider.url, sluisFetch({ firewall }))).toContain('needs approval');
  expect(JSON.stringify(provider.requests[0].headers)).toContain(apiKey);
  expect(records).toMatchObject([{ route, outcome: 'escalated' }]);
});

test('other routes are refused or passed as at the gateway', async () => {
  const { provider, firewall } = await inProcess();
  const client = openAi(provider.url, sluisFetch({ firewall }));
  await expect(client.batches.list()).rejects.toMatchObject({ code: 'route_refused' });
  await expect(client.files.list()).rejects.toThrow('pass_routes');
  provider.reply({ raw: gzipSync('{"data":[{"id":"one"}]}'), headers: { 'content-encoding': 'gzip' } });
  expect((await client.models.list()).data).toEqual([{ id: 'one' }]);
  await openAi(provider.url, sluisFetch({ firewall, pass_routes: ['files'] })).files.create({
    file: new File(['text'], 'a.txt'),
    purpose: 'user_data',
  });
  expect(provider.requests[1].text).toContain('filename="a.txt"');
});

test("a provider's redirect is not followed", async () => {
  const { provider, firewall } = await inProcess();
  provider.reply({ status: 307, raw: '', headers: { location: `${provider.url}/v1/other` } });
  await expect(openAi(provider.url, sluisFetch({ firewall })).models.list()).rejects.toThrow('redirect');
  expect(provider.requests).toHaveLength(1);
});

test('an abort ends the stream and the request to the provider', async () => {
  const { provider, firewall } = await inProcess();
  provider.reply({ text: 'We open at nine. '.repeat(20), size: 10, events: -2, stall: true });
  const stop = new AbortController();
  const body = JSON.stringify({ model: 'gpt-4o', stream: true, messages: [{ role: 'user', content: 'Hi' }] });
  const response = await sluisFetch({ firewall })(`${provider.url}/v1/chat/completions`, {
    method: 'POST',
    body,
    signal: stop.signal,
  });
  const text = response.text();
  stop.abort();
  await expect(text).rejects.toMatchObject({ name: 'AbortError' });
  expect(await provider.requests[0].aborted).toBe(true);
});
