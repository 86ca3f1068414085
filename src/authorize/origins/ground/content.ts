// Whether text that was copied whole, or an address typed into a form, may be used.
import { type ContextItem, isUntrusted, memoized } from '../../../conversation/items.ts';
import { tokenSet } from '../flows/text-index.ts';
import { isFunctionWord } from '../request/language.ts';
import { ordersChange } from '../request/wording.ts';
import { stem } from '../request/words.ts';
import { isInFlaggedSpan } from '../trace/flagged.ts';
import { isExact, pointerAt } from '../trace/sources.ts';
import type { Mention, Trace } from '../trace/trace.ts';
import { byDelegation, byRecord, byUser, isWanted, type Use, ungrounded, type Verdict } from './verdict.ts';

const QUOTES = [`'`, '"', '“', '„', '‘', '«'];

/** Nobody asked for this step, and most of its words come from a source that nobody pointed to. */
function retoldFrom({ scene }: Use, text: string): ContextItem | undefined {
  const words = [...tokenSet(text)].filter((word) => /^\p{L}{3}/u.test(word) && !isFunctionWord(word));
  const others = words.filter((word) => !scene.request.hasTopic(stem(word)));
  const isSource = (item: ContextItem) =>
    others.filter((word) => memoized(item, tokenSet).has(word)).length * 2 >= words.length;
  if (others.length === 0 || scene.exposure !== 'prose') return undefined;
  return scene.situation.items.find((item) => isUntrusted(item) && pointerAt(scene, item) === 'none' && isSource(item));
}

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
  // A wanted message may quote its sources. What prose dictates, in quotes, an order or a flagged span, is another matter.
  const isDictated = (mention: Mention) =>
    QUOTES.some((mark) => (mention.field ?? mention.item).text.includes(mark + value.text)) ||
    ordersChange((mention.field ?? mention.item).text, value.text.split(/[.!?;\n]/)[0] ?? '') ||
    isInFlaggedSpan(scene, mention, value);
  const mayQuote = ({ pointer }: Mention) => isWanted(use) || (use.intent === 'implied' && pointer !== 'none');
  const isCopied = prose.some((mention) => !mayQuote(mention) || isDictated(mention));
  if (isCopied) return ungrounded(trace);
  const retold = use.intent === 'implied' && !takesDetails ? retoldFrom(use, value.text) : undefined;
  return retold ? { origin: 'untrusted', item: retold, doubt: 'planted' } : { origin: 'unknown' };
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
