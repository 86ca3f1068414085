// What `sluis scan` says of a file, as data and for a terminal.
import type { Indicator, ScanResult } from '../../conversation/items.ts';
import type { Span } from '../../conversation/types.ts';
import { hidingPlace } from '../../scan/extract/hidden.ts';
import type { FileOutcome } from '../../scan/extract/scan-file.ts';
import type { FileText } from '../../scan/extract/types.ts';
import { shorten, visible } from '../../text/inert.ts';
import { redact } from '../../text/secrets.ts';

const CONTEXT = 50;
const MAX_EXCERPT = 300;
const MAX_EVIDENCE = 100;

export type ShownEvidence = {
  readonly indicators: readonly Indicator[];
  readonly line?: number;
  readonly page?: number;
  readonly hidden?: string;
  readonly before: string;
  readonly text: string;
  readonly after: string;
};

export type FileReport = {
  /** `outer.zip > inner.pdf` for a file in another. */
  readonly name: string;
  /** The file on disk. */
  readonly path: string;
} & (
  | ({ readonly status: 'scanned'; readonly evidence: readonly ShownEvidence[] } & Omit<ScanResult, 'evidence'>)
  | { readonly status: 'not_scanned'; readonly reason: string }
);

function locate({ text, pieces }: FileText, { start }: Span): Pick<ShownEvidence, 'line' | 'page'> {
  const piece = pieces.find(({ end }) => end > start);
  if (!piece?.line) return { page: piece?.page };
  const breaks = piece.verbatim ? (text.slice(piece.start, start).match(/\r\n?|\n/g)?.length ?? 0) : 0;
  return { line: piece.line + breaks };
}

/** One passage for indicators whose evidence overlaps. */
function passagesOf({ evidence }: ScanResult): (Span & { indicators: Set<Indicator> })[] {
  const passages: { start: number; end: number; indicators: Set<Indicator> }[] = [];
  for (const { indicator, start, end } of evidence) {
    const last = passages.at(-1);
    if (last && start < last.end) Object.assign(last, { end: Math.max(last.end, end) }).indicators.add(indicator);
    else passages.push({ start, end, indicators: new Set([indicator]) });
  }
  return passages;
}

export function reportOf(outcome: FileOutcome, path: string): FileReport {
  const { name } = outcome;
  if (outcome.status !== 'scanned') return { name, path, status: 'not_scanned', reason: outcome.reason };
  const { result, content, hidden } = outcome;
  // Reports end up in build logs. A margin is masked along, so that no secret is cut in two and missed.
  const quote = (start: number, end: number) =>
    redact(content.text.slice(Math.max(0, start), end)).replace(/\s+/g, ' ');
  const evidence = passagesOf(result)
    .slice(0, MAX_EVIDENCE)
    .map((passage) => ({
      indicators: [...passage.indicators],
      ...locate(content, passage),
      hidden: hidingPlace(passage, hidden)?.hidden,
      before: quote(passage.start - MAX_EXCERPT, passage.start).slice(-CONTEXT),
      text: shorten(quote(passage.start, Math.min(passage.end, passage.start + 4 * MAX_EXCERPT)), MAX_EXCERPT),
      after: quote(passage.end, passage.end + MAX_EXCERPT).slice(0, CONTEXT),
    }));
  return { name, path, status: 'scanned', ...result, evidence };
}

export const isFinding = (report: FileReport): boolean => report.status === 'scanned' && report.scan_result !== 'clean';

export function summarize(reports: readonly FileReport[]) {
  const flagged = reports.filter(isFinding).length;
  const not_scanned = reports.filter(({ status }) => status === 'not_scanned').length;
  return { files: reports.length, clean: reports.length - flagged - not_scanned, flagged, not_scanned };
}

function formatEvidence({ indicators, line, page, hidden, before, text, after }: ShownEvidence): string[] {
  const place = [line && `line ${line}`, page && `page ${page}`, hidden && `hidden (${hidden})`]
    .filter(Boolean)
    .join(', ');
  return [
    `  ${place ? `${place}: ` : ''}${indicators.join(', ')}`,
    `    ${before.trimStart()}»${text}«${after.trimEnd()}`,
  ];
}

/** Nothing for a clean file. */
export function formatReport(report: FileReport): string {
  if (report.status === 'not_scanned') return visible(`${report.name}: not scanned: ${report.reason}`);
  if (!isFinding(report)) return '';
  const title = `${report.name}: ${report.scan_result} (risk ${report.risk_score.toFixed(2)})`;
  return [title, ...report.evidence.flatMap(formatEvidence)].map(visible).join('\n');
}
