// Compressed bodies, decoded with a cap on what they unpack to.
import { pipeline, Readable } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import { SluisError } from '../errors.ts';
import { type HttpRequest, header } from './http.ts';

export const MAX_BODY_BYTES = 64 * 2 ** 20;

type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** A few bytes of zstd can unpack to a block of 128 KB, so small feeds keep each step bounded. */
const ZSTD_FEED = 256;

async function* unzstd(chunks: Chunks): AsyncGenerator<Uint8Array> {
  const { Decompress } = await import('fzstd');
  const out: Uint8Array[] = [];
  const decoder = new Decompress((data) => out.push(data));
  for await (const chunk of chunks) {
    for (let at = 0; at < chunk.length; at += ZSTD_FEED) {
      decoder.push(chunk.subarray(at, at + ZSTD_FEED));
      yield* out.splice(0);
    }
  }
  decoder.push(new Uint8Array(), true);
  yield* out;
}

/** Undefined for an encoding that we do not know. */
export function decoded(chunks: Chunks, encoding: string): AsyncIterable<Uint8Array> | undefined {
  const name = encoding.trim().toLowerCase();
  if (name === 'zstd') return unzstd(chunks);
  if (!['gzip', 'x-gzip', 'deflate', 'br'].includes(name)) return undefined;
  // An error reaches whoever reads the last stream.
  return pipeline(Readable.from(chunks), name === 'br' ? createBrotliDecompress() : createUnzip(), () => {});
}

export const isEncoded = (encoding: string | undefined): encoding is string =>
  encoding !== undefined && encoding.toLowerCase() !== 'identity';

export const mebibytes = (bytes: number): string => `${Number((bytes / 2 ** 20).toPrecision(3))} MiB`;

export const tooLarge = (limit: number): SluisError =>
  new SluisError('REQUEST_TOO_LARGE', `The request body is larger than ${mebibytes(limit)} (limits.body_mb).`);

export async function collect(chunks: AsyncIterable<Uint8Array>, limit: number, tooMuch: () => Error): Promise<Buffer> {
  const all: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    if (size > limit) throw tooMuch();
    all.push(chunk);
  }
  const [only] = all;
  return all.length === 1 && Buffer.isBuffer(only) ? only : Buffer.concat(all, size);
}

/** The request as the exchange takes it: decoded, and within the limit. */
export async function decodedRequest(request: HttpRequest, limit = MAX_BODY_BYTES): Promise<HttpRequest> {
  if (request.body.length > limit) throw tooLarge(limit);
  const encoding = header(request.headers, 'content-encoding');
  if (!isEncoded(encoding)) return request;
  const chunks = decoded([request.body], encoding);
  if (!chunks) throw new SluisError('ENCODING_UNSUPPORTED', 'Content-Encoding must be gzip, deflate, br or zstd.');
  try {
    return { ...request, body: await collect(chunks, limit, () => tooLarge(limit)) };
  } catch (cause) {
    if (cause instanceof SluisError) throw cause;
    throw new SluisError('REQUEST_INVALID', 'The request body is not what its Content-Encoding says.', { cause });
  }
}
