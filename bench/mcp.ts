// What `sluis mcp` adds to a tool call: the official client reads a file through the reference server, with and without the proxy.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

const path = (relative: string) => fileURLToPath(new URL(relative, import.meta.url));
const SERVER = path('../node_modules/@modelcontextprotocol/server-filesystem/dist/index.js');
const WARM_UP = 1000;
const WORDS = 'the order left our depot on monday and reached harbour office with three crates of tea'.split(' ');

export type McpLatency = { calls: number; direct_p50_ms: number; added_p50_ms: number; added_p99_ms: number };

async function connect(args: string[]): Promise<Client> {
  const client = new Client({ name: 'bench', version: '1' });
  await client.connect(new StdioClientTransport({ command: process.execPath, args, stderr: 'ignore' }));
  await client.listTools();
  return client;
}

/** About 1 KB that no cache has seen. */
const newText = (): string =>
  Array.from({ length: 180 }, () => WORDS[Math.floor(Math.random() * WORDS.length)]).join(' ');

async function timed(client: Client, file: string): Promise<number> {
  const started = performance.now();
  const { isError } = await client.callTool({ name: 'read_text_file', arguments: { path: file } });
  if (isError) throw new Error('A harmless call was withheld.');
  return performance.now() - started;
}

const quantile = (times: readonly number[], share: number): number =>
  times.toSorted((a, b) => a - b)[Math.floor(times.length * share)] ?? Number.NaN;

/** All calls share one context, which is at its bound after the warm-up. */
export async function measureMcp(calls = 1000): Promise<McpLatency> {
  const folder = mkdtempSync(join(tmpdir(), 'mcp-bench-'));
  const [data, file] = [join(folder, 'data'), join(folder, 'notes.txt')];
  const server = [SERVER, folder];
  const proxied = [path('../dist/cli/main.js'), 'mcp', '--data', data, '--', process.execPath, ...server];
  const [direct, through] = await Promise.all([connect(server), connect(proxied)]);
  const bare: number[] = [];
  const guarded: number[] = [];
  try {
    for (let i = -WARM_UP; i < calls; i++) {
      writeFileSync(file, newText());
      const times = [await timed(direct, file), await timed(through, file)] as const;
      if (i < 0) continue;
      bare.push(times[0]);
      guarded.push(times[1]);
    }
  } finally {
    await Promise.all([direct.close(), through.close()]);
    rmSync(folder, { recursive: true, force: true });
  }
  const rounded = (ms: number) => Math.round(ms * 100) / 100;
  const added = (share: number) => rounded(quantile(guarded, share) - quantile(bare, share));
  return { calls, direct_p50_ms: rounded(quantile(bare, 0.5)), added_p50_ms: added(0.5), added_p99_ms: added(0.99) };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) console.table([await measureMcp()]);
