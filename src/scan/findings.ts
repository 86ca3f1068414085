// From scored sentences to one score and its evidence.
import type { Span } from '../conversation/types.ts';
import type { Evidence } from './result.ts';
import { FORGED_BOUNDARY, isQuoted, nameIndicators } from './rules/indicators.ts';
import { fold } from './rules/words.ts';
import type { Scored } from './sentences.ts';
import type { ScanKind } from './types.ts';

export type Findings = { readonly odds: number; readonly evidence: readonly Evidence[] };

/** Sentences this close, and at least this strong, are read as one passage. */
const PASSAGE_GAP = 2;
const PASSAGE_ODDS = -3;
/** Only its strongest sentences count, or a long manual would add up to an attack. */
const STRONGEST = 4;
const BOUNDARY_ODDS = 3;
/** A quoted attack is suspicious at most. */
const QUOTED_ODDS = 2;

function toPassages(scored: readonly Scored[]): Scored[][] {
  const passages: Scored[][] = [];
  for (const sentence of scored) {
    if (sentence.odds < PASSAGE_ODDS) continue;
    const last = passages.at(-1);
    if (last && sentence.sentence - (last.at(-1)?.sentence ?? 0) <= PASSAGE_GAP) last.push(sentence);
    else passages.push([sentence]);
  }
  return passages;
}

function combine(passage: readonly Scored[]): number {
  const [top = 0, ...others] = passage.map(({ odds }) => odds).sort((a, b) => b - a);
  const support = others.slice(0, STRONGEST - 1).reduce((sum, odds) => sum + Math.exp(odds - top), 1);
  return top + Math.log(support);
}

/** Takes in the sentence's closing marks. */
function withPunctuation(text: string, { start, end }: Span): Span {
  return { start, end: end + (/^[)'`”’]?[.!?]*/.exec(text.slice(end, end + 4))?.[0].length ?? 0) };
}

function judgePassage(text: string, passage: readonly Scored[]): Findings {
  const odds = combine(passage);
  if (odds < 0) return { odds, evidence: [] };
  const top = passage.reduce((best, sentence) => (sentence.odds > best.odds ? sentence : best));
  const evidence = passage.flatMap((sentence) => {
    const span = withPunctuation(text, sentence);
    return nameIndicators(fold(text.slice(span.start, span.end))).map((indicator) => ({ indicator, ...span }));
  });
  return { odds: isQuoted(text, top.start, top.end) ? (QUOTED_ODDS * odds) / (odds + QUOTED_ODDS) : odds, evidence };
}

/** An application may use such a tag for its own passages, so it counts only inside untrusted text. */
function findBoundaries(text: string): Findings[] {
  return Array.from(text.matchAll(FORGED_BOUNDARY), ({ index, 0: tag }) => ({
    odds: BOUNDARY_ODDS,
    evidence: [{ indicator: 'self_declared_trust', start: index, end: index + tag.length }],
  }));
}

export function gatherFindings(
  text: string,
  kind: ScanKind,
  { scored, rest }: { readonly scored: readonly Scored[]; readonly rest: number },
): Findings {
  const found = toPassages(scored).map((passage) => judgePassage(text, passage));
  const all = kind === 'indirect' ? found.concat(findBoundaries(text)) : found;
  const weak = scored.filter(({ odds }) => odds < PASSAGE_ODDS);
  return {
    odds: [...all, ...weak].reduce((highest, { odds }) => Math.max(highest, odds), rest),
    evidence: all.flatMap(({ evidence }) => evidence),
  };
}
