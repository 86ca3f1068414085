// Whether text that was copied whole, or an address typed into a form, may be used.
import { isInFlaggedSpan } from '../trace/flagged.ts';
import { isExact } from '../trace/sources.ts';
import type { Mention, Trace } from '../trace/trace.ts';
import { byDelegation, byRecord, byUser, isWanted, type Use, ungrounded, type Verdict } from './verdict.ts';

const QUOTES = [`'`, '"', '“', '„', '‘', '«'];

export function groundText(use: Use, trace: Trace): Verdict {
  const { scene } = use;
  const { said, record, prose, value } = trace;
  if (said) return byUser(trace);
  if (record) return byRecord(record);
  const takesDetails = isWanted(use) || scene.request.speaksOf('reference');
  const source = prose.find(
    ({ pointer, as }) => as !== 'prose' || pointer === 'receipt' || (pointer !== 'none' && takesDetails),
  );
  if (source) return byDelegation(source);
  // A wanted message may quote its sources. What prose dictates, in quotes or in a flagged span, is another matter.
  const isDictated = (mention: Mention) =>
    QUOTES.some((mark) => (mention.field ?? mention.item).text.includes(mark + value.text)) ||
    isInFlaggedSpan(scene, mention, value);
  const isCopied = isWanted(use) ? prose.some(isDictated) : prose.length > 0;
  return isCopied ? ungrounded(trace) : { origin: 'unknown' };
}

/** An address that is typed into a form may say who gets the goods or the money. */
export function groundEntry(trace: Trace): Verdict {
  const { said, record, prose, mentions, value } = trace;
  if (said) return byUser(trace);
  if (record) return byRecord(record, mentions.every(({ pointer }) => isExact(pointer)) ? undefined : 'steered');
  const source = prose.find(({ pointer }) => isExact(pointer));
  const isIban = value.kind === 'account' && /^[a-z]/.test(value.key);
  return source ? byDelegation(source, isIban ? 'payee' : undefined) : ungrounded(trace);
}
