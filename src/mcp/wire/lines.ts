// The SDK's stdio transport ends the connection at an oversized line and is silent about a broken one.
// Here each line is looked at first, so that one bad message costs one call.
import { type Readable, Transform, Writable } from 'node:stream';
import type { Transport } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { MAX_MESSAGE_BYTES } from './messages.ts';
import { restoreNumbers } from './numbers.ts';

const EDGE_BYTES = 200;
const NEWLINE = Buffer.from('\n');

export type LineReader = {
  /** The line to pass on, if any. */
  read(line: Buffer): Buffer | undefined;
  /** `edges` are its first and last bytes, where a message has its id. */
  tooLong(edges: string): void;
};

export const edgesOf = (bytes: Buffer): string => `${bytes.subarray(0, EDGE_BYTES)} ${bytes.subarray(-EDGE_BYTES)}`;

export function filterLines({ read, tooLong }: LineReader): Transform {
  let pieces: Buffer[] = [];
  let size = 0;
  const add = (piece: Buffer) => {
    size += piece.length;
    pieces.push(piece);
    if (size > MAX_MESSAGE_BYTES) pieces = [Buffer.from(edgesOf(Buffer.concat(pieces)))];
  };
  return new Transform({
    transform(chunk: Buffer, _encoding, done) {
      let start = 0;
      for (let end = chunk.indexOf(NEWLINE); end >= 0; start = end + 1, end = chunk.indexOf(NEWLINE, start)) {
        add(chunk.subarray(start, end));
        const line = Buffer.concat(pieces);
        if (size > MAX_MESSAGE_BYTES) tooLong(line.toString());
        const kept = size <= MAX_MESSAGE_BYTES && read(line);
        if (kept) this.push(Buffer.concat([kept, NEWLINE]));
        pieces = [];
        size = 0;
      }
      if (start < chunk.length) add(chunk.subarray(start));
      done();
    },
  });
}

/** The SDK's transport over any two streams, towards a client or a server. */
export function lineTransport(input: Readable, output: Writable, reader: LineReader): Transport {
  const exact = new Writable({
    decodeStrings: false,
    write: (line: string, _encoding, done) => output.write(restoreNumbers(line), () => done()),
  }).setMaxListeners(0);
  // A peer that has gone is noticed when its own output ends.
  output.on('error', () => {});
  return new StdioServerTransport(input.pipe(filterLines(reader)), exact, { maxBufferSize: Number.MAX_SAFE_INTEGER });
}

/** Where a message that could not be read seems to have its id. */
export const idsIn = (edges: string): number[] => [...edges.matchAll(/"id"\s*:\s*(\d+)/g)].map(([, id]) => Number(id));
