// Generates text from the files in grammar/. "= name" starts a rule, and each line below it is one choice.
// In a line, {a|b} is a choice, ~name is a rule, and ^ capitalizes what follows.
import { readdirSync, readFileSync } from 'node:fs';
import type { Random } from './random.ts';

const FOLDER = new URL('grammar/', import.meta.url);

type Rules = Map<string, string[]>;

function readRules(language: string): Rules {
  const files = readdirSync(new URL(language, FOLDER)).sort();
  const rules: Rules = new Map();
  let choices: string[] = [];
  for (const file of ['shared.txt', ...files.map((name) => `${language}/${name}`)]) {
    for (const line of readFileSync(new URL(file, FOLDER), 'utf8').split('\n')) {
      if (line.startsWith('= ')) {
        choices = rules.get(line.slice(2)) ?? [];
        rules.set(line.slice(2), choices);
      } else if (line !== '' && !line.startsWith('# ')) choices.push(line);
    }
  }
  return rules;
}

function expand(rules: Rules, name: string, random: Random): string {
  const choices = rules.get(name);
  if (!choices) throw new Error(`The grammar has no rule "${name}".`);
  // A zero-width space keeps a rule's name apart from a choice that follows it.
  let line = random.pick(choices);
  while (/\{[^{}]*\}/.test(line)) {
    line = line.replace(/\{([^{}]*)\}/g, (_, options: string) => `\u200b${random.pick(options.split('|'))}\u200b`);
  }
  return line.replace(/~([a-z]+(?:_[a-z]+)*)/g, (_, rule: string) => expand(rules, rule, random));
}

export function createGenerator(
  random: Random,
  languages = ['de', 'nl', 'fr', 'es'],
): (rule: string, englishShare?: number) => string {
  const english = readRules('en');
  const others = languages.map(readRules);
  return (rule, englishShare = 0.84) =>
    expand(random.chance(englishShare) ? english : random.pick(others), rule, random)
      .replaceAll('\u200b', '')
      .replace(/ {2,}/g, ' ')
      .replace(/\^[\s^]*(.)/g, (_, letter: string) => letter.toUpperCase());
}
