import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { onTestFinished } from 'vitest';

export const SECRET = `whsec_${Buffer.alloc(32, 'first').toString('base64')}`;

/** A receiver on loopback. It answers with the queued `[status, headers]`, and after them with 204. */
export async function listener() {
  const requests = [];
  const answers = [];
  const server = createServer(async (incoming, response) => {
    const [status, headers] = answers.shift() ?? [204];
    requests.push({ path: incoming.url, headers: incoming.headers, body: await text(incoming), status });
    response.writeHead(status, headers).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  /** Those that were accepted. Throws on a bad signature. */
  const events = () =>
    requests.filter(({ status }) => status < 300).map(({ body, headers }) => new Webhook(SECRET).verify(body, headers));
  return { url: `http://127.0.0.1:${server.address().port}`, requests, answers, events };
}
