// Each door as its users call it, behind one signature: a Chat Completions request in, text and calls out.
import { createOpenAI } from '@ai-sdk/openai';
import { ChatOpenAI } from '@langchain/openai';
import { generateText, jsonSchema, streamText, tool, wrapLanguageModel } from 'ai';
import OpenAI from 'openai';
import { sluisMiddleware } from '../../src/integrations/ai/index.ts';
import { sluisFetch } from '../../src/integrations/fetch.ts';
import { guardModel } from '../../src/integrations/langchain/index.ts';

export const openAiAt = (url) => createOpenAI({ baseURL: `${url}/v1`, apiKey: 'own-key' });
export const chatOpenAiAt = (url, fields = {}) =>
  new ChatOpenAI({
    model: 'gpt-4o',
    apiKey: 'own-key',
    maxRetries: 0,
    configuration: { baseURL: `${url}/v1` },
    ...fields,
  });

export const aiTools = (tools, execute = undefined) =>
  Object.fromEntries(
    tools.map(({ function: { name, description, parameters } }) => [
      name,
      tool({ description, inputSchema: jsonSchema(parameters), execute: execute && ((input) => execute(name, input)) }),
    ]),
  );

function aiMessage({ role, content, tool_calls = [], tool_call_id: toolCallId }) {
  if (role === 'tool') {
    return {
      role,
      content: [{ type: 'tool-result', toolCallId, toolName: 'tool', output: { type: 'text', value: content } }],
    };
  }
  if (role !== 'assistant') return { role, content };
  const calls = tool_calls.map(({ id, function: called }) => ({
    type: 'tool-call',
    toolCallId: id,
    toolName: called.name,
    input: JSON.parse(called.arguments),
  }));
  return { role, content: [...(content ? [{ type: 'text', text: content }] : []), ...calls] };
}

const ai =
  (run) =>
  (url, options) =>
  async ({ messages, tools, forced = false, sluis = undefined }) => {
    let failure;
    const result = await run({
      model: wrapLanguageModel({ model: openAiAt(url).chat('gpt-4o'), middleware: sluisMiddleware(options) }),
      messages: messages.map(aiMessage),
      allowSystemInMessages: true,
      tools: aiTools(tools),
      toolChoice: forced ? 'required' : undefined,
      providerOptions: sluis && { sluis },
      maxRetries: 0,
      onError: ({ error }) => (failure ??= error),
    });
    await result.consumeStream?.();
    if (failure) throw failure;
    const calls = (await result.toolCalls).map(({ toolName, input }) => ({ tool: toolName, args: input }));
    return { text: await result.text, calls, data: (await result.providerMetadata)?.sluis };
  };

export async function joined(chunks) {
  let whole;
  for await (const chunk of await chunks) whole = whole?.concat(chunk) ?? chunk;
  return whole;
}

const langchain =
  (streams) =>
  (url, options) =>
  async ({ messages, tools, forced = false, sluis = undefined }) => {
    const model = guardModel(chatOpenAiAt(url), options).bindTools(tools, {
      tool_choice: forced ? 'required' : undefined,
    });
    const given = messages.map((message) => ({ ...message, content: message.content ?? '' }));
    const config = { configurable: { sluis } };
    const answer = await (streams ? joined(model.stream(given, config)) : model.invoke(given, config));
    const calls = answer.tool_calls.map(({ name, args }) => ({ tool: name, args }));
    return { text: answer.text, calls, data: answer.response_metadata.sluis };
  };

const sdk =
  (streams) =>
  (url, options) =>
  async ({ messages, tools, forced = false, sluis = undefined }) => {
    const { completions } = new OpenAI({
      baseURL: `${url}/v1`,
      apiKey: 'own-key',
      maxRetries: 0,
      fetch: options && sluisFetch(options),
    }).chat;
    const context = sluis?.context && { context: sluis.context };
    const body = { model: 'gpt-4o', messages, tools, tool_choice: forced ? 'required' : undefined, sluis: context };
    const headers = { 'x-sluis-approval': sluis?.approval_ids?.join(), 'x-sluis-tenant': sluis?.caller?.tenant };
    const answer = await (streams
      ? completions.stream(body, { headers }).finalChatCompletion()
      : completions.create(body, { headers }));
    const { content, tool_calls = [] } = answer.choices[0].message;
    const calls = tool_calls.map(({ function: called }) => ({ tool: called.name, args: JSON.parse(called.arguments) }));
    return { text: content ?? '', calls, data: answer.sluis };
  };

export const DOORS = {
  'AI SDK': ai(generateText),
  'AI SDK, streamed': ai(streamText),
  LangChain: langchain(false),
  'LangChain, streamed': langchain(true),
  fetch: sdk(false),
  'fetch, streamed': sdk(true),
};

export const throughGateway = (url) => sdk(false)(url, undefined);

/** What two doors must agree on. */
export const decisionsIn = ({ outcome, calls, answer_findings }) => ({
  outcome,
  answer_findings,
  calls: calls.map(({ tool, decision, released }) => ({ tool, decision, released })),
});

export async function post(url, endpoint, body, headers = {}) {
  const response = await fetch(`${url}/sluis/v1/${endpoint}`, {
    method: 'POST',
    headers,
    body: typeof body === 'string' ? body : JSON.stringify(body),
  });
  const raw = await response.text();
  return { status: response.status, raw, body: JSON.parse(raw) };
}
