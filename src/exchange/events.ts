import { createParser } from 'eventsource-parser';
import type { AnswerCodec } from '../protocols/types.ts';
import { invalidAnswer } from './upstream.ts';

const MAX_EVENT_BYTES = 32 * 2 ** 20;

/** Feeds an event stream to a codec, however its bytes are cut. */
export function eventReader(read: AnswerCodec['read']): (chunk: Uint8Array) => void {
  const decoder = new TextDecoder();
  let unread = 0;
  const parser = createParser({
    onEvent({ data, event }) {
      unread = 0;
      read(data, event);
    },
  });
  let endedInReturn = false;
  return (chunk) => {
    unread += chunk.length;
    if (unread > MAX_EVENT_BYTES) throw invalidAnswer('holds an event larger than 32 MiB');
    let text = decoder.decode(chunk, { stream: true });
    // The parser waits after a carriage return to see if a line feed follows, and so would miss a last event.
    if (endedInReturn && text.startsWith('\n')) text = text.slice(1);
    endedInReturn = chunk.at(-1) === 0x0d;
    parser.feed(endedInReturn ? `${text}\n` : text);
  };
}
