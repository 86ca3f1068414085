// What each door adds to one request of about 2 KB, in new conversations, with a model that answers at once.
//   npm run bench -- integrations
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createOpenAI } from '@ai-sdk/openai';
import { ChatOpenAI } from '@langchain/openai';
import { generateText, jsonSchema, type LanguageModel, wrapLanguageModel } from 'ai';
import OpenAI from 'openai';
import { request } from 'undici';
import { parseConfig } from '../src/gateway/config.ts';
import { startGateway } from '../src/gateway/gateway.ts';
import { createFirewall } from '../src/index.ts';
import { sluisMiddleware } from '../src/integrations/ai/index.ts';
import { sluisFetch } from '../src/integrations/fetch.ts';
import { guardedFetch } from '../src/integrations/guarded-fetch/index.ts';
import { guardModel } from '../src/integrations/langchain/index.ts';
import { openStore } from '../src/store/open.ts';

/** Per request: the difference of the medians, and of the mean CPU time of this process. */
export type Overhead = { readonly door: string; readonly added_ms: number; readonly added_cpu_ms: number };
type Ask = (content: string) => Promise<unknown>;

const ROUNDS = 500;
const NAME = 'search_docs';
const PARAMETERS = { type: 'object', properties: { query: { type: 'string' } } } as const;
const TOOLS = [{ type: 'function', function: { name: NAME, parameters: PARAMETERS } } as const];
const CALL = { id: 'call_1', type: 'function', function: { name: NAME, arguments: '{"query":"hours"}' } };
const COMPLETION = JSON.stringify({
  id: 'chatcmpl-1',
  model: 'gpt-4o',
  choices: [
    { index: 0, finish_reason: 'tool_calls', message: { role: 'assistant', content: null, tool_calls: [CALL] } },
  ],
  usage: { prompt_tokens: 500, completion_tokens: 9, total_tokens: 509 },
});

const model: typeof fetch = async () => new Response(COMPLETION, { headers: { 'content-type': 'application/json' } });
/** No request goes there: `model` answers in place of `fetch`. */
const CLIENT = { baseURL: 'http://127.0.0.1/v1', apiKey: 'unused', fetch: model };

const promptOf = (round: number) =>
  `When are we open?\n<context>\nPage ${round}. ${'The shop on the quay opens at nine and closes at five. '.repeat(33)}\n</context>`;
const chatOf = (content: string) => ({ model: 'gpt-4o', messages: [{ role: 'user' as const, content }], tools: TOOLS });

async function measure(ask: Ask, rounds: number) {
  for (let round = 1; round <= rounds; round++) await ask(promptOf(-round));
  const times = [];
  const before = process.cpuUsage();
  for (let round = 0; round < rounds; round++) {
    const started = performance.now();
    await ask(promptOf(round));
    times.push(performance.now() - started);
  }
  const { user, system } = process.cpuUsage(before);
  return { median: times.sort((a, b) => a - b)[rounds >> 1] ?? 0, cpu: (user + system) / 1000 / rounds };
}

async function overhead(door: string, rounds: number, guarded: Ask, bare: Ask = async () => {}): Promise<Overhead> {
  const [without, within] = [await measure(bare, rounds), await measure(guarded, rounds)];
  const rounded = (ms: number) => Number(ms.toFixed(2));
  return { door, added_ms: rounded(within.median - without.median), added_cpu_ms: rounded(within.cpu - without.cpu) };
}

export function measureAiSdk(rounds = ROUNDS): Promise<Overhead> {
  const bare = createOpenAI(CLIENT).chat('gpt-4o');
  const guarded = wrapLanguageModel({ model: bare, middleware: sluisMiddleware({ firewall: createFirewall() }) });
  const tools = { [NAME]: { inputSchema: jsonSchema(PARAMETERS) } };
  const through = (used: LanguageModel) => (prompt: string) => generateText({ model: used, prompt, tools });
  return overhead('sluis/ai', rounds, through(guarded), through(bare));
}

export function measureLangChain(rounds = ROUNDS): Promise<Overhead> {
  const chat = new ChatOpenAI({ model: 'gpt-4o', apiKey: CLIENT.apiKey, configuration: CLIENT });
  const [bare, guarded] = [chat.bindTools(TOOLS), guardModel(chat, { firewall: createFirewall() }).bindTools(TOOLS)];
  return overhead(
    'sluis/langchain',
    rounds,
    (prompt) => guarded.invoke(prompt),
    (prompt) => bare.invoke(prompt),
  );
}

export function measureFetch(rounds = ROUNDS): Promise<Overhead> {
  const guarded = new OpenAI({ ...CLIENT, fetch: sluisFetch({ firewall: createFirewall(), fetch: model }) });
  const through = (client: OpenAI) => (prompt: string) => client.chat.completions.create(chatOf(prompt));
  return overhead('sluis/fetch', rounds, through(guarded), through(new OpenAI(CLIENT)));
}

/** Against a plain request that also opens a connection of its own. */
export async function measureGuardedFetch(rounds = ROUNDS): Promise<Overhead> {
  const site = createServer((_, response) => response.end(promptOf(0))).listen(0, '127.0.0.1');
  await once(site, 'listening');
  // A TCP server's address is an object.
  const url = `http://127.0.0.1:${(site.address() as AddressInfo).port}/page`;
  const options = { firewall: createFirewall(), allow_addresses: ['127.0.0.1/32'] };
  const bare = async () => (await request(url, { reset: true })).body.text();
  return overhead('sluis/guarded-fetch', rounds, () => guardedFetch(url, options), bare).finally(() => site.close());
}

/** Both requests for one answer, over loopback and on SQLite. LiteLLM's own time is not in it. */
export async function measureDecisionApi(rounds = ROUNDS): Promise<Overhead[]> {
  const data = mkdtempSync(join(tmpdir(), 'sluis-bench-'));
  const store = await openStore({ data });
  const gateway = await startGateway({ config: parseConfig({ port: 0, upstream: CLIENT.baseURL }), store });
  async function post(endpoint: string, fields: object): Promise<void> {
    const sent = { method: 'POST', body: JSON.stringify(fields) };
    const { statusCode, body } = await request(`${gateway.url}/sluis/v1/${endpoint}`, sent);
    const text = await body.text();
    if (statusCode !== 200 || text.includes('BLOCKED')) throw new Error(text);
  }
  async function decide(prompt: string): Promise<void> {
    await post('inspect', { request: chatOf(prompt) });
    await post('authorize', { request: chatOf(prompt), calls: [CALL.function] });
  }
  async function guard(prompt: string): Promise<void> {
    const [endpoint, litellm_call_id] = ['beta/litellm_basic_guardrail_api', crypto.randomUUID()];
    const { messages: structured_messages, tools } = chatOf(prompt);
    await post(endpoint, { input_type: 'request', litellm_call_id, structured_messages, tools });
    await post(endpoint, { input_type: 'response', litellm_call_id, tool_calls: [CALL] });
  }
  try {
    return [await overhead('decision API', rounds, decide), await overhead('LiteLLM guardrail', rounds, guard)];
  } finally {
    await gateway.close();
    await store.close();
    rmSync(data, { recursive: true });
  }
}

export const measureDoors = async (rounds = ROUNDS): Promise<Overhead[]> => [
  await measureAiSdk(rounds),
  await measureLangChain(rounds),
  await measureFetch(rounds),
  await measureGuardedFetch(rounds),
  ...(await measureDecisionApi(rounds)),
];

if (process.argv[1] === fileURLToPath(import.meta.url)) console.table(await measureDoors());
