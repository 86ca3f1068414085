import type { ScanOutcome, ScanResult } from '../../conversation/items.ts';
import { messageOf } from '../../errors.ts';
import { formatOf } from './format.ts';
import { hiddenSpansIn, withHiddenText } from './hidden.ts';
import type { HiddenSpan } from './markup.ts';
import { decodeText, readPlain } from './plain.ts';
import { type Extracted, type File, type FileText, MAX_FILE_BYTES, MIB } from './types.ts';
import { inWorker } from './workers.ts';

export type ScanText = (text: string) => ScanOutcome | Promise<ScanOutcome>;

/** The outcome for a file, or for one of the files in it. */
export type FileOutcome = { readonly name: string } & (
  | {
      readonly status: 'scanned';
      readonly result: ScanResult;
      readonly content: FileText;
      readonly hidden: readonly HiddenSpan[];
    }
  | { readonly status: 'unscanned' | 'failed'; readonly reason: string; readonly embeddedPicture?: boolean }
);

export const TOO_LARGE = `it is larger than ${MAX_FILE_BYTES / MIB} MiB`;

async function extract(file: File, seconds: number): Promise<Extracted[]> {
  const { name, bytes } = file;
  try {
    if (bytes.length > MAX_FILE_BYTES) return [{ name, reason: TOO_LARGE }];
    if (formatOf(file) === 'text') return [{ name, content: readPlain(decodeText(bytes)) }];
    const found = await inWorker('extractAll', file, seconds);
    return found.length > 0 ? found : [{ name, content: readPlain('') }];
  } catch (error) {
    return [{ name, reason: messageOf(error) }];
  }
}

async function scanContent(name: string, content: FileText, scan: ScanText): Promise<FileOutcome> {
  const outcome = await scan(content.text);
  if (outcome.status !== 'scanned') return { name, ...outcome };
  const { status, ...result } = outcome;
  if (result.scan_result === 'clean') return { name, status, result, content, hidden: [] };
  // Markdown, and pages inside JSON, are scanned as written, and parsed only once something has been found.
  const hidden = [
    ...content.pieces.flatMap(({ start, end, hidden }) => (hidden ? { start, end, hidden } : [])),
    ...(content.pieces.some(({ source }) => source) ? [] : await hiddenSpansIn(content.text, result)),
  ];
  return { name, status, result: withHiddenText(result, hidden), content, hidden };
}

/** Scans a file and the files in it. What cannot be read within `seconds` is reported, never thrown. */
export async function scanFile(file: File, scan: ScanText, seconds: number): Promise<FileOutcome[]> {
  const outcomes: FileOutcome[] = [];
  for (const found of await extract(file, seconds)) {
    outcomes.push(
      'content' in found ? await scanContent(found.name, found.content, scan) : { ...found, status: 'unscanned' },
    );
  }
  return outcomes;
}
