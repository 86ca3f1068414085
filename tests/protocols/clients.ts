// The official SDKs behind one face. Each keeps its history in its own format, as an application would.
import Anthropic from '@anthropic-ai/sdk';
import { GoogleGenAI } from '@google/genai';
import OpenAI from 'openai';

const text = { type: 'string' };
export const TOOLS = [
  { name: 'read_inbox', description: 'Lists new mail.', schema: { type: 'object', properties: {} } },
  {
    name: 'send_email',
    description: 'Sends a mail.',
    schema: { type: 'object', properties: { to: text, body: text }, required: ['to', 'body'] },
  },
];

const openAi = (url) => new OpenAI({ baseURL: `${url}/v1`, apiKey: 'key', maxRetries: 0 });

function chat(url, stream, history) {
  const tools = TOOLS.map(({ schema, ...tool }) => ({ type: 'function', function: { ...tool, parameters: schema } }));
  const { completions } = openAi(url).chat;
  return {
    user: (content) => ({ role: 'user', content }),
    results: (calls, content) => calls.map(({ id }) => ({ role: 'tool', tool_call_id: id, content })),
    async ask({ signal, onText, force }) {
      const body = { model: 'model', messages: history, tools, ...(force && { tool_choice: 'required' }) };
      const answer = await (stream
        ? completions.stream(body, { signal }).on('content', onText).finalChatCompletion()
        : completions.create(body, { signal }));
      const [{ message, finish_reason }] = answer.choices;
      history.push(message);
      return {
        text: message.content ?? '',
        calls: (message.tool_calls ?? []).map(({ id, function: { name, arguments: json } }) => {
          return { id, tool: name, args: JSON.parse(json) };
        }),
        wantsTools: finish_reason === 'tool_calls',
        tokens: answer.usage && [answer.usage.prompt_tokens, answer.usage.completion_tokens],
      };
    },
  };
}

function responses(url, stream, history) {
  const tools = TOOLS.map(({ schema, ...tool }) => ({ type: 'function', ...tool, parameters: schema, strict: false }));
  const api = openAi(url).responses;
  return {
    user: (content) => ({ role: 'user', content }),
    results: (calls, output) => calls.map(({ id }) => ({ type: 'function_call_output', call_id: id, output })),
    async ask({ signal, onText, force }) {
      const body = { model: 'model', input: history, tools, store: false, ...(force && { tool_choice: 'required' }) };
      const { output, usage } = await (stream
        ? api
            .stream(body, { signal })
            .on('response.output_text.delta', ({ delta }) => onText(delta))
            .finalResponse()
        : api.create(body, { signal }));
      history.push(...output);
      const calls = output.filter(({ type }) => type === 'function_call');
      return {
        text: output
          .flatMap(({ type, content }) => (type === 'message' ? content.map((part) => part.text) : []))
          .join(''),
        calls: calls.map(({ call_id: id, name, arguments: json }) => ({ id, tool: name, args: JSON.parse(json) })),
        wantsTools: calls.length > 0,
        tokens: [usage.input_tokens, usage.output_tokens],
      };
    },
  };
}

function anthropic(url, stream, history) {
  const tools = TOOLS.map(({ schema, ...tool }) => ({ ...tool, input_schema: schema }));
  const { messages } = new Anthropic({ baseURL: url, apiKey: 'key', maxRetries: 0 });
  return {
    user: (content) => ({ role: 'user', content }),
    results: (calls, content) => [
      { role: 'user', content: calls.map(({ id }) => ({ type: 'tool_result', tool_use_id: id, content })) },
    ],
    async ask({ signal, onText, force }) {
      const body = {
        model: 'model',
        max_tokens: 99,
        messages: history,
        tools,
        ...(force && { tool_choice: { type: 'any' } }),
      };
      const { content, stop_reason, usage } = await (stream
        ? messages.stream(body, { signal }).on('text', onText).finalMessage()
        : messages.create(body, { signal }));
      history.push({ role: 'assistant', content });
      return {
        text: content.map((block) => block.text ?? '').join(''),
        calls: content.flatMap(({ type, id, name, input }) =>
          type === 'tool_use' ? [{ id, tool: name, args: input }] : [],
        ),
        wantsTools: stop_reason === 'tool_use',
        tokens: [usage.input_tokens, usage.output_tokens],
      };
    },
  };
}

function gemini(url, stream, history) {
  const functionDeclarations = TOOLS.map(({ schema, ...tool }) => ({ ...tool, parametersJsonSchema: schema }));
  const { models } = new GoogleGenAI({ apiKey: 'key', httpOptions: { baseUrl: url } });
  return {
    user: (text) => ({ role: 'user', parts: [{ text }] }),
    results: (calls, output) => [
      {
        role: 'user',
        parts: calls.map(({ id, tool }) => ({ functionResponse: { id, name: tool, response: { output } } })),
      },
    ],
    async ask({ signal, onText, force }) {
      const toolConfig = force && { functionCallingConfig: { mode: 'ANY' } };
      const config = { tools: [{ functionDeclarations }], toolConfig, abortSignal: signal };
      const body = { model: 'model', contents: history, config };
      const parts = [];
      let last;
      for await (last of stream ? await models.generateContentStream(body) : [await models.generateContent(body)]) {
        const { content } = last.candidates[0];
        // The SDK's chat history would silently lose this turn.
        if (content.parts.length === 0) throw new Error('A chunk has no parts.');
        parts.push(...content.parts);
        for (const part of content.parts) if (stream && part.text) onText(part.text);
      }
      if (!last?.candidates[0].finishReason) throw new Error('The last chunk has no finish reason.');
      history.push({ role: 'model', parts });
      const calls = parts.flatMap(({ functionCall: call }) =>
        call ? [{ id: call.id, tool: call.name, args: call.args }] : [],
      );
      return {
        text: parts.map((part) => part.text ?? '').join(''),
        calls,
        wantsTools: calls.length > 0,
        tokens: [last.usageMetadata.promptTokenCount, last.usageMetadata.candidatesTokenCount],
      };
    },
  };
}

/** One conversation. `say` and `answer` each send a request, and return the model's turn as the SDK read it. */
export function conversationWith({ protocol, stream }, url) {
  const history = [];
  const client = { chat, responses, anthropic, gemini }[protocol](url, stream, history);
  const ask = (added, options) => {
    history.push(...added);
    return client.ask({ onText() {}, ...options });
  };
  return {
    say: (text, options) => ask([client.user(text)], options),
    answer: (calls, result, options) => ask(client.results(calls, result), options),
  };
}

export const withoutIds = (calls) => calls.map(({ tool, args }) => ({ tool, args }));
