// A transport to one server, with all that it sends bounded and checked before the SDK parses it.
import { pipeline, Readable } from 'node:stream';
import { StreamableHTTPClientTransport, type Transport } from '@modelcontextprotocol/client';
import { getDefaultEnvironment } from '@modelcontextprotocol/client/stdio';
import spawn from 'cross-spawn';
import { causeOf } from '../../text/files.ts';
import { parseJson } from '../../text/json.ts';
import type { ServerEntry } from '../servers-file.ts';
import { edgesOf, filterLines, type LineReader, lineTransport } from './lines.ts';
import { MAX_MESSAGE_BYTES, TOO_LARGE } from './messages.ts';
import { restoreNumbers, shieldNumbers } from './numbers.ts';

const EXIT_GRACE_MS = 1000;
const DATA = 'data:';

/** Each `problem` completes the sentence "The server …". */
export type Troubles = {
  unreadable(problem: string, edges: string): void;
  ended(problem: string): void;
};

export type Link = { readonly transport: Transport; close(): Promise<void> };

function hideSecrets(bytes: Buffer, secrets: readonly string[]): Buffer {
  const found = secrets.map((secret) => JSON.stringify(secret).slice(1, -1)).filter((json) => bytes.includes(json));
  if (found.length === 0) return bytes;
  return Buffer.from(found.reduce((text, json) => text.replaceAll(json, '[hidden by sluis]'), bytes.toString()));
}

function readerFor({ secrets = [] }: ServerEntry, troubles: Troubles): LineReader {
  return {
    tooLong: (edges) => troubles.unreadable(`sent ${TOO_LARGE}`, edges),
    read(line) {
      try {
        return parseJson(shieldNumbers(hideSecrets(line, secrets)), { what: 'A message' }).bytes;
      } catch {
        if (line.toString().trim()) troubles.unreadable('printed something that is not strict JSON', edgesOf(line));
        return undefined;
      }
    },
  };
}

function overStdio(entry: Extract<ServerEntry, { command: string }>, troubles: Troubles): Link {
  const { command, args, cwd } = entry;
  const env = { ...getDefaultEnvironment(), ...entry.env };
  const child = spawn(command, args, { cwd, env, stdio: ['pipe', 'pipe', 'inherit'], windowsHide: true });
  const { stdin, stdout } = child;
  if (!stdin || !stdout) throw new Error('The process has no pipes.');
  const gone = new Promise<void>((resolve) => {
    child.on('error', (error) => resolve(troubles.ended(`could not be started: ${causeOf(error)}`)));
    // What it wrote last may still be in the pipe, which a child of its own can also keep open for good.
    const ended = () => troubles.ended(`ended with ${child.signalCode ?? `status ${child.exitCode}`}`);
    child.on('close', ended).on('exit', () => resolve(void setTimeout(ended, EXIT_GRACE_MS).unref()));
  });
  return {
    transport: lineTransport(stdout, stdin, readerFor(entry, troubles)),
    async close() {
      stdin.end();
      const stop = (signal: NodeJS.Signals, i: number) => setTimeout(() => child.kill(signal), EXIT_GRACE_MS * i + 500);
      const timers = (['SIGTERM', 'SIGKILL'] as const).map(stop);
      await gone;
      timers.forEach(clearTimeout);
      stdout.destroy();
    },
  };
}

function eventStream(body: AsyncIterable<Uint8Array>, { read, tooLong }: LineReader): Readable {
  let eventBytes = 0;
  const readEventLine = (line: Buffer) => {
    eventBytes = line.length <= 1 ? 0 : eventBytes + line.length;
    if (eventBytes > MAX_MESSAGE_BYTES) return void tooLong(edgesOf(line));
    // An empty event primes a stream, and a message over several lines is left to the SDK.
    if (!/^data: ?\{.*\}\r?$/s.test(line.toString('latin1'))) return line;
    const data = read(line.subarray(DATA.length));
    return data && Buffer.concat([Buffer.from(DATA), data]);
  };
  return pipeline(body, filterLines({ read: readEventLine, tooLong }), () => {});
}

export class OversizedBody extends Error {}

async function wholeBody(body: AsyncIterable<Uint8Array>): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > MAX_MESSAGE_BYTES) throw new OversizedBody();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function overHttp(entry: Extract<ServerEntry, { url: string }>, troubles: Troubles): Link {
  const reader = readerFor(entry, troubles);
  const transport = new StreamableHTTPClientTransport(new URL(entry.url), {
    requestInit: { headers: entry.headers },
    async fetch(url, init) {
      const body = typeof init?.body === 'string' ? restoreNumbers(init.body) : undefined;
      const response = await fetch(url, { ...init, body });
      if (!response.body) return response;
      if (/^text\/event-stream/i.test(response.headers.get('content-type') ?? '')) {
        return new Response(Readable.toWeb(eventStream(response.body, reader)), response);
      }
      return new Response(reader.read(await wholeBody(response.body)), response);
    },
  });
  return {
    transport,
    async close() {
      const timer = setTimeout(() => transport.close(), EXIT_GRACE_MS);
      await transport.terminateSession().catch(() => {});
      clearTimeout(timer);
      await transport.close();
    },
  };
}

export const connect = (entry: ServerEntry, troubles: Troubles): Link =>
  'url' in entry ? overHttp(entry, troubles) : overStdio(entry, troubles);
