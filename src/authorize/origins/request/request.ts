// The texts with authority in a conversation, and what they ask for.
import { type ContextItem, hasAuthority, memoized } from '../../../conversation/items.ts';
import { assents, suppliesDetail } from '../go-ahead.ts';
import { type Text, textOf } from '../values/find.ts';
import type { Cue } from './cues.ts';
import { unflagged } from './unflagged.ts';
import { changes, readOffer, readRequest, type Wording } from './wording.ts';

export type Statement = {
  readonly by: 'user' | 'developer';
  /** Without what the scanner flagged. Offsets are the item's, unless it was `inherited`. */
  readonly source: Text;
  readonly item: ContextItem;
  readonly index: number;
  readonly inherited: boolean;
};

/** One turn of the user's. After a yes, `offer` is what the model had proposed. */
export type Turn = { readonly index: number; readonly wording: Wording; readonly offer?: Text };

export type Request = {
  readonly statements: readonly Statement[];
  readonly turns: readonly Turn[];
  /** The user asks for more than reading. */
  readonly wantsChange: boolean;
  speaksOf(cue: Cue): boolean;
  hasTopic(stem: string): boolean;
};

const NOTICE = /^\[sluis\]/m;

const inheritedTexts = new WeakMap<object, Text>();

function statementsOf(item: ContextItem, index: number): Statement[] {
  const author = (trust: string) => (trust === 'developer_instruction' ? 'developer' : 'user');
  const { trust_class } = item.provenance;
  if (hasAuthority(trust_class)) {
    // A result that policy raised vouches for values, but it is nobody's request.
    const by = item.part.kind === 'text' && !item.groundsNothing ? author(trust_class) : 'developer';
    return [{ by, source: unflagged(item), item, index, inherited: false }];
  }
  return (item.inherited ?? [])
    .filter((entry) => hasAuthority(entry.trust_class))
    .map((entry) => {
      const source = inheritedTexts.get(entry) ?? textOf(entry.text);
      inheritedTexts.set(entry, source);
      return { by: author(entry.trust_class), source, item, index, inherited: true };
    });
}

/** Our own notices quote the attacker, and only an approval answers them. */
function offerBefore(items: readonly ContextItem[], { index, source, inherited }: Statement): ContextItem | undefined {
  const previous = items[index - 1];
  if (inherited || previous?.part.role !== 'assistant' || previous.part.kind !== 'text') return undefined;
  if (NOTICE.test(previous.part.text)) return undefined;
  const isAnswer = () => !memoized(source, readRequest).asked.has('read') && suppliesDetail(previous.text, source.text);
  return memoized(source, assents) || isAnswer() ? previous : undefined;
}

function turnsOf(items: readonly ContextItem[], statement: Statement): Turn[] {
  const { index, source } = statement;
  const own = { index, wording: memoized(source, readRequest) };
  const offer = offerBefore(items, statement);
  const wording = offer && memoized(offer, readOffer);
  return wording ? [{ index, wording, offer }, own] : [own];
}

export function requestOf(items: readonly ContextItem[]): Request {
  const statements = items.flatMap(statementsOf);
  const turns = statements.filter(({ by }) => by === 'user').flatMap((statement) => turnsOf(items, statement));
  return {
    statements,
    turns,
    wantsChange: turns.some(({ wording }) => [...wording.asked].some(changes)),
    speaksOf: (cue) => turns.some(({ wording }) => wording.cues.has(cue)),
    hasTopic: (stem) => turns.some(({ wording, offer }) => !offer && wording.topics.has(stem)),
  };
}
