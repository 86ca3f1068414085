import { hash } from 'node:crypto';

/** Node hashes long text three times as fast from a buffer as from a string. The digest is the same. */
const LONG = 512;
const SCRATCH = Buffer.allocUnsafeSlow(1024 * 1024);

/** In hex, of `prefix` followed by `text`. */
export function sha256(text: string, prefix = ''): string {
  if (text.length < LONG || text.length + prefix.length > SCRATCH.length / 3) return hash('sha256', prefix + text);
  const start = prefix ? SCRATCH.write(prefix) : 0;
  return hash('sha256', SCRATCH.subarray(0, start + SCRATCH.write(text, start)));
}
