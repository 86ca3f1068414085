// The SDK's transports parse and print JSON, which rounds integers above 2^53: a 64-bit id would name another record.
// Inside the proxy such a number travels as a marked string, and the mark never leaves the process.
import { isUtf8 } from 'node:buffer';
import { randomBytes } from 'node:crypto';
import { createScanner } from 'jsonc-parser';
import { type Replacement, replaceSpans } from '../../text/spans.ts';

const MARK = `number-${randomBytes(12).toString('hex')}:`;
const MARKED = new RegExp(`"${MARK}(-?\\d+)"`, 'g');
const MAY_HOLD_ONE = /[:,[]\s{0,64}-?\d{16}/;

export function shieldNumbers(json: Buffer): Buffer {
  const text = json.toString();
  if (!MAY_HOLD_ONE.test(text) || !isUtf8(json)) return json;
  const scanner = createScanner(text, true);
  const found: Replacement[] = [];
  while (scanner.getPosition() < text.length) {
    scanner.scan();
    const [start, end] = [scanner.getTokenOffset(), scanner.getPosition()];
    const token = text.slice(start, end);
    if (/^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token))) {
      found.push({ start, end, replacement: `"${MARK}${token}"` });
    }
  }
  return Buffer.from(replaceSpans(text, found));
}

export const restoreNumbers = (json: string): string => (json.includes(MARK) ? json.replace(MARKED, '$1') : json);

/** The JSON text that the other end gets. */
export const exactJson = (value: unknown): string => restoreNumbers(JSON.stringify(value));
