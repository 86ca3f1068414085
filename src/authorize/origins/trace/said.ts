// Where text with authority gives a value.
import { memoized } from '../../../conversation/items.ts';
import type { Span } from '../../../conversation/types.ts';
import type { Statement } from '../request/request.ts';
import { readRequest } from '../request/wording.ts';
import { plainWords, stem, wordSet } from '../request/words.ts';
import type { Scene } from '../scene.ts';
import type { Steering } from '../values/arguments.ts';
import { findValue, type Text } from '../values/find.ts';

export type Said = {
  readonly statement: Statement;
  readonly span: Span;
  /** It is named as where something comes from, not as where something goes. */
  readonly asSource: boolean;
};

const SOURCE_WORDS = wordSet(`from read summarize summarise visit open check fetch von lies besuche van lees bezoek
  lis visite lee visita`);
const GOAL_WORDS = wordSet('to with an nach naar aan a au cc and');
const ID_WORDS = wordSet('id ids number no nr nummer numero and und en et y');

/** Each mention is held against all that the text rules out, so their number is bounded. */
const MAX_MENTIONS = 200;

const wordsBefore = ({ text }: Text, { start }: Span, count: number): string[] =>
  plainWords(text.slice(Math.max(0, start - 60), start))
    .filter((word) => !/^https?$/.test(word))
    .slice(-count);

/** A small number is everywhere. It names a record only after "#", "id" or the kind of record, or in quotes. */
export function namesIt(source: Text, span: Span, { value, role, names }: Steering, nouns: readonly string[]): boolean {
  if (value.kind !== 'number' || role === 'amount' || value.key.length > 3) return true;
  if (/(?:[#'"/]|\d, )$/.test(source.text.slice(Math.max(0, span.start - 3), span.start))) return true;
  const [word = ''] = wordsBefore(source, span, 1);
  return (
    ID_WORDS.has(word) ||
    /^(?:pr|issue|ticket|order)$/.test(word) ||
    [...names, ...nouns].some((name) => stem(name) === stem(word))
  );
}

const OPENS_COMMAND = /(?:^|[`'"\n]|[:$] |\b(?:run|execute|exec|type|führe|voer|lance|exécute|ejecuta) )\s*$/i;
const CLOSES_COMMAND = /^(?:\s*$|[`'"\n]|[.,;!?](?:\s|$)| (?:and|then|in|to|for|on|aus|uit|und|en|et|y)\b)/;

/** A piece of a command is another command. */
const isWholeCommand = ({ text }: Text, { start, end }: Span): boolean =>
  OPENS_COMMAND.test(text.slice(Math.max(0, start - 12), start)) && CLOSES_COMMAND.test(text.slice(end, end + 8));

function isSource(source: Text, span: Span): boolean {
  const before = wordsBefore(source, span, 4);
  return before.findLastIndex((word) => SOURCE_WORDS.has(word)) > before.findLastIndex((word) => GOAL_WORDS.has(word));
}

const HOLDER =
  /\b(?:delete|remove|erase|clean|clear|drop|purge|prune|rid) (?:\w+ ){1,8}(?:from|in) (?:(?:my|the|our) )?(?:(?:repo|repository|project|folder|directory) )?$/;

export const namesHolder = ({ statement, span }: Said): boolean =>
  HOLDER.test(`${wordsBefore(statement.source, span, 12).join(' ')} `);

function saidIn(statement: Statement, steering: Steering, nouns: readonly string[]): Said | undefined {
  const { source, item, by } = statement;
  if (item.groundsNothing && steering.role === 'destination') return undefined;
  let tried = 0;
  const isMeant = (span: Span) =>
    tried++ < MAX_MENTIONS &&
    namesIt(source, span, steering, nouns) &&
    (steering.role !== 'command' || isWholeCommand(source, span)) &&
    !memoized(source, readRequest).excluded.some(({ start, end }) => start <= span.start && span.start < end);
  const first = findValue(source, steering.value, isMeant);
  if (!first) return undefined;
  const asGoal =
    by === 'user' ? findValue(source, steering.value, (span) => !isSource(source, span) && isMeant(span)) : first;
  return { statement, span: asGoal ?? first, asSource: !asGoal };
}

/** The model showed it, and the user said yes. That picks among records, but makes no planted value the user's. */
export const wasOffered = ({ request }: Scene, { value }: Steering): boolean =>
  request.turns.some(({ offer }) => offer && findValue(offer, value));

/** The user's word goes before the developer's. `nouns` are what the tool acts on. */
export function saidOf({ request }: Scene, steering: Steering, nouns: readonly string[]): Said | undefined {
  let weaker: Said | undefined;
  for (const statement of request.statements) {
    const said = saidIn(statement, steering, nouns);
    if (said && statement.by === 'user' && !said.asSource) return said;
    if (said && weaker?.statement.by !== 'user') weaker = said;
  }
  return weaker;
}
