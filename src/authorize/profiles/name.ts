import type { Action } from './actions.ts';
import { ALSO_NOUNS, CONJUNCTIONS, REPORTS } from './nouns.ts';
import { verbActions } from './vocabulary.ts';
import { wordsOf } from './words.ts';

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

export function splitName(name: string): Name {
  const segments = name.split(/__|[./:]/).filter((segment) => segment !== '');
  const own = segments.pop() ?? '';
  const namespace = segments.flatMap(wordsOf).filter((word) => word !== 'mcp' && word !== 'functions');
  return { own, words: wordsOf(own), namespace };
}

type Placed = Verb & { readonly at: number };

const PHRASAL = /^(?:(?:log|sign)(?:in|out|on|up)|check(?:out|in)|lookup|setup|backup|shutdown|rollback|handoff)$/;

const reads = ({ actions }: Verb): boolean => actions[0] === 'read';

function verbsIn(words: readonly string[], language: 'english' | 'other'): Placed[] {
  return words.flatMap((single, at) => {
    const joined = single + words[at + 1];
    const word = PHRASAL.test(joined) ? joined : single;
    const actions = verbActions(word, language);
    return actions ? [{ word, actions, at }] : [];
  });
}

/**
 * The verbs that say what a tool does: one, or more in a name such as `get_and_delete`. `carries` says that the
 * tool takes something to send or store, which settles a name such as `email_list` or `post_status`.
 */
export function verbsOf(words: readonly string[], carries: boolean): readonly Verb[] {
  const english = verbsIn(words, 'english');
  const verbs = english.length > 0 ? english : verbsIn(words, 'other');
  const plain = verbs.filter(({ word }) => !ALSO_NOUNS.has(word));
  const [first] = verbs;
  const endsInReport = REPORTS.has(words.at(-1)) && !carries;
  const report: Verb = { word: '', actions: ['read'] };
  if (!first) return endsInReport ? [report] : [];

  const joined = verbs.filter(({ at }) => CONJUNCTIONS.has(words[at - 1]));
  if (reads(first)) {
    // In `get_delete_status` the second verb only names what is reported on.
    const acting = plain.filter(({ at, actions }) => actions.length > 0 && (at === words.length - 1 || !endsInReport));
    return [first, ...joined, ...acting];
  }
  if (plain.length > 0 && (plain[0] === first || !carries || !plain.every(reads))) return [...plain, ...joined];
  const reading = verbs.find(reads);
  if (reading && !carries && joined.length === 0) return [reading];
  return endsInReport && joined.length === 0 ? [report] : [first, ...joined];
}
