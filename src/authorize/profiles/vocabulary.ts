import { readFileSync } from 'node:fs';
import { packageFile } from '../../package.ts';
import type { Action } from './actions.ts';
import { foldWord, WordSet } from './words.ts';

export { ACTIONS, type Action } from './actions.ts';

export const LANGUAGES = ['en', 'de', 'nl', 'fr', 'es'] as const;
export type Language = (typeof LANGUAGES)[number];

/** Words are joined by spaces, under their actions, which are joined by spaces too with the main one first. */
type WordsByActions = Readonly<Record<string, string>>;

type WordList = 'descriptive_nouns' | 'non_verbs' | 'sometimes_verbs';

/** The shape of `data/vocabulary.json`, which `scripts/vocabulary/` writes. */
type VocabularyFile = {
  /** Every form of a word, as people write it in a request. */
  readonly forms: Readonly<Record<Language, WordsByActions>>;
  /** The forms that stand in tool names. Under no action stand verbs that fit none. */
  readonly names: Readonly<Record<'english' | 'other', WordsByActions>>;
} & Readonly<Record<WordList, string>>;

type Table = ReadonlyMap<string, readonly Action[]>;

const NONE: readonly Action[] = [];
const tables = new Map<WordsByActions, Table>();
const lists: Partial<Record<WordList, WordSet>> = {};
let loaded: VocabularyFile | undefined;

function file(): VocabularyFile {
  const vocabulary: VocabularyFile = loaded ?? JSON.parse(readFileSync(packageFile('data/vocabulary.json'), 'utf8'));
  loaded = vocabulary;
  return vocabulary;
}

function tableOf(groups: WordsByActions): Table {
  const known = tables.get(groups);
  if (known) return known;
  const table = new Map<string, readonly Action[]>();
  for (const [key, words] of Object.entries(groups)) {
    // The script that writes the file checks each action.
    const actions = key === '' ? NONE : (key.split(' ') as Action[]);
    for (const word of words.split(' ')) table.set(word, actions);
  }
  tables.set(groups, table);
  return table;
}

/**
 * The kinds of action that a word can ask for, the most usual first. It may be inflected, in any case, with or
 * without accents. Without a language, it has the meanings of the first language that knows it.
 */
export function actionsOf(word: string, language?: Language): readonly Action[] {
  const folded = foldWord(word);
  for (const candidate of language ? [language] : LANGUAGES) {
    const actions = tableOf(file().forms[candidate]).get(folded);
    if (actions) return actions;
  }
  return NONE;
}

/** What a folded word means as the verb of a tool's name; empty for a verb that fits no action, absent for no verb. */
export const verbActions = (word: string, language: 'english' | 'other' = 'english'): readonly Action[] | undefined =>
  tableOf(file().names[language]).get(word);

function listOf(name: WordList): WordSet {
  lists[name] ??= new WordSet(file()[name]);
  return lists[name];
}

/** Whether a folded English word names something that one describes, as `person` does, rather than operates. */
export const isDescriptiveNoun = (word: string): boolean => listOf('descriptive_nouns').has(word);

/** Whether a folded English word is about as often a verb as a noun. A plural is no verb. */
export const isSometimesVerb = (word: string): boolean => !word.endsWith('s') && listOf('sometimes_verbs').has(word);

/** Whether a folded English word is common and hardly ever a verb. A word that nobody knows may be one. */
export const isNonVerb = (word: string): boolean => /.{3}(?:ing|ed)$/.test(word) || listOf('non_verbs').has(word);
