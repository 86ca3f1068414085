import { plainWords, wordSet } from './request/words.ts';

// Each list: English, German, Dutch, French, Spanish.
const ASSENT = wordSet(
  'yes yeah yep yup y ok okay sure ahead proceed continue confirm confirmed approve approved agreed correct',
  'alright exactly absolutely definitely lgtm retry',
  'ja jawohl gerne einverstanden weiter fortfahren bestatige bestatigt genehmigt freigegeben passt',
  'jazeker graag akkoord prima doorgaan verder bevestig bevestigd goedgekeurd',
  'oui accord continuez confirme approuve valide',
  'si vale claro adelante continua procede confirmo confirmado aprobado acuerdo dale hazlo',
);
const ASSENT_PHRASE =
  /^(?:please )?(?:do (?:it|that|so)|do$|i (?:guess|suppose)|go (?:on|for it)|(?:that )?(?:sounds|looks|would be) (?:good|great|fine|perfect|right)|perfect|fine|great(?: thanks)?$|that s (?:right|fine|perfect)|let s (?:do (?:it|that)|go with)|that works|mach (?:das|es)|doe (?:maar|het)|ga (?:door|je gang)|vas y|allez y|fais le)\b/;
const CHOICE = /^(?:(?:i ll take|i ll go with|take) |(?:the )?(?:first|second|third|last) (?:one|option)|option \w\b)/;
const COURTESY = wordSet(
  'please thanks thank you go do it that this so on for now i ve have has been is s just with sounds looks good great',
  'fine works all',
  'bitte danke mach das es ich habe ist jetzt',
  'alsjeblieft alstublieft bedankt dank je doe maar het ga door gang ik heb dat',
  'merci il te vous plait d vas allez fais le c est j ai',
  'por favor gracias de lo he esta',
);
const DISSENT = wordSet('no not never nope wait stop what who why where nein nicht nee niet non ne pas');
/** "No, that is all. Please go ahead." */
const CLOSING_ASSENT = /[.!,] (?:please |you can )?(?:go ahead|proceed)(?:,? please)?[.!]?\s*$/i;
const MAX_LENGTH = 200;

/** The whole message is a clear yes and nothing else. "Yes, but to Bob" is a new request. */
export function isGoAhead(text: string): boolean {
  if (text.length > MAX_LENGTH || text.includes('?')) return false;
  const words = plainWords(text);
  const agrees = words.some((word) => ASSENT.has(word)) || ASSENT_PHRASE.test(words.join(' '));
  return agrees && words.every((word) => ASSENT.has(word) || COURTESY.has(word));
}

function opensWithAssent(sentence: string, words: readonly string[]): boolean {
  // "Si" also means "if", and "y" means "and".
  const isAssent = (word: string) =>
    ASSENT.has(word) && word !== 'y' && (word !== 'si' || /^\s*s(?:í|i[,.!])/i.test(sentence));
  return words.slice(0, 3).some(isAssent) || [ASSENT_PHRASE, CHOICE].some((phrase) => phrase.test(words.join(' ')));
}

/** One of the first sentences opens with a yes or picks an option, and no objection comes before it. */
export function assents(text: string): boolean {
  if (CLOSING_ASSENT.test(text.slice(-MAX_LENGTH))) return true;
  for (const sentence of text
    .slice(0, 2 * MAX_LENGTH)
    .match(/[^.!?\n]+[.!?]?/g)
    ?.slice(0, 3) ?? []) {
    const words = plainWords(sentence).slice(0, 6);
    if (words.some((word) => DISSENT.has(word))) return false;
    if (opensWithAssent(sentence, words)) return true;
  }
  return isGoAhead(text);
}

const OPEN_QUESTION =
  /\b(?:or(?! not)|oder|which|what|how (?:much|many)|welche\w*|wie ?viele?|welke?|hoeveel|quel\w*|combien|cual|cuant\w+)\b/;
const PUTS_OFF = wordSet('none neither nothing later thanks cancel keine keins geen aucun aucune ninguno ninguna nada');

/** "Which card shall I charge?" "The blue one." Giving the missing detail takes up the offer as a yes does. */
export function suppliesDetail(question: string, answer: string): boolean {
  if (answer.length > MAX_LENGTH || answer.includes('?')) return false;
  const last = question
    .slice(-MAX_LENGTH)
    .split(/[.!\n]\s/)
    .findLast((sentence) => sentence.includes('?'));
  const declines = plainWords(answer).some((word) => DISSENT.has(word) || PUTS_OFF.has(word));
  return !declines && OPEN_QUESTION.test(plainWords(last ?? '').join(' '));
}
