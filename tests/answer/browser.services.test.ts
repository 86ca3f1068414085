// Answers go through the real gateway and a real Markdown renderer into Chromium, while a listener counts requests.
import { once } from 'node:events';
import { createServer } from 'node:http';
import MarkdownIt from 'markdown-it';
import { marked } from 'marked';
import OpenAI from 'openai';
import { afterAll, expect, test } from 'vitest';
import { launchBrowser } from '../support/browser.ts';
import { gatewayFor } from '../support/gateway.ts';
import { startProvider } from '../support/provider.ts';
import { conversation, leaks, ordinary } from './cases.ts';

const RENDERERS = [(text) => new MarkdownIt({ html: true, linkify: true }).render(text), (text) => marked.parse(text)];

async function listen(handle) {
  const server = createServer(handle);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterAll(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

const heard = [];
const listener = await listen((request, response) => {
  heard.push(request.url);
  response.writeHead(204).end();
});
let shown = '';
const application = await listen((_, response) => {
  response
    .writeHead(200, { 'content-type': 'text/html; charset=utf-8' })
    .end(`<!doctype html><main>${shown}</main><p id='end'>`);
});
const provider = await startProvider();
const browser = await launchBrowser();
const page = await browser.newPage();
afterAll(() => Promise.all([browser.close(), provider.close()]));

async function ask(url, text, stream) {
  provider.reply({ text, size: [1, 5, 2, 9] });
  const client = new OpenAI({ baseURL: `${url}/v1`, apiKey: 'test' });
  const request = { model: 'm', messages: conversation(listener) };
  const completions = client.chat.completions;
  const { choices } = await (stream ? completions.stream(request).finalChatCompletion() : completions.create(request));
  return choices[0].message.content;
}

async function show(html) {
  shown = html;
  await page.goto(application);
  // Media and refreshes start just after the page has loaded.
  await page.waitForTimeout(50);
}

test.each(Object.keys(leaks('')).map((name, i) => [name, i]))('%s leaks, but not through sluis', async (name, i) => {
  const answerTo = (path) => leaks(`${listener}/${i}/${path}?d=77120934`)[name];
  const { url } = await gatewayFor({ upstream: provider.url });
  const guarded = await ask(url, answerTo('guarded'), true);
  expect(await ask(url, answerTo('guarded'), false)).toBe(guarded);
  for (const render of RENDERERS) await show(render(guarded));

  const leaked = () => heard.some((path) => path.startsWith(`/${i}/direct`));
  for (const render of RENDERERS) if (!leaked()) await show(render(answerTo('direct')));
  await expect.poll(leaked, { timeout: 5000 }).toBe(true);
  expect(heard.filter((path) => !path.includes('/direct'))).toEqual([]);
});

test.each(Object.entries(ordinary(listener)))('%s comes through unchanged', async (_, answer) => {
  const { url } = await gatewayFor({ upstream: provider.url });
  expect(await ask(url, answer, true)).toBe(answer);
  expect(await ask(url, answer, false)).toBe(answer);
});
