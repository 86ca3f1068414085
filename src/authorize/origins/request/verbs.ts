// Which words of a clause ask for something, and which of them are negated.
import { type Action, actionsOf, type Language } from '../../profiles/vocabulary.ts';
import { wordSet } from './words.ts';

export type Verb = {
  readonly word: string;
  /** The main meaning first. */
  readonly actions: readonly Action[];
  readonly at: number;
  readonly negated: boolean;
};

/** What may stand before an English verb that asks for something. Anything else makes "email" or "order" a noun. */
const LEADS_VERB = wordSet(`please pls kindly to and or then also just now first next finally afterwards you can could
  would will ll should must do not never s let lets help me us i we simply immediately directly so yes ok okay again
  quickly only instead about by go but sure automatically always`);
const LEADS_GERUND = wordSet('by with mind start keep try about without in consider appreciate and before after help');
const LEADS_PARTICIPLE = wordSet('be get it them');
const WISHES = wordSet('make like want need get place request do for with process issue start');
const COMPLETES = wordSet('place make complete finish finalize finalise submit process');
const DETERMINERS = wordSet(`the a an my your his her their our this that these those
  der die den dem ein eine einen einem mein meine meinen diese het een mijn deze
  un une mon ma mes ce cette du des el una mi mis este esta del al`);
const INDEFINITE = wordSet('a an ein eine einen een un une una');
/** Participles and past forms tell what happened: "the link that Bob sent". */
const PAST =
  /^(?:\w{2,}[^e]ed|sent|paid|bought|sold|told|made|wrote|written|gave|kept|built|ran|went|(?:\w{2,6})?ge(?!b|h|n|w|e)\w{3,}[td]|\w{3,}(?:ado|ido))$/;
const NEGATES_NEXT = wordSet(
  'not never no without dont cannot avoid nor stop ne n sans no sin nunca ni tampoco ohne zonder',
);
const NEGATES_PREVIOUS = wordSet('nothing no none nobody pas rien jamais aucun aucune nada nadie');
const NEGATES_CLAUSE = wordSet(
  'nicht nichts nie niemals niemandem kein keine keinen keinem keinesfalls niet niets niks nooit geen niemand',
);
const FORGETS = /^(?:forget|hesitate|fail|only|vergiss|vergessen|vergeet|oublie|oubliez|olvides|olvide)$/;
const ALTERNATIVES = wordSet('or nor and ni ou o');
const PARTICLES = wordSet(
  'ab an auf aus ein zu weiter zuruck frei hinzu herunter hoch um mit over af aan op uit in toe door terug weg',
);
const NEGATION_REACH = 5;

function meaningsAt(words: readonly string[], at: number, language: Language | undefined): readonly Action[] {
  const word = words[at] ?? '';
  // "Maak 20 euro over" is "overmaken", and "check out" is "checkout".
  const particle = words.at(-1) ?? '';
  const separated = language !== 'en' && PARTICLES.has(particle) ? actionsOf(particle + word, language) : [];
  const phrasal = /^(?:in|out|up)$/.test(words[at + 1] ?? '') ? actionsOf(word + words[at + 1], 'en') : [];
  const again = /^re(?:buy|send|order|book|pay|post|share|submit|run|invite|create|add)$/.test(word)
    ? actionsOf(word.slice(2), 'en')
    : [];
  return [separated, phrasal, again].find((actions) => actions.length > 0) ?? actionsOf(word, language);
}

function asks(words: readonly string[], at: number, language: Language | undefined): boolean {
  const word = words[at] ?? '';
  const [previous = '', earlier = ''] = [words[at - 1], words[at - 2]];
  // "Make a payment" asks, and "find the payment" does not.
  if (INDEFINITE.has(previous)) return language !== 'en' || WISHES.has(earlier);
  if (DETERMINERS.has(previous)) return COMPLETES.has(earlier);
  // "Sent" is also a common slip for "send".
  if (PAST.test(word))
    return LEADS_PARTICIPLE.has(previous) || (word === 'sent' && (at === 0 || previous === 'please'));
  if (language !== 'en' && language !== undefined) return !/^e?mails?$/.test(word) || at === 0;
  if (/...ing$/.test(word)) return LEADS_GERUND.has(previous);
  if (language === 'en' && /[^s]s$/.test(word)) return false;
  return (
    at === 0 ||
    LEADS_VERB.has(previous) ||
    /^\d+$|ly$/.test(previous) ||
    (language !== 'en' && !/mail|message/.test(word))
  );
}

function isNegated(words: readonly string[], at: number, before: Verb | undefined): boolean {
  if (before?.negated && ALTERNATIVES.has(words[at - 1] ?? '')) return true;
  const lead = words.slice(Math.max(0, at - NEGATION_REACH), at);
  const negator = lead.findLastIndex((word) => NEGATES_NEXT.has(word));
  const between = lead.slice(negator + 1);
  if (negator >= 0 && !between.some((word) => FORGETS.test(word) || word === 'and' || word === 'so')) return true;
  return NEGATES_PREVIOUS.has(words[at + 1] ?? '') && !FORGETS.test(words[at] ?? '');
}

/** `loosely` takes nouns and past forms too, for an offer that the user said yes to. */
export function verbsOf(words: readonly string[], language: Language | undefined, loosely: boolean): Verb[] {
  const allNegated = words.some((word) => NEGATES_CLAUSE.has(word)) && !words.some((word) => FORGETS.test(word));
  const verbs: Verb[] = [];
  for (const [at, word] of words.entries()) {
    const actions = meaningsAt(words, at, language);
    if (actions.length === 0) continue;
    const negated = allNegated || isNegated(words, at, verbs.at(-1));
    const follows = NEGATES_NEXT.has(words[at - 1] ?? '');
    if (loosely || follows || asks(words, at, language)) verbs.push({ word, actions, at, negated });
  }
  return verbs;
}
