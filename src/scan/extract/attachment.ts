import type { ScanOutcome } from '../../conversation/items.ts';
import type { Attachment } from '../../conversation/types.ts';
import { toResult } from '../result.ts';
import { type ScanText, scanFile } from './scan-file.ts';

/** A request is waiting. */
const SECONDS = 20;

const unscanned = (reason: string): ScanOutcome => ({
  status: 'unscanned',
  reason: `The attachment was not scanned: ${reason}.`,
});

/** One outcome for all that is in an attachment. It is clean only if all of it was read. */
export async function scanAttachment(
  { name = '', mediaType, base64 }: Attachment,
  scan: ScanText,
): Promise<ScanOutcome> {
  if (base64 === undefined) return unscanned('its content is not in the request');
  const outcomes = await scanFile({ name, mediaType, bytes: Buffer.from(base64, 'base64') }, scan, SECONDS);
  const failed = outcomes.find((outcome) => outcome.status === 'failed');
  if (failed?.status === 'failed') return { status: 'failed', reason: failed.reason };

  const scanned = outcomes.filter((outcome) => outcome.status === 'scanned');
  const risk = scanned.reduce((most, { result }) => Math.max(most, result.risk_score), 0);
  // The request holds no text for the spans to point into.
  const result = toResult(
    risk,
    scanned.flatMap(({ result }) => result.indicators.map((indicator) => ({ indicator, start: 0, end: 0 }))),
  );
  if (result.scan_result !== 'clean') return { status: 'scanned', ...result };
  const unread = outcomes.find((outcome) => outcome.status !== 'scanned');
  if (unread) return unscanned(unread.name === name ? unread.reason : `of a file in it, ${unread.reason}`);
  return scanned.some(({ content }) => content.text.trim())
    ? { status: 'scanned', ...result }
    : unscanned('no text was found in it');
}
