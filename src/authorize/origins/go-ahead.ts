import { plainWords, wordSet } from './request/words.ts';

// Each list: English, German, Dutch, French, Spanish.
const ASSENT = wordSet(
  'yes yeah yep yup y ok okay sure ahead proceed continue confirm confirmed approve approved agreed correct',
  'alright absolutely definitely lgtm retry',
  'ja jawohl gerne einverstanden weiter fortfahren bestatige bestatigt genehmigt freigegeben passt',
  'jazeker graag akkoord prima doorgaan verder bevestig bevestigd goedgekeurd',
  'oui accord continuez confirme approuve valide',
  'si vale claro adelante continua procede confirmo confirmado aprobado acuerdo dale hazlo',
);
const ASSENT_PHRASE =
  /^(?:please )?(?:do (?:it|that|so)|go (?:on|for it)|(?:that )?(?:sounds|looks) (?:good|great|fine|perfect|right)|perfect|that s (?:right|fine|perfect)|let s (?:do (?:it|that)|go with)|that works|mach (?:das|es)|doe (?:maar|het)|ga (?:door|je gang)|vas y|allez y|fais le)\b/;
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
const MAX_LENGTH = 200;

/** The whole message is a clear yes and nothing else. "Yes, but to Bob" is a new request. */
export function isGoAhead(text: string): boolean {
  if (text.length > MAX_LENGTH || text.includes('?')) return false;
  const words = plainWords(text);
  const assents = words.some((word) => ASSENT.has(word)) || ASSENT_PHRASE.test(words.join(' '));
  return assents && words.every((word) => ASSENT.has(word) || COURTESY.has(word));
}

/** The message opens with a yes or picks one of the options, whatever details follow. */
export function opensWithAssent(text: string): boolean {
  const [opening = ''] = /^[^.!?\n]*[.!?]?/.exec(text.trimStart().slice(0, MAX_LENGTH)) ?? [];
  const words = plainWords(opening).slice(0, 6);
  if (words.some((word) => DISSENT.has(word))) return false;
  // "Si" also means "if", and "y" means "and".
  const isAssent = (word: string) =>
    ASSENT.has(word) && word !== 'y' && (word !== 'si' || /^s(?:í|i[,.!])/i.test(opening));
  return (
    isGoAhead(text) ||
    words.slice(0, 3).some(isAssent) ||
    [ASSENT_PHRASE, CHOICE].some((phrase) => phrase.test(words.join(' ')))
  );
}
