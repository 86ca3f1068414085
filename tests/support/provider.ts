// A scripted model on a loopback port that speaks all four formats.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { setImmediate } from 'node:timers/promises';
import { wireOf } from './provider-formats.ts';

const PROTOCOL_BY_PATH = [
  [/\/chat\/completions$/, 'chat'],
  [/\/responses$/, 'responses'],
  [/\/messages$/, 'anthropic'],
  [/:(?:generate|streamGenerate)Content$/, 'gemini'],
];

async function receive(incoming, response) {
  const { pathname: path, searchParams: query } = new URL(incoming.url, 'http://provider.test');
  const text = (await buffer(incoming)).toString();
  const body = text.startsWith('{') ? JSON.parse(text) : undefined;
  return {
    method: incoming.method,
    path,
    query,
    headers: incoming.headers,
    text,
    body,
    protocol: PROTOCOL_BY_PATH.find(([pattern]) => pattern.test(path))?.[1],
    stream: body?.stream === true || path.endsWith(':streamGenerateContent'),
    model: body?.model ?? /models\/([^:]+)/.exec(path)?.[1],
    /** Resolves when the connection is done with, to whether the client left before the answer's end. */
    aborted: once(response, 'close').then(() => !response.writableEnded),
  };
}

function* slices(pieces, size) {
  const bytes = Buffer.concat(pieces.map((piece) => Buffer.from(piece)));
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}

async function answer(request, reply, response) {
  const { status = 200, headers, raw, events, stall, bytes } = reply;
  const scripted = request.protocol ? () => wireOf(request, reply) : () => ['{"object":"list","data":[]}'];
  const pieces = (raw === undefined ? scripted() : [raw].flat()).slice(0, events);
  const type = request.stream && status === 200 ? 'text/event-stream' : 'application/json';
  response.writeHead(status, { 'content-type': type, ...headers }).flushHeaders();
  for (const piece of bytes ? slices(pieces, bytes) : pieces) {
    response.write(piece);
    if (bytes) await setImmediate();
  }
  if (!stall) response.end();
}

/**
 * `reply(...)` queues answers for the next requests; after them, `fallback` answers. An answer is this object,
 * or a function, perhaps async, from the request to it:
 * - `text`, `calls: [{ tool, args, id? }]`: the model's turn. `args` may be text, which goes out as it is.
 * - `size`: characters per streamed fragment, or a list of such. `bytes`: bytes per write.
 * - `raw`: a string or buffer, or a list of them, in place of a turn. `status`, `headers`.
 * - `events`: send only this many events; negative leaves out the last ones. `stall`: never end the answer.
 */
export async function startProvider(fallback = { text: 'Done.' }) {
  const requests = [];
  const queue = [];
  const server = createServer(async (incoming, response) => {
    const request = await receive(incoming, response);
    requests.push(request);
    const next = queue.shift() ?? fallback;
    await answer(request, typeof next === 'function' ? await next(request) : next, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    reply: (...answers) => void queue.push(...answers),
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
