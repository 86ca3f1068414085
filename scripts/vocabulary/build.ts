import { readFileSync, writeFileSync } from 'node:fs';
import { parse } from 'yaml';
import { LANGUAGES } from '../../src/authorize/profiles/vocabulary.ts';
import { foldWord } from '../../src/authorize/profiles/words.ts';
import { INFLECT } from './inflect.ts';

const seeds = parse(readFileSync(new URL('seeds.yaml', import.meta.url), 'utf8'));
type Table = Map<string, Set<string>>;
const add = (table: Table, word: string, action: string) =>
  table.set(foldWord(word), (table.get(foldWord(word)) ?? new Set<string>()).add(action));
function grouped(table: Table) {
  const groups: Record<string, string> = {};
  for (const [word, actions] of table) {
    const key = [...actions].join(' ');
    groups[key] = groups[key] ? `${groups[key]} ${word}` : word;
  }
  return groups;
}
const names = { english: new Map(), other: new Map() };
const forms: Record<string, unknown> = {};
for (const language of LANGUAGES) {
  const table: Table = new Map();
  for (const [action, words] of Object.entries<string>(seeds[language])) {
    for (const word of words.split(' ')) {
      for (const form of word.startsWith('=') ? [word.slice(1)] : INFLECT[language](word)) add(table, form, action);
      if (!word.startsWith('=')) add(language === 'en' ? names.english : names.other, word.replace('-', ''), action);
    }
  }
  forms[language] = grouped(table);
}
const file = { forms, names: { english: grouped(names.english), other: grouped(names.other) } };
writeFileSync(new URL('../../data/vocabulary.json', import.meta.url), `${JSON.stringify(file, null, 1)}\n`);
