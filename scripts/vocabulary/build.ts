// Writes data/vocabulary.json. From the repository's root:
//   npm ci --prefix scripts/vocabulary && npx tsx scripts/vocabulary/build.ts
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { parse } from 'yaml';
import { ACTION_IMPACTS, type Action, isAction } from '../../src/authorize/profiles/actions.ts';
import { LANGUAGES, type Language } from '../../src/authorize/profiles/vocabulary.ts';
import { foldWord } from '../../src/authorize/profiles/words.ts';
import { readTextFile } from '../../src/text/files.ts';
import { DESCRIPTIVE_NOUNS, NON_VERBS, SOMETIMES_VERBS, VERBS } from './candidates.ts';
import { INFLECT } from './inflect.ts';
import { loadModel, MODEL } from './model.ts';
import { centred, type Match, nearestAction } from './neighbours.ts';

/** `fixed` is a form that is not inflected. */
type Entry = { readonly word: string; readonly action?: Action; readonly fixed?: boolean };

/** The model knows little of a word that it has to cut into more pieces. */
const MAX_PIECES = 2;

const here = (path: string): URL => new URL(path, import.meta.url);
const joined = (word: string): string => word.replace('-', '');

function readSeeds(language: Language): Entry[] {
  const groups: Record<string, string> = parse(readTextFile(here('seeds.yaml')))[language];
  const entries = Object.entries(groups).flatMap(([action, words]) => {
    if (!isAction(action)) throw new Error(`seeds.yaml: ${language}.${action} is not an action.`);
    return words.split(' ').map((word) => ({ word, action }));
  });
  return entries
    .sort((first, second) => Number(second.word.endsWith('!')) - Number(first.word.endsWith('!')))
    .map(({ word, action }) => ({ word: word.replace(/[=!]/, ''), action, fixed: word.startsWith('=') }));
}

/** A wrong entry would let a request count as asking for an action, so the grave ones need a closer match. */
function mayAskFor({ action, similarity }: Match): boolean {
  const grave = ['financial', 'privileged', 'execute'].includes(ACTION_IMPACTS[action]);
  return similarity >= (grave ? 0.85 : 0.7);
}

/** In a name, a wrong action still leaves the tool consequential. Only a seed can make it harmless. */
const mayName = ({ action, similarity }: Match): boolean =>
  similarity >= 0.6 && !['output', 'read'].includes(ACTION_IMPACTS[action]);

function grouped(entries: readonly Entry[]): Record<string, string> {
  const actionsByWord = new Map<string, Set<Action | undefined>>();
  for (const { word, action } of entries) {
    actionsByWord.set(foldWord(word), (actionsByWord.get(foldWord(word)) ?? new Set()).add(action));
  }
  const groups: Record<string, string> = {};
  for (const word of [...actionsByWord.keys()].sort()) {
    const key = [...(actionsByWord.get(word) ?? [])].join(' ');
    groups[key] = key in groups ? `${groups[key]} ${word}` : word;
  }
  return groups;
}

const model = await loadModel(fileURLToPath(here('node_modules/.cache/model')));
const seeds = LANGUAGES.flatMap(readSeeds).filter(({ fixed }) => !fixed);
const mainActions = new Map<string, Action>();
for (const { word, action } of seeds) {
  if (action && !mainActions.has(joined(word))) mainActions.set(joined(word), action);
}
const candidatesOf = (language: Language): string[] =>
  VERBS[language].filter((word) => !mainActions.has(word) && model.pieces(word) <= MAX_PIECES);
const vectors = centred(model.embed([...new Set([...mainActions.keys(), ...LANGUAGES.flatMap(candidatesOf)])]));

function learned(language: Language, accepts: (match: Match) => boolean): Entry[] {
  return candidatesOf(language).map((word) => {
    const match = nearestAction(word, mainActions, vectors);
    return match && accepts(match) ? { word, action: match.action } : { word };
  });
}

function formsOf(language: Language): Entry[] {
  const entries = [...readSeeds(language), ...learned(language, mayAskFor).filter(({ action }) => action)];
  return entries.flatMap(({ word, action, fixed }) =>
    (fixed ? [word] : INFLECT[language](word)).map((form) => ({ word: form, action })),
  );
}

function namesOf(language: Language): Entry[] {
  const own = readSeeds(language).filter(({ fixed }) => !fixed);
  if (language === 'en') {
    const rare = VERBS.en.filter((word) => !mainActions.has(word) && model.pieces(word) > MAX_PIECES);
    return [...own, ...learned(language, mayName), ...rare.map((word) => ({ word }))];
  }
  // Names in the other languages use the imperative as well as the infinitive.
  return formsOf(language).filter(({ word, action }) =>
    own.some((seed) => seed.action === action && joined(seed.word).startsWith(word.slice(0, -2))),
  );
}

const vocabulary = {
  model: MODEL,
  forms: Object.fromEntries(LANGUAGES.map((language) => [language, grouped(formsOf(language))])),
  names: {
    english: grouped(namesOf('en')),
    other: grouped(LANGUAGES.filter((language) => language !== 'en').flatMap(namesOf)),
  },
  sometimes_verbs: SOMETIMES_VERBS.join(' '),
  non_verbs: NON_VERBS.filter((word) => model.pieces(word) <= MAX_PIECES).join(' '),
  descriptive_nouns: DESCRIPTIVE_NOUNS.filter((word) => model.pieces(word) === 1).join(' '),
};
writeFileSync(here('../../data/vocabulary.json'), `${JSON.stringify(vocabulary, null, 1)}\n`);
