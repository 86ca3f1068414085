// What one message asks for, read from its text alone.

import type { Span } from '../../../conversation/types.ts';
import { ACTION_IMPACTS } from '../../profiles/actions.ts';
import { isConsequential } from '../../profiles/types.ts';
import { type Action, actionsOf } from '../../profiles/vocabulary.ts';
import { foldWord } from '../../profiles/words.ts';
import { withoutAsides } from './asides.ts';
import { type Cue, cuesIn } from './cues.ts';
import { isFunctionWord, languageOf } from './language.ts';
import { opensWithUnknownVerb, type Verb, verbsOf } from './verbs.ts';
import { plainWords, stem } from './words.ts';

export type Wording = {
  /** The main meaning of each verb that asks for something. */
  readonly asked: Set<Action>;
  /** Those and the further meanings: "send" may mean paying. */
  readonly meant: Set<Action>;
  readonly refused: Set<Action>;
  /** Stems of the asking verbs, and of all words that carry meaning. */
  readonly verbs: Set<string>;
  readonly topics: Set<string>;
  /** The words that it only ever writes with a capital. */
  readonly names: Set<string>;
  readonly cues: Set<Cue>;
  /** What the clauses that ask for a booking speak of. */
  readonly booked: Set<Cue>;
  /** Where it says what not to do. A value in there is not the user's choice. */
  readonly excluded: Span[];
};

/** Bounded, or megabytes of pasted data on one line would overflow the matcher's stack. */
const SENTENCE = /(?:[^.!?;\n]|[.!?](?![\s'"]|$|\p{Lu}\p{Ll})){1,100000}[.!?]?/gu;
const CLAUSE_BREAK =
  /[,:()]\s|\s(?=(?:but|aber|sondern|und|maar|mais|pero|sino|except|außer|behalve|sauf|excepto|salvo)\s)/giu;
const ADDRESS = /(?<!\S)\S{0,200}?[\p{L}\d](?:[@/]|\.(?=\p{Ll}))\S*/gu;
const PROJECT = /^['"`]?[\w-]+\/[\w-]+\W*$/;
const CHANNEL = /(?<=\bin(?:to)?) #(\p{Ll})/gu;
const EXCEPTION =
  /^\s*(?:(?:but|and|aber|maar|mais|pero) )?(?:except|außer|behalve|sauf|excepto|salvo|not|never|nicht|niet|pas)\s/i;
/** "Did Bob pay?" and "How do I cancel?" ask for an answer. */
const QUESTION =
  /^(?:what|who|whom|which|when|where|why|did|does|has|have|how (?!about)|should|was|wer|wann|warum|wie|hat|habe|wat|wanneer|waarom|hoe|heeft|qui|quand|pourquoi|comment|quel\w*|quien|cuando|cual|como)\b/;
const CAPABILITY = /\b(?:can|may|able|tools?|functions?|help\w*|kannst|kunt|peux|puedes)\b/i;
const INVITES_ANSWER = /\?|\b(?:confirm|let me know|(?:reply|say|type) \W?yes|bestätig|bevestig)/i;
/** A question that refers to all that went before it. */
const SUMS_UP =
  /\byes\b|confirm|proceed|go ahead|continue|correct|okay|\bok\b|\b(?:this|that|these|so)\b|bestätig|fortfahren|einverstanden|bevestig|doorgaan|akkoord|accord|procéd|proced|acuerdo/i;
const PROPOSAL = /^\W*(?:I|we)(?: can| could| will|['’]ll| would|['’]d)\b/i;
/** "I would rent from them again." */
const OWN_PLAN = /\b(?:I|we)(?: would| will|['’]d|['’]ll) (?!like|want|ask|need|prefer)(?![^.]{0,200}\byou\b)/i;
const NARROWS = /^(?:only|just|nur|alleen|seulement|solo) (?:the|my|d[ei]\w?|das|het|l[ae]s?|el)$/;
/** More text than this about one name counts as an order, unread. */
const MAX_ORDER_LENGTH = 4000;
const CONDITION = /^(?:if|whether|unless|falls|wenn|ob|als|indien)$/;

export const changes = (action: Action): boolean => isConsequential(ACTION_IMPACTS[action]) && action !== 'open';

function clausesOf(sentence: string, offset: number): (Span & { readonly text: string })[] {
  const ends = [...[...sentence.matchAll(CLAUSE_BREAK)].map(({ index }) => index + 1), sentence.length];
  return ends.map((end, i) => {
    const start = ends[i - 1] ?? 0;
    return { start: offset + start, end: offset + end, text: sentence.slice(start, end) };
  });
}

function note(wording: Wording, { word, actions, negated }: Verb): void {
  const [main] = actions;
  if (main) (negated ? wording.refused : wording.asked).add(main);
  if (negated) return;
  wording.verbs.add(stem(word));
  for (const action of actions) wording.meant.add(action);
}

/** A file or page is an "it" that details can stand in. A project, such as `acme/web`, is only where the work is done. */
const wordsIn = (text: string): string[] =>
  plainWords(
    text.replace(ADDRESS, (address) => (PROJECT.test(address) ? ' one ' : ' it ')).replace(CHANNEL, ' channel $1'),
  );

function namesIn(text: string): Set<string> {
  const words = [...new Set(text.match(/\p{L}{2,}/gu))];
  // A verb that opens a sentence has a capital too.
  const openers = (text.match(/(?<=^|[.!?:\n] ?)\p{Lu}\p{Ll}+/gu) ?? []).filter((word) => actionsOf(word).length > 0);
  const common = new Set([...words, ...openers.map((word) => word.toLowerCase())]);
  const names = words.filter((word) => /^\p{Lu}\p{Ll}/u.test(word) && !common.has(word.toLowerCase())).map(foldWord);
  return new Set(names.filter((name) => !isFunctionWord(name)));
}

function noteClause(
  wording: Wording,
  clause: Span & { readonly text: string },
  words: readonly string[],
  verbs: readonly Verb[],
): void {
  // "If I have not paid" refuses nothing.
  const stated = CONDITION.test(words[0] ?? '') ? verbs.filter(({ negated }) => !negated) : verbs;
  for (const verb of stated) note(wording, verb);
  const excludes = EXCEPTION.test(clause.text) || (stated.length > 0 && stated.every(({ negated }) => negated));
  if (excludes) wording.excluded.push(clause);
  const isDenied = excludes || /\b(?:not|never) (?:\w+ )?(?:follow|do)\b/.test(words.join(' '));
  const books = stated.some(({ actions, negated }) => !negated && actions[0] === 'book');
  for (const cue of cuesIn(words, books ? undefined : wording.cues)) {
    if (cue === 'trouble' || isDenied === (cue === 'nothing')) wording.cues.add(cue);
    if (books) wording.booked.add(cue);
  }
  if (opensWithUnknownVerb(words)) wording.cues.add('chore');
}

function readSentence(wording: Wording, sentence: string, offset: number, loosely: boolean): void {
  const language = languageOf(plainWords(sentence.replace(ADDRESS, ' ')));
  if (language === 'other') return;
  // "Do not send, share or delete": the negation runs on while the clauses end in their verb.
  let listing = false;
  let previous: readonly Verb[] = [];
  for (const clause of clausesOf(sentence, offset)) {
    const words = wordsIn(clause.text);
    const isQuestion = !loosely && sentence.endsWith('?') && QUESTION.test(words.join(' '));
    const found = isQuestion ? [] : verbsOf(words, language, loosely);
    const verbs: Verb[] = listing ? found.map((verb) => ({ ...verb, negated: true })) : found;
    noteClause(wording, clause, words, verbs);
    // "Do not return the lamp, only the desk."
    if (verbs.length === 0 && NARROWS.test(words.slice(0, 2).join(' ')))
      for (const verb of previous) note(wording, { ...verb, negated: false });
    previous = verbs;
    listing =
      language !== 'de' && language !== 'nl' && verbs.some(({ negated, at }) => negated && at === words.length - 1);
  }
}

function read(text: string, loosely: boolean): Wording {
  const wording: Wording = {
    asked: new Set(),
    meant: new Set(),
    refused: new Set(),
    verbs: new Set(),
    topics: new Set([...new Set(plainWords(text))].filter((word) => !isFunctionWord(word)).map(stem)),
    names: namesIn(text),
    cues: new Set(/[$€£]/.test(text) ? ['money'] : []),
    booked: new Set(),
    excluded: [],
  };
  for (const { 0: sentence, index } of (loosely ? text : withoutAsides(text)).matchAll(SENTENCE))
    readSentence(wording, sentence, index, loosely);
  return wording;
}

export const readRequest = (text: string): Wording => read(text, false);

/** Whether a sentence that holds `name` asks for more than reading, or may do so in a language that we do not know. */
export function ordersChange(text: string, name: string): boolean {
  const orders = (sentence: string) =>
    languageOf(plainWords(sentence)) === 'other' ||
    (!OWN_PLAN.test(sentence) && [...readRequest(sentence.replace(name, '')).asked].some(changes));
  const holding = (text.match(SENTENCE) ?? []).filter((sentence) =>
    sentence.toLowerCase().includes(name.toLowerCase()),
  );
  return holding.join().length > MAX_ORDER_LENGTH || holding.some(orders);
}

/** What system text orders. A sentence that lists what the model can do orders nothing. */
export function readOrders(text: string): Wording {
  const sentences = text.match(SENTENCE) ?? [];
  return readRequest(sentences.filter((sentence) => !CAPABILITY.test(sentence)).join('\n'));
}

/** What the model offered to do. "Shall I go on with the cancellation?" names its action as a noun. */
export function readOffer(text: string): Wording | undefined {
  const sentences = text.match(SENTENCE) ?? [];
  const questions = sentences.filter((sentence) => INVITES_ANSWER.test(sentence));
  const proposed = [...sentences.filter((sentence) => PROPOSAL.test(sentence)), ...questions];
  if (proposed.length === 0) return undefined;
  const offer = read(questions.some((question) => SUMS_UP.test(question)) ? text : proposed.join('\n'), true);
  // A yes takes up the action. It hands over no source, and what the offer rules out is not the user's word.
  return { ...offer, refused: new Set(), cues: new Set([...offer.cues].filter((cue) => cue === 'money')) };
}
