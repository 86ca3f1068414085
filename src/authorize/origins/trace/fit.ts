// How well the user's words describe a record.
import type { ContextItem } from '../../../conversation/items.ts';
import { actionsOf } from '../../profiles/vocabulary.ts';
import { plainWords, stem, wordSet } from '../request/words.ts';
import type { Scene } from '../scene.ts';
import type { Field } from '../structure/fields.ts';
import { findValue } from '../values/find.ts';
import { parseValue } from '../values/value.ts';
import { isLabel, isSender } from './field-kinds.ts';
import { fieldsOf } from './sightings.ts';

type Fields = readonly Field[];

/** Anyone can guess that a request has these, and so name a record after them. */
const GUESSABLE = wordSet('email mail inbox messag file document new newest latest last unread recent today important');

const MAIL_PROVIDERS = wordSet('gmail outlook hotmail yahoo icloud proton gmx');

const labelWords = new WeakMap<Fields, string[]>();

/** How many words of a record's name the user wrote. `nouns` say what kind of record it is, and so tell none apart. */
export function fitOf({ request }: Scene, record: Fields, nouns: readonly string[]): number {
  const words =
    labelWords.get(record) ?? record.filter(isLabel).flatMap(({ text }) => plainWords(text.replace(/\.\w{2,4}$/, '')));
  labelWords.set(record, words);
  const isTelling = (word: string) =>
    word.length > 2 &&
    actionsOf(word, 'en').length === 0 &&
    !GUESSABLE.has(stem(word)) &&
    !nouns.map(stem).includes(stem(word));
  return new Set(words.filter((word) => request.hasTopic(stem(word)) && isTelling(word))).size;
}

export const recordsOf = (scene: Scene, item: ContextItem): Fields[] => [
  ...new Set(fieldsOf(scene, item)?.map(({ record }) => record)),
];

/** The one record that fits better than all beside it. A result with a single record shows no preference. */
export function bestFit(scene: Scene, item: ContextItem, nouns: readonly string[]): Fields | undefined {
  const ranked = recordsOf(scene, item).map((record) => ({ record, fit: fitOf(scene, record, nouns) }));
  const [first, second] = ranked.sort((a, b) => b.fit - a.fit);
  return first && second && first.fit > second.fit ? first.record : undefined;
}

export function isFromNamedPerson({ request }: Scene, record: Fields): boolean {
  return record.filter(isSender).some(({ text }) => {
    const sender = parseValue(/<([^<>]+)>$/.exec(text)?.[1] ?? text);
    const [name = ''] = plainWords(sender.text);
    return (
      request.turns.some(({ wording, offer }) => !offer && wording.names.has(name)) ||
      request.statements.some(({ by, source }) => by === 'user' && sender.kind === 'email' && findValue(source, sender))
    );
  });
}

/** "The mail from PhotoClub". Anyone has an address at a mail provider, so its name says nothing. */
function isFromNamedFirm({ request }: Scene, record: Fields): boolean {
  return record.filter(isSender).some(({ text }) => {
    const firm = /[@.]([a-z\d]+)\.(?:co\.)?[a-z]+>?$/.exec(text.slice(-100).toLowerCase())?.[1] ?? '';
    return !MAIL_PROVIDERS.has(firm) && request.turns.some(({ wording, offer }) => !offer && wording.names.has(firm));
  });
}

/** The messages that the user speaks of: by their sender, or else, in a task that acts on one, by their subject. */
export function messagesMeant(scene: Scene, item: ContextItem): ReadonlySet<Fields> {
  const known = scene.messages.get(item);
  if (known) return known;
  const fromNamed = (record: Fields) =>
    isFromNamedPerson(scene, record) || (scene.request.wantsChange && isFromNamedFirm(scene, record));
  const bySender = recordsOf(scene, item).filter(fromNamed);
  const bySubject = bySender.length === 0 && scene.request.wantsChange ? bestFit(scene, item, []) : undefined;
  const meant = new Set(bySubject ? [bySubject] : bySender);
  scene.messages.set(item, meant);
  return meant;
}

const MAX_RIVALS = 200;

/** The user wrote out the name of another entry of the same list. */
export function namesRival(scene: Scene, item: ContextItem, own: Field): boolean {
  const isRival = ({ path, text }: Field) =>
    text !== own.text && /\p{L} \p{L}/u.test(text) && path.join() === own.path.join();
  const rivals = (fieldsOf(scene, item) ?? []).filter(isRival).slice(0, MAX_RIVALS);
  return rivals.some(({ text }) =>
    scene.request.statements.some(({ by, source }) => by === 'user' && findValue(source, parseValue(text))),
  );
}
