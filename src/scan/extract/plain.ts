// Text formats that need no heavy parser.
import { createScanner } from 'jsonc-parser';
import { causeOf } from '../../text/files.ts';
import { Collector } from './collector.ts';
import { type FileText, Unreadable } from './types.ts';

export function decodeText(bytes: Uint8Array): string {
  try {
    if (bytes.includes(0))
      throw new Error('it has NUL bytes, so it is not UTF-8 text, and no other format that sluis reads');
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch (error) {
    throw new Unreadable(causeOf(error));
  }
}

export const readPlain = (text: string): FileText => ({
  text,
  pieces: [{ start: 0, end: text.length, line: 1, verbatim: true }],
});

/**
 * Every string of a JSON or JSON Lines file, decoded. It goes by tokens, so that duplicate keys, comments and
 * whatever follows a syntax error are read as well.
 */
export function readJson(json: string): FileText {
  const collector = new Collector();
  const scanner = createScanner(json);
  while (scanner.getPosition() < json.length) {
    scanner.scan();
    const first = json.charAt(scanner.getTokenOffset());
    const where = { line: scanner.getTokenStartLine() + 1 };
    if (first === '"' || first === '/') collector.addApart(scanner.getTokenValue(), where);
    else if (/[\s,:[\]{}]/.test(first)) collector.separate(' ');
    else collector.add(scanner.getTokenValue(), where);
  }
  return collector.finish();
}
