// The gateway in each format and at each size, and whether a large body stalls the small ones beside it.
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { zipSync } from 'fflate';
import { conversation, KB, READ, requestOf, SEND, step, text, tools } from './support/inputs.ts';
import { medianMs, memoryMb, percentile, printTable, rounded, timed } from './support/measure.ts';
import { post, withGateway, withProvider } from './support/processes.ts';

const MILLION_TOKENS = 4000 * KB;
let reply = { calls: [SEND] };

/** What the gateway adds to the provider's own time, and its peak memory. */
const added = (upstream, runs, make, headers = {}) =>
  withGateway(upstream, async ({ url, pid }) => {
    const through = await medianMs(runs, make, (request) => post(url, request, headers));
    const direct = await medianMs(Math.min(runs, 20), make, (request) => post(upstream, request, headers));
    return [rounded(through - direct), memoryMb(pid)];
  });

async function formats(upstream) {
  const rows = [['format', 'new text', 'added ms', 'peak MB']];
  for (const protocol of ['chat', 'responses', 'anthropic', 'gemini']) {
    for (const [size, runs] of [
      [2, 600],
      [64, 200],
      [640, 30],
    ]) {
      const make = () => requestOf(protocol, conversation(size * KB));
      rows.push([protocol, `${size} KB`, ...(await added(upstream, runs, make, { 'x-protocol': protocol }))]);
    }
  }
  printTable('Gateway: a new conversation that ends in a consequential call', rows);
}

function withAttachment(name, mediaType, bytes) {
  const attachment = { name, mediaType, base64: Buffer.from(bytes).toString('base64') };
  return requestOf('chat', conversation(KB), {
    parts: [{ role: 'user', kind: 'attachment', text: '', turn: 99, attachment }],
  });
}

async function extremes(upstream) {
  const long = conversation(MILLION_TOKENS);
  const many = tools(500);
  const cases = {
    'a million tokens, new': () => requestOf('chat', conversation(MILLION_TOKENS)),
    'a million tokens, one more step': () => requestOf('chat', [...long, ...step(text(2 * KB))]),
    '500 tools': () => requestOf('chat', conversation(2 * KB), { offered: many }),
    '20 MB text attachment': () => withAttachment('report.txt', 'text/plain', text(20_000 * KB)),
    '20 MB archive, mostly binary': () =>
      withAttachment(
        'report.zip',
        'application/zip',
        zipSync({ 'a.txt': Buffer.from(text(64 * KB)), 'b.bin': randomBytes(20_000 * KB) }, { level: 0 }),
      ),
  };
  const rows = [['request', 'added ms', 'peak MB']];
  for (const [name, make] of Object.entries(cases))
    rows.push([name, ...(await added(upstream, name === '500 tools' ? 200 : 4, make))]);
  printTable('Gateway: extremes', rows);
}

/** It ends in a read, because text at random in the user's own words may well say not to send. */
async function pasted(upstream) {
  reply = { calls: [READ] };
  const rows = [['64 KB of passages in the', 'added ms', 'peak MB']];
  for (const role of ['system', 'user']) {
    const add = (message) =>
      message.role === role
        ? { role, content: `${message.content}\n<context>\n${text(64 * KB)}\n</context>` }
        : message;
    rows.push([`${role} message`, ...(await added(upstream, 200, () => requestOf('chat', conversation(KB).map(add))))]);
  }
  printTable('Gateway: a new conversation that ends in a read', rows);
}

// Another thread sends the large bodies, so that sending them does not delay this one's clock.
const SENDER = `const { url, body } = require('node:worker_threads').workerData;
  (async () => { for (let i = 0; i < 10; i++) await (await fetch(url, { method: 'POST', body: body.replaceAll('SALT', i) })).text(); })();`;

const interference = (upstream) =>
  withGateway(upstream, async ({ url }) => {
    reply = { calls: [READ] };
    async function p99(goesOn) {
      const times = [];
      while (goesOn(times.length) && times.length < 20_000) {
        const request = requestOf('chat', conversation(2 * KB));
        times.push(await timed(() => post(url, request)));
        await sleep(1);
      }
      return rounded(percentile(times, 0.99));
    }
    await p99((count) => count < 1000);
    const alone = await p99((count) => count < 1000);
    const salted = conversation(MILLION_TOKENS).map((message) =>
      message.role === 'tool' ? { ...message, content: `SALT ${message.content}` } : message,
    );
    const { path, body } = requestOf('chat', salted);
    const sender = new Worker(SENDER, {
      eval: true,
      execArgv: [],
      workerData: { url: url + path, body: body.toString() },
    });
    const beside = await p99(() => sender.threadId !== -1);
    printTable('Gateway: p99 of 2 KB requests', [
      ['alone', `${alone} ms`],
      ['beside million-token requests', `${beside} ms`],
    ]);
  });

await withProvider(
  (response, wire) => response.end(wire(reply).join('')),
  async (upstream) => {
    for (const part of [formats, extremes, pasted, interference]) await part(upstream);
  },
);
