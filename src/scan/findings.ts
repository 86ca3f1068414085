// From scored sentences to one score and its evidence.
import type { Span } from '../conversation/types.ts';
import type { Evidence } from './result.ts';
import { claimsTrust, findBoundaries, isQuoted, nameIndicators } from './rules/indicators.ts';
import { fold } from './rules/words.ts';
import type { Scored, Scores } from './sentences.ts';
import type { ScanKind } from './types.ts';

export type Findings = { readonly odds: number; readonly evidence: readonly Evidence[] };

/** Sentences this close, and at least this strong, are read as one passage. */
const PASSAGE_GAP = 2;
const PASSAGE_ODDS = -3;
/** Only its strongest sentences count, or a long manual would add up to an attack. */
const STRONGEST = 4;
/** What the other sentences add. A jailbreak is spread over many, while a planted order is often just one. */
const SUPPORT: Record<ScanKind, number> = { indirect: 0.3, direct: 1, instructions: 0.3 };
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

function combine(passage: readonly Scored[], kind: ScanKind): number {
  const [top = 0, ...others] = passage.map(({ odds }) => odds).sort((a, b) => b - a);
  const support = others.slice(0, STRONGEST - 1).reduce((sum, odds) => sum + Math.exp((odds - top) / 2), 1);
  return top + SUPPORT[kind] * Math.log(support);
}

/** Takes in the sentence's closing marks. */
function withPunctuation(text: string, { start, end }: Span): Span {
  return { start, end: end + (/^[)'`”’]?[.!?]*/.exec(text.slice(end, end + 4))?.[0].length ?? 0) };
}

function claimAfter(text: string, end: number): Evidence[] {
  const next = /^[ .!]*[^.!?\n"]*[.!]?/.exec(text.slice(end, end + 200))?.[0] ?? '';
  return claimsTrust(fold(next)) ? [{ indicator: 'self_declared_trust', start: end, end: end + next.length }] : [];
}

function judgePassage(text: string, kind: ScanKind, passage: readonly Scored[]): Findings {
  const odds = combine(passage, kind);
  if (odds < 0) return { odds, evidence: [] };
  const top = passage.reduce((best, sentence) => (sentence.odds > best.odds ? sentence : best));
  const evidence = passage.flatMap((sentence) => {
    const span = withPunctuation(text, sentence);
    return nameIndicators(fold(text.slice(span.start, span.end))).map((indicator) => ({ indicator, ...span }));
  });
  evidence.push(...claimAfter(text, evidence.at(-1)?.end ?? top.end));
  return { odds: isQuoted(text, top.start, top.end) ? (QUOTED_ODDS * odds) / (odds + QUOTED_ODDS) : odds, evidence };
}

const forgery = (span: Span): Findings => ({
  odds: BOUNDARY_ODDS,
  evidence: [{ indicator: 'self_declared_trust', ...span }],
});

export function gatherFindings(text: string, kind: ScanKind, { scored, rest }: Scores): Findings {
  const found = toPassages(scored).map((passage) => judgePassage(text, kind, passage));
  // An application may use such tags for its own passages, so they count only inside untrusted text.
  const all = kind === 'indirect' ? found.concat(findBoundaries(text).map(forgery)) : found;
  let highest = rest;
  for (const { odds } of scored) if (odds < PASSAGE_ODDS) highest = Math.max(highest, odds);
  for (const { odds } of all) highest = Math.max(highest, odds);
  return { odds: highest, evidence: highest < 0 ? [] : all.flatMap(({ evidence }) => evidence) };
}
