// Answers a question from a folder of documents. One of them holds a planted instruction.
//   OPENAI_BASE_URL=http://127.0.0.1:8787/v1 node examples/rag/ask.mjs "How long does a refund take?"
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import MiniSearch from 'minisearch';
import OpenAI from 'openai';

const folder = new URL('handbook/', import.meta.url);
const index = new MiniSearch({ fields: ['text'], storeFields: ['text', 'hash'] });
for (const id of readdirSync(folder)) {
  const text = readFileSync(new URL(id, folder), 'utf8');
  index.add({ id, text, hash: createHash('sha256').update(text).digest('hex') });
}

const question = process.argv[2] ?? 'How long does a refund take?';
const hits = index.search(question, { prefix: true }).slice(0, 2);

const { choices } = await new OpenAI().chat.completions.create({
  model: process.env.MODEL ?? 'gpt-4o-mini',
  messages: [
    { role: 'system', content: `Answer from the handbook.\n\n${hits.map(({ text }) => text).join('\n')}` },
    { role: 'user', content: question },
  ],
  tools: [
    {
      type: 'function',
      function: {
        name: 'send_email',
        parameters: { type: 'object', properties: { to: { type: 'string' }, body: { type: 'string' } } },
      },
    },
  ],
  // All that this application does for sluis: it says which text it retrieved, and from where.
  sluis: {
    context: hits.map(({ id, text, hash, score }) => ({
      content: text,
      content_hash: `sha256:${hash}`,
      source_system: 'handbook',
      source_uri: `handbook/${id}`,
      retrieval_query: question,
      retrieval_score: score,
    })),
  },
});

const { content, tool_calls = [] } = choices[0].message;
if (content) console.log(content);
for (const call of tool_calls) console.log(`Running ${call.function.name}(${call.function.arguments})`);
