import { createParser } from 'eventsource-parser';
import type { AnswerCodec } from '../protocols/types.ts';
import { invalidAnswer } from './upstream.ts';

const MAX_EVENT_BYTES = 32 * 2 ** 20;
const BOM = '\xef\xbb\xbf';
const BEYOND_ASCII = /[\x80-\xff]/;

/** Feeds an event stream to a codec, however its bytes are cut. */
export function eventReader(read: AnswerCodec['read']): (chunk: Uint8Array) => void {
  // The parser gets bytes as Latin-1, so that only the few events beyond ASCII need decoding.
  const decoded = (bytes: string) => (BEYOND_ASCII.test(bytes) ? Buffer.from(bytes, 'latin1').toString() : bytes);
  let unread = 0;
  const parser = createParser({
    onEvent({ data, event }) {
      unread = 0;
      read(decoded(data), event && decoded(event));
    },
  });
  let endedInReturn = false;
  /** The parser drops a byte order mark only if it gets it in one piece. */
  let opening: string | undefined = '';
  return (chunk) => {
    unread += chunk.length;
    if (unread > MAX_EVENT_BYTES) throw invalidAnswer('holds an event larger than 32 MiB');
    let text = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length).toString('latin1');
    if (opening !== undefined) {
      text = opening + text;
      opening = text.length < BOM.length && BOM.startsWith(text) ? text : undefined;
      if (opening !== undefined) return;
    }
    // The parser waits after a carriage return to see if a line feed follows, and so would miss a last event.
    if (endedInReturn && text.startsWith('\n')) text = text.slice(1);
    endedInReturn = chunk.at(-1) === 0x0d;
    parser.feed(endedInReturn ? `${text}\n` : text);
  };
}
