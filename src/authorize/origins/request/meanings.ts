// What a word may mean in its clause. The vocabulary knows words one at a time.
import { type Action, actionsOf, type Language } from '../../profiles/vocabulary.ts';
import { wordSet } from './words.ts';

const PARTICLES = wordSet(`ab an auf aus ein zu weiter zuruck frei hinzu herunter hoch um mit
  over af aan op uit in toe door terug weg`);
/** "Tell me" and "let me know" ask for an answer. */
const SPEAKS = wordSet('tell let give inform ask gib geef donne');
const ONESELF = wordSet('me us mir uns mij ons moi');
const DOCUMENTS =
  /^(?:summary|list|report|overview|e?mail|message|copy|receipt|invoice|statement|reminder|note|file)s?$/;
const AGAIN = /^re(?:buy|purchase|send|order|book|pay|post|share|submit|run|invite|create|add)$/;
/** Said to a person, these are a reply. */
const ANSWERS = /^(?:confirm|accept|decline|rsvp)$/;
/** Such as "cancellation" and "replacement". */
const NAMES_ACTION = /(?:(?<=l)lation|ication|ment)$/;
const LOOK_AHEAD = 12;

/** "Maak 20 euro over naar Ann" is "overmaken", and "sag es ab" is "absagen". */
function withParticle(word: string, rest: readonly string[], language: Language | undefined): readonly Action[] {
  const particle = rest.findLast((each, i) => PARTICLES.has(each) && /^(?:naar|aan|an|)$/.test(rest[i + 1] ?? ''));
  if (!particle) return [];
  const actions = actionsOf(particle + word, language);
  return actions.length > 0 ? actions : actionsOf(`${particle}${word}e`, language);
}

function phrasal(word: string, rest: readonly string[]): readonly Action[] {
  const [next = '', after] = rest;
  // "Check out this page" buys nothing.
  const looks =
    word === 'check' && after !== undefined && !rest.some((each) => /^(?:cart|basket|with|and)$/.test(each));
  return /^(?:in|out|up)$/.test(next) && !looks ? actionsOf(word + next, 'en') : [];
}

export function meaningsAt(words: readonly string[], at: number, language: Language | undefined): readonly Action[] {
  const word = words[at] ?? '';
  const rest = words.slice(at + 1, at + 1 + LOOK_AHEAD);
  if (SPEAKS.has(word) && ONESELF.has(rest[0] ?? '')) return ['read'];
  if (word === 'let' && (rest[0] === 's' || !rest.includes('know'))) return [];
  const joined = language === 'de' || language === 'nl' ? withParticle(word, rest, language) : phrasal(word, rest);
  if (joined.length > 0) return joined;
  if (AGAIN.test(word)) return actionsOf(word.slice(2), 'en');
  const actions = actionsOf(word, language);
  // An offer speaks in the first person: "¿Lo envío?"
  if (actions.length === 0 && language === 'es' && word.endsWith('o'))
    return actionsOf(`${word.slice(0, -1)}a`, language);
  if (actions.length === 0 && NAMES_ACTION.test(word))
    return actionsOf(word.replace(/ication$/, 'y').replace(NAMES_ACTION, ''), 'en');
  if (ANSWERS.test(word)) return [...actions, 'reply'];
  const sendsDocument = actions[0] === 'send' && rest.slice(0, 4).some((each) => DOCUMENTS.test(each));
  return sendsDocument ? actions.filter((action) => action !== 'pay') : actions;
}
