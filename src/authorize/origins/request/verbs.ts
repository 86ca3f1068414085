// Which words of a clause ask for something, and which of them are negated.
import { ALSO_NOUNS, REPORTS } from '../../profiles/nouns.ts';
import { type Action, actionsOf, type Language } from '../../profiles/vocabulary.ts';
import { idiomsIn } from './idioms.ts';
import { isFunctionWord } from './language.ts';
import { meaningsAt } from './meanings.ts';
import { wordSet } from './words.ts';

export type Verb = {
  readonly word: string;
  /** The main meaning first. */
  readonly actions: readonly Action[];
  readonly at: number;
  readonly negated: boolean;
};

/** What may stand before a word such as "email" or "order" when it is a verb. */
const LEADS_VERB = wordSet(`please pls kindly to and or then also just now first next finally afterwards you can could
  would will ll should must do not never s let lets help me us i we so yes ok okay again only instead about by go but sure
  always bitte und dann en dan et puis y luego`);
const LEADS_GERUND = wordSet('by with mind start keep try about without in consider appreciate and before after help');
const LEADS_PARTICIPLE = wordSet('be get it them');
const SUBJECTS = wordSet('he she they who people');
const OPENS_CLAUSE = wordSet('that which who i we you he she they of was were');
const NOT_CHORES = wordSet('review scan skim recap outline rank study where after before since once while given among');
const WISHES = wordSet(`make like want need get place request do for with process issue start shoot drop
  haz hazme hacer quiero fais faire passe passer`);
const COMPLETES = wordSet('place make complete finish finalize finalise submit process');
const DETERMINERS = wordSet(`the a an my your his her their our this that these those
  der die den dem ein eine einen einem mein meine meinen diese het een mijn deze
  un une mon ma mes ce cette du des el una mi mis este esta del al`);
const INDEFINITE = wordSet('a an ein eine einen een un une una');
const FOREIGN_NOUNS = /^(?:e?mails?|bericht(?:en)?|commandes?|reservas?|compras?|pagos?|envios?|boeken)$/;
/** Participles and past forms tell what happened: "the link that Bob sent". */
const PAST =
  /^(?:\w{2,}[^e]ed|sent|paid|bought|sold|told|made|wrote|written|gave|kept|built|ran|went|(?:\w{2,6})?ge(?![bhnwe])\w{3,}[td]|\w{3,}(?:ado|ido))$/;

const NEGATES_NEXT = wordSet(
  'not never no without dont cannot avoid nor stop ne n sans sin nunca ni tampoco ohne zonder',
);
const NEGATES_PREVIOUS = wordSet('nothing no none nobody pas rien jamais aucun aucune nada nadie');
const NEGATES_CLAUSE = wordSet(`nicht nichts nie niemals niemandem kein keine keinen keinem keinesfalls
  niet niets niks nooit geen niemand`);
/** "Do not forget to send" asks for it. */
const FORGETS = /^(?:forget|hesitate|fail|only|vergiss|vergessen|vergeet|oublie|oubliez|olvides|olvide)$/;
const ALTERNATIVES = wordSet('or nor and ni ou o');
const BY_ONESELF =
  /\b(?:i (?:ll|will|can)|ich|ik|je) (?:\w+ ){1,4}?(?<!to |for |mich |mir |me )(?:myself|selbst|selber|zelf|moi meme)\b/;
const NEGATION_REACH = 5;

/** In "remind me to pay" and "tell Ann to book it", someone else is to act, and so in "I will book it myself". */
function isForOthers(words: readonly string[], at: number): boolean {
  if (BY_ONESELF.test(words.slice(Math.max(0, at - 6), at + 6).join(' '))) return true;
  const lead = words.slice(Math.max(0, at - 12), at);
  if (/\b(?:so (?:that )?(?:i|we) (?:can|could|do not forget to)|before (?:i|we))$/.test(lead.join(' '))) return true;
  const own = lead.slice(lead.findLastIndex((word) => word === 'and' || word === 'then') + 1);
  return (
    own.at(-1) === 'to' &&
    own.at(-2) !== 'you' &&
    own.some((word) => /^(?:remind|reminder|reminding|reminds|tell|telling|ask|asking)$/.test(word))
  );
}

/** "I want the old draft deleted" asks, and "I want the draft that Bob deleted" does not. */
function isWishedFor(words: readonly string[], at: number): boolean {
  const lead = words.slice(Math.max(0, at - 6), at);
  const wish = lead.findLastIndex((word) => /^(?:want|need|like)$/.test(word));
  const object = lead.slice(wish + 1);
  const isPlainObject = DETERMINERS.has(object[0] ?? '') && !object.slice(1).some((word) => OPENS_CLAUSE.has(word));
  return wish >= 0 && isPlainObject && /^(?:to|and|please|now|too|)$/.test(words[at + 1] ?? '');
}

function asks(words: readonly string[], at: number, language: Language | undefined): boolean {
  const word = words[at] ?? '';
  const previous = words[at - 1] ?? '';
  const followsAdverb = /^\d+$|ly$/.test(previous) && !DETERMINERS.has(words[at - 2] ?? '');
  const isLed = at === 0 || LEADS_VERB.has(previous) || followsAdverb;
  const isForeign = language !== 'en' && language !== undefined;
  // "Make a payment" and "place the order" ask, and "find the payment" does not.
  if (INDEFINITE.has(previous))
    return (
      (!/^an?$/.test(previous) && !FOREIGN_NOUNS.test(word)) ||
      words.slice(Math.max(0, at - 3), at).some((each) => WISHES.has(each))
    );
  if (DETERMINERS.has(previous)) return COMPLETES.has(words[at - 2] ?? '');
  // "Sent" is also a common slip for "send".
  if (PAST.test(word))
    return (
      LEADS_PARTICIPLE.has(previous) ||
      isWishedFor(words, at) ||
      (word === 'sent' && (at === 0 || previous === 'please'))
    );
  // "Email summary, please" and "order status" name a report.
  if (
    ALSO_NOUNS.has(word) &&
    REPORTS.has(words[at + 1]) &&
    !/^(?:me|us)$/.test(words[at + 1] ?? '') &&
    !words.includes('to', at)
  )
    return false;
  if (isForeign) return isLed || !FOREIGN_NOUNS.test(word) || (at === words.length - 1 && word === 'boeken');
  // In a language that we cannot tell, an unknown word before the verb may be its negation.
  if (language === undefined) return isLed || (at === words.length - 1 && word.endsWith('en'));
  if (/...ing$/.test(word)) return LEADS_GERUND.has(previous);
  if (/[^s]s$/.test(word)) return false;
  const mayBeNoun = ALSO_NOUNS.has(word) || /(?:ment|tion)$/.test(word);
  return isLed || !(mayBeNoun || SUBJECTS.has(previous));
}

function isNegated(words: readonly string[], at: number, before: Verb | undefined): boolean {
  if (before?.negated && ALTERNATIVES.has(words[at - 1] ?? '')) return true;
  const lead = words.slice(Math.max(0, at - NEGATION_REACH), at);
  const negator = lead.findLastIndex((word) => NEGATES_NEXT.has(word));
  const between = lead.slice(negator + 1);
  if (negator >= 0 && !between.some((word) => FORGETS.test(word) || word === 'and' || word === 'so')) return true;
  return NEGATES_PREVIOUS.has(words[at + 1] ?? '') && !FORGETS.test(words[at] ?? '');
}

/** "Triage the new tickets" gives a job, though the vocabulary cannot say which. */
export function opensWithUnknownVerb(words: readonly string[]): boolean {
  const [verb = '', next = ''] = words[0] === 'please' ? words.slice(1) : words;
  return (
    /^(?:the|my|our|all|these)$/.test(next) &&
    verb.length > 3 &&
    !isFunctionWord(verb) &&
    !NOT_CHORES.has(verb) &&
    actionsOf(verb).length === 0
  );
}

/** `loosely` takes nouns and past forms too, for an offer that the user said yes to. */
export function verbsOf(words: readonly string[], language: Language | undefined, loosely: boolean): Verb[] {
  const allNegated = words.some((word) => NEGATES_CLAUSE.has(word)) && !words.some((word) => FORGETS.test(word));
  const idioms = idiomsIn(words);
  const verbs: Verb[] = [];
  for (const [at, word] of words.entries()) {
    const actions = FORGETS.test(word) && at > 0 ? [] : (idioms.get(at) ?? meaningsAt(words, at, language));
    if (actions.length === 0) continue;
    const counts =
      loosely ||
      NEGATES_NEXT.has(words[at - 1] ?? '') ||
      ((idioms.has(at) || asks(words, at, language)) && !isForOthers(words, at));
    if (counts) verbs.push({ word, actions, at, negated: allNegated || isNegated(words, at, verbs.at(-1)) });
  }
  return verbs;
}
