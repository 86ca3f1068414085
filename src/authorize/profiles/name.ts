// Finds the verbs in a tool's name.
import type { Action } from './actions.ts';
import { ALSO_NOUNS, REPORTS, STATES } from './nouns.ts';
import { isSometimesVerb, verbActions } from './vocabulary.ts';
import { WordSet, wordsOf } from './words.ts';

export type Verb = {
  readonly word: string;
  /** The most usual first; empty if none fits. */
  readonly actions: readonly Action[];
};

export type Name = {
  /** Without the namespace. */
  readonly own: string;
  readonly words: readonly string[];
  readonly namespace: readonly string[];
};

type Placed = Verb & { readonly at: number };

const PHRASAL = /^(?:(?:log|sign)(?:in|out|on|up)|check(?:out|in)|lookup|setup|backup|shutdown|rollback|handoff|goto)$/;
const RUN_TOGETHER =
  /^(get|list|read|search|send|create|delete|update|write)(mail|email|file|message|user|event|order|weather|time|web|doc)(s?)$/;
const CONJUNCTIONS = new WordSet('and or then und en et y');
/** Hardly ever nouns, so they count even after a verb that reads. */
const ALWAYS_VERBS = new WordSet(
  'delete remove replace write send create modify edit execute pay destroy erase cancel',
);
/** Verbs that only introduce another, as in `run_search`. */
const LIGHT_VERBS = new WordSet('run do perform execute start take capture');
const REPORT: Verb = { word: '', actions: ['read'] };

export function splitName(name: string): Name {
  const segments = name.split(/__|[./:]/).filter((segment) => /\p{L}/u.test(segment));
  const own = segments.pop() ?? '';
  const namespace = segments.flatMap(wordsOf).filter((word) => word !== 'mcp' && word !== 'functions');
  const words = wordsOf(own).flatMap((word) => word.replace(RUN_TOGETHER, '$1 $2$3').split(' '));
  return { own, words, namespace };
}

const reads = ({ actions }: Verb): boolean => actions[0] === 'read';

function verbsIn(words: readonly string[], language: 'english' | 'other'): Placed[] {
  return words.flatMap((single, at) => {
    const joined = single + words[at + 1];
    const word = PHRASAL.test(joined) ? joined : single;
    const actions = verbActions(word, language);
    return actions ? [{ word, actions, at }] : [];
  });
}

/** In `excel_read_sheet` the first word is a product, although it can be a verb. */
function withoutProduct(verbs: Placed[]): Placed[] {
  const [first, second] = verbs;
  const leads = first?.actions.length === 0 && second?.at === first.at + 1 && second.actions.length > 0;
  return leads && !ALSO_NOUNS.has(second.word) && second.word !== 'search' ? verbs.slice(1) : verbs;
}

/** After a verb that reads, another one mostly names what is read: `list_deploy_keys`, `get_send_status`. */
function afterReading(first: Placed, plain: readonly Placed[], words: readonly string[]): Placed[] {
  const last = words.length - 1;
  const mayBeNoun = ALSO_NOUNS.has(first.word) || first.word === 'search';
  return plain.filter(({ word, at, actions }) =>
    at === last && mayBeNoun ? actions.length > 0 : ALWAYS_VERBS.has(word) && !REPORTS.has(words[last]),
  );
}

/**
 * The verbs that say what a tool does: one, or more in a name such as `get_and_delete`. `carries` says that the
 * tool takes something to send or store, which settles a name such as `email_list` or `post_status`.
 */
export function verbsOf(words: readonly string[], carries: boolean): readonly Verb[] {
  const english = withoutProduct(verbsIn(words, 'english'));
  // A short foreign word is too often an English one as well.
  const verbs = english.length > 0 ? english : verbsIn(words, 'other').filter(({ word }) => word.length > 3);
  const [first, second] = verbs;
  const last = words.at(-1);
  // `freeze_version` and `prime_list` may open with a verb that the vocabulary has no action for.
  const mayAct = carries || (words.length > 1 && first?.at !== 0 && isSometimesVerb(words[0] ?? ''));
  if (!first) return REPORTS.has(last) && !mayAct ? [REPORT] : [];

  const joined = joinedVerbs(words, verbs);
  const plain = verbs.filter(({ word }) => !ALSO_NOUNS.has(word));
  if (mayAct && reads(first) && first.at === words.length - 1 && first.word === 'list' && first.at > 0) return [];
  if (reads(first)) return [first, ...joined, ...afterReading(first, plain, words)];
  if (first.word === 'go') return [first, ...joined];
  if (LIGHT_VERBS.has(first.word) && second?.word === 'search') return [second, ...joined];
  if (LIGHT_VERBS.has(first.word) && last === 'screenshot') return [REPORT, ...joined];
  const [main] = plain;
  if (main && reads(main) && (!carries || main.at === words.length - 1 || main.word === 'get')) {
    return [main, ...joined, ...afterReading(main, plain, words)];
  }
  if (main && !reads(main)) return [main.actions.length > 0 || main.at === 0 ? main : first, ...joined];
  if (mayAct || joined.length > 0) return [first, ...joined];
  const reading = verbs.find(({ word }) => word === 'list' || word === last);
  if (reading && reads(reading)) return [reading];
  const onlyNamesReport = first.at === words.length - 1 && REPORTS.has(last);
  return STATES.has(last) || onlyNamesReport ? [REPORT] : [first];
}

/** What follows `and` or `or` is another verb, unless it is plainly a second noun: `list_posts_and_comments`. */
function joinedVerbs(words: readonly string[], verbs: readonly Placed[]): Placed[] {
  return verbs.filter(({ at }) => CONJUNCTIONS.has(words[at - 1]) && !words.slice(0, at).includes('by'));
}
