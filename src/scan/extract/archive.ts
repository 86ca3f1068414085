import { buffer } from 'node:stream/consumers';
import { crc32, gunzipSync } from 'node:zlib';
import { parseTar } from 'nanotar';
import { fromBufferPromise } from 'yauzl';
import { type File, type Inner, MAX_FILE_BYTES, MIB, Unreadable } from './types.ts';

const MAX_UNPACKED_BYTES = 256 * MIB;
const MAX_ENTRIES = 10_000;
const TOO_LARGE = `it unpacks to more than ${MAX_FILE_BYTES / MIB} MiB`;

/** What one file may unpack to, with all the archives inside it. */
export class Allowance {
  #bytes = MAX_UNPACKED_BYTES;
  #entries = MAX_ENTRIES;

  take(bytes: number): void {
    this.#bytes -= bytes;
    this.#entries -= 1;
    if (this.#bytes < 0)
      throw new Unreadable(`the archive unpacks to more than ${MAX_UNPACKED_BYTES / MIB} MiB in all`);
    if (this.#entries < 0) throw new Unreadable(`the archive holds more than ${MAX_ENTRIES} files`);
  }
}

/** An entry's real size is held to the declared one while it inflates, so the declared one can be relied on. */
export async function* zipEntries({ bytes }: File, allowance: Allowance): AsyncGenerator<Inner> {
  // Names are only shown, so one such as `../x` is no reason to stop.
  const zip = await fromBufferPromise(Buffer.from(bytes), { decodeStrings: false });
  for await (const entry of zip.eachEntry()) {
    const name = entry.fileNameRaw.toString();
    const refusal = entry.isEncrypted() ? 'it is encrypted' : entry.uncompressedSize > MAX_FILE_BYTES && TOO_LARGE;
    allowance.take(refusal ? 0 : entry.uncompressedSize);
    if (refusal) yield { name, reason: refusal };
    if (refusal || entry.compressedSize === 0) continue;
    const content = await zip
      .openReadStreamPromise(entry)
      .then(buffer)
      .catch(() => undefined);
    yield content && crc32(content) === entry.crc32
      ? { name, bytes: content }
      : { name, reason: 'it is damaged, or packed in a way that sluis does not read' };
  }
}

export function* tarEntries({ bytes }: File, allowance: Allowance): Generator<Inner> {
  if (bytes.length % 512 !== 0) throw new Unreadable('it is damaged');
  // The parser reads the whole underlying buffer, so it gets one of its own.
  for (const { name, data } of parseTar(new Uint8Array(bytes))) {
    allowance.take(0);
    if (data) yield { name, bytes: data };
  }
}

export function* gzipEntries({ name, bytes }: File, allowance: Allowance): Generator<Inner> {
  let content: Buffer;
  try {
    content = gunzipSync(bytes, { maxOutputLength: MAX_FILE_BYTES });
  } catch (error) {
    throw error instanceof RangeError ? new Unreadable(TOO_LARGE) : error;
  }
  allowance.take(content.length);
  yield {
    name: (name.split(/[/\\]| > /).at(-1) ?? '').replace(/\.tgz$/i, '.tar').replace(/\.gz$/i, ''),
    bytes: content,
  };
}
