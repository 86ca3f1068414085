import type { ScanOutcome, ScanResult } from '../conversation/items.ts';
import type { Attachment } from '../conversation/types.ts';
import { version } from '../package.ts';
import { againstRequest } from './goal-conflict.ts';
import { scanned } from './result.ts';
import { scanWith } from './scan-text.ts';
import { Classifier } from './sentences.ts';
import { createTiers } from './tiers/run.ts';
import type { ScanKind, Scanner, Tier } from './types.ts';

export type ScannerOptions = {
  readonly tiers?: readonly Tier[];
  /** Used by the tiers. The default is the global one. */
  readonly fetch?: typeof fetch;
};

let classifier: Classifier | undefined;

/** The built-in tier alone. */
export function scanText(text: string, kind: ScanKind): ScanResult {
  classifier ??= new Classifier();
  return scanWith(classifier, text, kind);
}

export function createScanner({ tiers = [], fetch: send }: ScannerOptions = {}): Scanner {
  const raise = createTiers(tiers, send ?? ((...request) => fetch(...request)));

  const scanInTiers = async (text: string, kind: ScanKind) => raise(scanText(text, kind), text, kind);

  async function scanAttached(attachment: Attachment, kind: ScanKind): Promise<ScanOutcome> {
    const { scanAttachment } = await import('./extract/attachment.ts');
    return scanAttachment(attachment, (text) => scanInTiers(text, kind).then(scanned));
  }

  async function scanFurther(builtIn: ScanResult, text: string, kind: ScanKind): Promise<ScanOutcome> {
    const result = await raise(builtIn, text, kind);
    if (result.scan_result === 'clean') return scanned(result);
    const { markHidden } = await import('./extract/hidden.ts');
    return scanned(await markHidden(text, result));
  }

  return {
    version: tiers.length > 0 ? `${version} ${JSON.stringify(tiers)}` : version,
    scan({ text, kind, attachment }) {
      if (attachment) return scanAttached(attachment, kind);
      const result = scanText(text, kind);
      // Most texts end here, without a promise.
      return result.scan_result === 'clean' && tiers.length === 0 ? scanned(result) : scanFurther(result, text, kind);
    },
    againstRequest,
  };
}
