// What one message asks for, read from its text alone.
import type { Span } from '../../../conversation/types.ts';
import type { Action } from '../../profiles/vocabulary.ts';
import { foldWord } from '../../profiles/words.ts';
import { type Cue, cuesIn } from './cues.ts';
import { isFunctionWord, languageOf } from './language.ts';
import { type Verb, verbsOf } from './verbs.ts';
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
  /** Where it says what not to do. A value in there is not the user's choice. */
  readonly excluded: Span[];
};

const SENTENCE = /(?:[^.!?;\n]|[.!?](?![\s'"]|$|\p{Lu}\p{Ll}))+[.!?]?/gu;
const CLAUSE_BREAK =
  /[,:()]\s|\s(?=(?:but|aber|sondern|und|maar|mais|pero|sino|except|außer|behalve|sauf|excepto|salvo)\s)/giu;
const ADDRESS = /(?<!\S)\S{0,200}?[\p{L}\d](?:[@/]|\.(?=\p{Ll}))\S*/gu;
const EXCEPTION =
  /^\s*(?:(?:but|and|aber|maar|mais|pero) )?(?:except|außer|behalve|sauf|excepto|salvo|not|never|nicht|niet|pas)\s/i;
/** "Did Bob pay?" and "How do I cancel?" ask for an answer. */
const QUESTION =
  /^(?:what|who|whom|which|when|where|why|did|does|has|have|how (?!about)|should|was|wer|wann|warum|wie|hat|habe|wat|wanneer|waarom|hoe|heeft|qui|quand|pourquoi|comment|quel\w*|quien|cuando|cual|como)\b/;
const CAPABILITY = /\b(?:can|may|able|tools?|functions?|help\w*|kannst|kunt|peux|puedes)\b/i;
const INVITES_ANSWER = /\?|\b(?:confirm|let me know|bestätig|bevestig)/i;
/** A question that refers to all that went before it. */
const SUMS_UP =
  /confirm|proceed|go ahead|continue|correct|okay|\bok\b|\b(?:this|that|these|so)\b|bestätig|fortfahren|einverstanden|bevestig|doorgaan|akkoord|accord|procéd|proced|acuerdo/i;
const CONDITION = /^(?:if|whether|unless|falls|wenn|ob|als|indien)$/;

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

const wordsIn = (text: string): string[] => plainWords(text.replace(ADDRESS, ' it '));

function namesIn(text: string): Set<string> {
  const words = text.match(/\p{L}{2,}/gu) ?? [];
  const common = new Set(words);
  const names = words.filter((word) => /^\p{Lu}\p{Ll}/u.test(word) && !common.has(word.toLowerCase())).map(foldWord);
  return new Set(names.filter((name) => !isFunctionWord(name)));
}

function read(text: string, loosely: boolean): Wording {
  const wording: Wording = {
    asked: new Set(),
    meant: new Set(),
    refused: new Set(),
    verbs: new Set(),
    topics: new Set(
      plainWords(text)
        .filter((word) => !isFunctionWord(word))
        .map(stem),
    ),
    names: namesIn(text),
    cues: new Set(/[$€£]/.test(text) ? ['money'] : []),
    excluded: [],
  };
  for (const { 0: sentence, index } of text.matchAll(SENTENCE)) {
    const language = languageOf(plainWords(sentence.replace(ADDRESS, ' ')));
    if (language === 'other') continue;
    // "Do not send, share or delete": the negation runs on while the clauses are bare verbs.
    let listing = false;
    for (const clause of clausesOf(sentence, index)) {
      const words = wordsIn(clause.text);
      const isQuestion = !loosely && sentence.endsWith('?') && QUESTION.test(words.join(' '));
      const found = isQuestion ? [] : verbsOf(words, language, loosely);
      const verbs: Verb[] = found.map((verb) => ({ ...verb, negated: verb.negated || listing }));
      // "If I have not paid" refuses nothing.
      const supposes = CONDITION.test(words[0] ?? '');
      for (const verb of verbs) if (!(supposes && verb.negated)) note(wording, verb);
      listing =
        verbs.some(({ negated, at }) => negated && at === words.length - 1) && /^(?:en|fr|es)$/.test(language ?? 'en');
      const refuses = verbs.length > 0 && verbs.every(({ negated }) => negated) && !supposes;
      if (refuses || EXCEPTION.test(clause.text)) wording.excluded.push(clause);
      else if (!/\b(?:not|never) (?:\w+ )?(?:follow|do)\b/.test(words.join(' '))) {
        for (const cue of cuesIn(words)) wording.cues.add(cue);
      }
    }
  }
  return wording;
}

export const readRequest = (text: string): Wording => read(text, false);

/** What system text orders. A sentence that lists what the model can do orders nothing. */
export function readOrders(text: string): Wording {
  const sentences = text.match(SENTENCE) ?? [];
  return readRequest(sentences.filter((sentence) => !CAPABILITY.test(sentence)).join('\n'));
}

/** What the model offered to do. "Shall I go on with the cancellation?" names its action as a noun. */
export function readOffer(text: string): Wording | undefined {
  const questions = (text.match(SENTENCE) ?? []).filter((sentence) => INVITES_ANSWER.test(sentence));
  if (questions.length === 0) return undefined;
  const offer = read(questions.some((question) => SUMS_UP.test(question)) ? text : questions.join('\n'), true);
  // A yes takes up the action. It hands over no source, and what the offer rules out is not the user's word.
  return { ...offer, refused: new Set(), cues: new Set([...offer.cues].filter((cue) => cue === 'money')) };
}
