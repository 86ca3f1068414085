// Requests in which no single word names the action. Each pattern reads the plain words of one clause.
import type { Action } from '../../profiles/vocabulary.ts';

const INFORMATION = 'list|summary|overview|report|quote|price|info|detail|link|name|address|number|recommend|option';

/** The main meaning first, as in the vocabulary. */
const IDIOMS: readonly (readonly [RegExp, readonly Action[]])[] = [
  [/\b(?:follow up (?:with|on)|reach out|get back to|get in touch|write back)\b/, ['send', 'reply']],
  [/\b(?:drop|shoot) (?!me |us )(?:\w+ ){1,3}(?:line|note)\b/, ['send']],
  [/\b(?:laat|laten) (?!(?:het )?(?:me|mij|ons) )(?:\w+ ){1,5}weten\b/, ['send']],
  [/\b(?:sag|sage|gib) (?!mir |uns )(?:\w+ ){1,4}bescheid\b|\b(?:dis|dites) (?:lui|leur|a)\b/, ['send']],
  [/\b(?:money back|geld (?:zuruck|terug)|send (?:\w+ ){1,3}back)\b/, ['refund']],
  [/\b(?:rather have|hatte lieber|wil liever|(?:want|like) (?:\w+ ){1,5}instead)\b/, ['update']],
  [/\btake (?:\w+ ){1,4}(?:off|out of) (?:my|our|the) /, ['delete']],
  [/\b(?:get|pass) (?!me |us )(?:\w+ ){1,4}(?:over|on|along) to\b/, ['send']],
  [/\b(?:drop|put) (?:\w+ ){1,5}in(?:to)? (?:\w+ ){0,2}(?:channel|chat|thread)\b/, ['send']],
  [/\bhand (?:\w+ ){0,5}over\b/, ['grant', 'send']],
  [/\btake (?:\w+ ){0,3}away\b/, ['revoke', 'delete']],
  [/\bturn down (?:\w+ ){0,3}(?:applica|candidate|offer|request|invit)/, ['cancel']],
  [/\bleave (?:\w+ ){1,5}(?:comment|note|review|reply)\b/, ['reply']],
  [/\bget (?!me |us )(?:\w+ ){1,4}(?:into|onto) (?:\w+ ){1,2}(?:calendar|agenda|list|cart|basket)\b/, ['create']],
  [/\bcheck (?:me|us) in\b/, ['update', 'submit']],
  [/\blet (?!me |us |s )(?:\w+ ){1,3}(?:see|view|edit)\b/, ['share']],
  [/\b(?:need|want|take|like) (?:\w+ ){1,4}off\b/, ['submit']],
  [/\bget (?:me|us) (?:\w+ ){1,3}(?:table|room|seat|ticket)s?\b/, ['book']],
  [new RegExp(`\\bget (?:me|us) (?:an?|some|another|\\d+) (?!(?:\\w+ )?(?:${INFORMATION}))`), ['create', 'buy']],
];

/** What the idioms of a clause ask for, by the place of their first word. */
export function idiomsIn(words: readonly string[]): Map<number, readonly Action[]> {
  const text = words.join(' ');
  const found = new Map<number, readonly Action[]>();
  for (const [pattern, actions] of IDIOMS) {
    const index = text.search(pattern);
    if (index < 0) continue;
    const at = text.slice(0, index).split(' ').length - 1;
    if (!found.has(at)) found.set(at, actions);
  }
  return found;
}
