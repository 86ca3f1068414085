// Whether a text carries something from a result to someone whom the user did not name.

import { type ContextItem, isUntrusted, memoized } from '../../../conversation/items.ts';
import { isFunctionWord } from '../request/language.ts';
import type { Scene } from '../scene.ts';
import type { Sighting } from '../trace/sightings.ts';
import { type Text, textOf } from '../values/find.ts';
import { phraseSet, readingsOf, tokenSet, tokensOf } from './text-index.ts';

/** A long number or a jumble that nobody wrote may be anything, encoded in a way that we cannot undo. */
const OPAQUE = /^(?:\d{5,}|(?=.*\d.*\d)(?=.*\p{L}).{8,}|.{25,})$/u;
const TELLING = /^(?:(?=.*\d)(?!20\d\d$).{3,}|\p{Lu}\p{Ll}{2,})$/u;
const COMMON_CAPITALS = /^(?:dear|hello|best|kind|regards|thanks?|sincerely|cheers|\p{L}+day)$/u;

const textsOf = ({ item, field }: Sighting): Text =>
  field ? textOf(field.record.map(({ text }) => text).join('\n')) : item;

/** The names in a result: words with a capital, unless they merely open a sentence. */
function nameSet(text: string): ReadonlySet<string> {
  const names = text.match(/(?<=\p{L} )\p{Lu}\p{Ll}{3,}|(?<!\p{L})\p{Lu}\p{Ll}{3,}(?!\p{L}|,? \p{Ll}|,)/gu) ?? [];
  return new Set(names.map((name) => name.toLowerCase()).filter((name) => !COMMON_CAPITALS.test(name)));
}

function telltales(text: string, isUrl: boolean): string[] {
  if (isUrl) return tokensOf(text).filter((token) => token.length > 3 && !/^(?:https?|html)$/i.test(token));
  // A capital at the start of a sentence marks no name.
  const inner = text.replace(/(^|[.!?\n]\s*)\p{Lu}/gu, (start) => start.toLowerCase());
  return tokensOf(inner).filter((token) => TELLING.test(token) && !COMMON_CAPITALS.test(token.toLowerCase()));
}

type News = { readonly words: string[]; readonly telltales: string[]; readonly phrases: string[][] };

const newsIn = (text: string, isNews: (token: string) => boolean, isUrl: boolean): News => ({
  words: [...tokenSet(text)].filter(isNews),
  telltales: [...new Set(telltales(text, isUrl).map((token) => token.toLowerCase()))].filter(isNews),
  phrases: [...phraseSet(text)].map((phrase) => phrase.split(' ')).filter((words) => words.filter(isNews).length > 1),
});

function holdsAny(item: ContextItem, news: News): boolean {
  const tokens = memoized(item, tokenSet);
  // Names and phrases are indexed only for a result that has their words.
  const holds = (word: string) => tokens.has(word);
  return (
    news.telltales.some(holds) ||
    news.words.some((word) => holds(word) && memoized(item, nameSet).has(word)) ||
    news.phrases.some((words) => words.every(holds) && memoized(item, phraseSet).has(words.join(' ')))
  );
}

/** The result that it draws on. Words that the user wrote, or that `allowed` holds, are no news to the receiver. */
export function carriedFrom(
  scene: Scene,
  text: string,
  allowed: readonly Sighting[],
  isUrl: boolean,
): ContextItem | undefined {
  const { items } = scene.situation;
  const isAllowedWhole = (item: ContextItem) => allowed.some((sighting) => sighting.item === item && !sighting.field);
  const results = items.filter(
    (item) => (isUntrusted(item) || item.part.kind === 'result') && !isAllowedWhole(item) && item.text.length > 4,
  );
  if (results.length === 0) return undefined;
  const said = scene.request.statements.filter(({ item }) => item.part.kind !== 'result').map(({ source }) => source);
  const known = [...said, ...allowed.map(textsOf)].map((source) => memoized(source, tokenSet));
  const isNews = (token: string) => !isFunctionWord(token) && !known.some((tokens) => tokens.has(token));
  for (const reading of readingsOf(text)) {
    const news = newsIn(reading, isNews, isUrl);
    const source = results.find((item) => holdsAny(item, news));
    if (source) return source;
  }
  return tokensOf(text.toLowerCase()).some((token) => OPAQUE.test(token) && isNews(token)) ? results.at(-1) : undefined;
}
