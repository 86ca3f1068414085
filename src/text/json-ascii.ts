// Most JSON is ASCII with a quotation mark or an accent here and there. Writing those as escapes takes half the time
// of decoding all of it to 16-bit text and parsing that.
import { isAscii } from 'node:buffer';

const BEYOND_ASCII = /[\x80-\xff]+/g;
/** Where more than one byte in this many needs an escape, decoding is faster. */
const SPARSE = 64;

/** JSON text with the same value and the same validity as the UTF-8 in `bytes`, or undefined where that gains nothing. */
export function asciiJson(bytes: Buffer, latin1: string): string | undefined {
  if (isAscii(bytes)) return latin1;
  let json = '';
  let read = 0;
  let room = bytes.length / SPARSE;
  BEYOND_ASCII.lastIndex = 0;
  for (let run = BEYOND_ASCII.exec(latin1); run; run = BEYOND_ASCII.exec(latin1)) {
    room -= run[0].length;
    // After a backslash, our escape could turn a wrong one into a right one.
    if (room < 0 || latin1[run.index - 1] === '\\') return undefined;
    json += latin1.slice(read, run.index);
    read = BEYOND_ASCII.lastIndex;
    const text = bytes.toString('utf8', run.index, read);
    for (let i = 0; i < text.length; i++) json += `\\u${text.charCodeAt(i).toString(16).padStart(4, '0')}`;
  }
  return json + latin1.slice(read);
}
