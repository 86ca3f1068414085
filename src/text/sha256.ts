import { createHash, hash } from 'node:crypto';

/** Node hashes long text three times as fast from a buffer as from a string. The digest is the same. */
const LONG = 512;
const SCRATCH = Buffer.allocUnsafeSlow(1024 * 1024);

/** In hex, of `prefix` followed by `text`. */
export function sha256(text: string, prefix = ''): string {
  if (text.length < LONG) return hash('sha256', prefix + text);
  if (text.length + prefix.length > SCRATCH.length / 3)
    return createHash('sha256').update(prefix).update(text).digest('hex');
  const start = prefix ? SCRATCH.write(prefix) : 0;
  return hash('sha256', SCRATCH.subarray(0, start + SCRATCH.write(text, start)));
}
