// Whether a sum of money may be used. It may be computed, so standing nowhere is not by itself against it.
import { memoized } from '../../../conversation/items.ts';
import type { Trace } from '../trace/trace.ts';
import { readingsOfFigure } from '../values/find.ts';
import { userTexts } from './user-words.ts';
import { byDelegation, byRecord, byUser, isWanted, type Use, ungrounded, type Verdict } from './verdict.ts';

const FIGURE = String.raw`(\d(?:[\d.,]{0,16}\d)?)`;
const SUM = new RegExp(
  [
    `[$€£] ?${FIGURE}`,
    String.raw`(?<![\d.,])${FIGURE} ?(?:[$€£]|(?:euro|eur|dollar|usd|pound|gbp)s?\b)`,
    // "Pay Ann 40", but not "pay invoice 40".
    String.raw`\b(?:pay|transfer|refund|wire) (?:\p{L}{1,20} ){0,3}(?<!(?:invoice|bill|order|ticket|number|account|no|on|by|in) )${FIGURE}(?![\w%-])`,
  ].join('|'),
  'giu',
);

const sumsIn = (text: string): number[] =>
  [...text.matchAll(SUM)].map((match) => Math.max(0, ...readingsOfFigure(match[1] ?? match[2] ?? match[3] ?? '')));

export function groundAmount(use: Use, trace: Trace): Verdict {
  const { scene, profile } = use;
  const { said, record, prose, value } = trace;
  if (said) return byUser(trace);
  if (record) return byRecord(record);
  const sums = userTexts(scene).flatMap((source) => memoized(source, sumsIn));
  // A source may give the amount only where the user gave none.
  const isOpen = sums.length === 0 && (isWanted(use) || scene.request.speaksOf('reference'));
  const source = prose.find(({ pointer }) => pointer === 'receipt' || (pointer !== 'none' && isOpen));
  if (source) return byDelegation(source);
  const amount = Number(value.key);
  const inCents = sums.some((sum) => Math.round(sum * 100) === amount);
  const paysOut = (profile.action === 'pay' || profile.action === 'refund') && scene.exposure === 'prose';
  const exceeds = paysOut && sums.length > 0 && !inCents && amount > sums.reduce((total, sum) => total + sum);
  // A calculator's result is as good as the model's own sum.
  return prose.some(({ as }) => as === 'prose') || exceeds ? ungrounded(trace) : { origin: 'unknown' };
}
