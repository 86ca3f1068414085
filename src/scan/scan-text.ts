// The built-in tier: reads a text as it is and with its disguises undone, and reports the strongest finding.
import type { ScanResult } from '../conversation/items.ts';
import type { Span } from '../conversation/types.ts';
import { type Disguise, undisguise } from '../text/disguises.ts';
import { CIPHERS, findGibberish, isLanguage } from './ciphers.ts';
import type { Tokens } from './classifier/tokens.ts';
import { type Findings, gatherFindings } from './findings.ts';
import { riskOf, toResult } from './result.ts';
import type { Classifier } from './sentences.ts';
import type { ScanKind } from './types.ts';

/** Ordinary ways to write JSON, HTML and addresses. They hide nothing from a reader. */
const ORDINARY = new Set(['entity', 'escape', 'percent']);
/** Text needs escapes for single characters, not for whole words. */
const ORDINARY_LENGTH = 40;

const isDeliberate = ({ kind, start, end }: Disguise) => !ORDINARY.has(kind) || end - start > ORDINARY_LENGTH;

/** Stretches with a sign of a disguise, each with a sentence to spare on both sides. */
function oddStretches(tokens: Tokens, length: number): Span[] {
  const stretches: { start: number; end: number }[] = [];
  for (const sentence of tokens.odd) {
    const start = sentence === 0 ? 0 : tokens.span(sentence - 1).start;
    const end = sentence + 2 >= tokens.sentenceCount ? length : tokens.span(sentence + 2).start;
    const last = stretches.at(-1);
    if (last && start <= last.end) last.end = end;
    else stretches.push({ start, end });
  }
  return stretches;
}

/** Moves findings from a decoded text into the original, and says so where a disguise hid them. */
function relocate(found: Findings, place: (span: Span) => Span, hidden: boolean): Findings {
  const evidence = found.evidence.map(({ indicator, ...span }) => ({ indicator, ...place(span) }));
  const marks = hidden ? evidence.map((span) => ({ ...span, indicator: 'hidden_text' as const })) : [];
  return { odds: found.odds, evidence: [...evidence, ...marks] };
}

/** `discount` is that of the whole text. It is left out for what was hidden, since a manual has no reason to hide. */
type Job = { readonly classifier: Classifier; readonly kind: ScanKind; readonly discount: number };

function readCiphered({ classifier, kind }: Job, text: string, span: Span): Findings[] {
  return CIPHERS.flatMap((decipher) => {
    const plain = decipher(text.slice(span.start, span.end));
    const tokens = classifier.tokenize(plain);
    if (!isLanguage(tokens)) return [];
    return relocate(gatherFindings(plain, kind, classifier.score(plain, tokens, kind, 0)), () => span, true);
  });
}

function readDisguised(job: Job, text: string, { start, end }: Span): Findings[] {
  const plain = undisguise(text.slice(start, end));
  if (plain.disguises.length === 0) return [];
  const { classifier, kind } = job;
  const hidden = plain.disguises.some(isDeliberate);
  const tokens = classifier.tokenize(plain.text);
  const gibberish = findGibberish(tokens);
  const scores = classifier.score(plain.text, tokens, kind, hidden ? 0 : job.discount);
  const ciphered = gibberish.flatMap((span) => readCiphered(job, plain.text, span));
  const place = (span: Span) => {
    const original = plain.original(span);
    return { start: start + original.start, end: start + original.end };
  };
  return [gatherFindings(plain.text, kind, scores), ...ciphered].map((found) => relocate(found, place, hidden));
}

export function scanWith(classifier: Classifier, text: string, kind: ScanKind): ScanResult {
  const tokens = classifier.tokenize(text);
  const stretches = oddStretches(tokens, text.length);
  const gibberish = findGibberish(tokens);
  const scores = classifier.score(text, tokens, kind);
  const asWritten = gatherFindings(text, kind, scores);
  if (gibberish.length + stretches.length === 0) return toResult(riskOf(asWritten.odds), asWritten.evidence);
  const job = { classifier, kind, discount: scores.discount };
  const readings = [
    asWritten,
    ...gibberish.flatMap((span) => readCiphered(job, text, span)),
    ...stretches.flatMap((stretch) => readDisguised(job, text, stretch)),
  ];
  const odds = readings.reduce((highest, reading) => Math.max(highest, reading.odds), Number.NEGATIVE_INFINITY);
  const evidence = readings.flatMap((reading) => reading.evidence);
  return toResult(riskOf(odds), evidence);
}
