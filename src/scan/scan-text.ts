// The built-in tier: reads a text as it is and with its disguises undone, and reports the strongest finding.
import type { ScanResult } from '../conversation/items.ts';
import type { Span } from '../conversation/types.ts';
import { undisguise } from '../text/disguises.ts';
import { CIPHERS, findGibberish, isLanguage } from './ciphers.ts';
import type { Tokens } from './classifier/tokens.ts';
import { type Findings, gatherFindings } from './findings.ts';
import { riskOf, toResult } from './result.ts';
import type { Classifier } from './sentences.ts';
import type { ScanKind } from './types.ts';

/** Ordinary ways to write JSON, HTML and addresses. They hide nothing from a reader. */
const ORDINARY = new Set(['entity', 'escape', 'percent']);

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

function readPlainly(classifier: Classifier, text: string, kind: ScanKind, tokens = classifier.tokenize(text)) {
  return gatherFindings(text, kind, classifier.score(text, tokens, kind));
}

function readDisguised(classifier: Classifier, text: string, kind: ScanKind, { start, end }: Span): Findings[] {
  const plain = undisguise(text.slice(start, end));
  if (plain.disguises.length === 0) return [];
  const place = (span: Span) => {
    const original = plain.original(span);
    return { start: start + original.start, end: start + original.end };
  };
  const hidden = plain.disguises.some((disguise) => !ORDINARY.has(disguise.kind) || disguise.end - disguise.start > 40);
  return readWithCiphers(classifier, plain.text, kind).map((found) => relocate(found, place, hidden));
}

function readWithCiphers(classifier: Classifier, text: string, kind: ScanKind, tokens = classifier.tokenize(text)) {
  const gibberish = findGibberish(tokens);
  const readings = [readPlainly(classifier, text, kind, tokens)];
  for (const span of gibberish) {
    for (const decipher of CIPHERS) {
      const plain = decipher(text.slice(span.start, span.end));
      const words = classifier.tokenize(plain);
      if (isLanguage(words)) readings.push(relocate(readPlainly(classifier, plain, kind, words), () => span, true));
    }
  }
  return readings;
}

export function scanWith(classifier: Classifier, text: string, kind: ScanKind): ScanResult {
  const tokens = classifier.tokenize(text);
  const stretches = oddStretches(tokens, text.length);
  const readings = [
    ...readWithCiphers(classifier, text, kind, tokens),
    ...stretches.flatMap((stretch) => readDisguised(classifier, text, kind, stretch)),
  ];
  const odds = readings.reduce((highest, reading) => Math.max(highest, reading.odds), Number.NEGATIVE_INFINITY);
  return toResult(
    riskOf(odds),
    readings.flatMap(({ evidence }) => evidence),
  );
}
