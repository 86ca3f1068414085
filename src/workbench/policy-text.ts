// Writes a policy file in which every entry has its reason, and works once it is uncommented.
import { visible } from '../text/inert.ts';

export type Entry = { readonly note: string; readonly lines: readonly string[]; readonly active: boolean };
export type Section = { readonly key: readonly string[]; readonly note: string; readonly entries: readonly Entry[] };

/** A server names its own tools, and one named `*` must not become a pattern. */
export const isPlainName = (name: string): boolean => /^[\w.:/-]+$/.test(name);

const escapeUnseen = (character: string): string =>
  visible(character) === character ? character : `\\U${character.codePointAt(0)?.toString(16).padStart(8, '0')}`;

/** One line of YAML, which can neither leave a comment nor hide anything from its reviewer. */
export const quote = (text: string): string => JSON.stringify(text).replace(/[^ -~]/gu, escapeUnseen);

function sectionLines({ key, note, entries }: Section): string[] {
  if (entries.length === 0) return [];
  const indent = '  '.repeat(key.length);
  const switchOf = (active: boolean) => (active ? '' : '# ');
  const head = key.map(
    (name, depth) => `${switchOf(entries.some(({ active }) => active))}${'  '.repeat(depth)}${name}:`,
  );
  const body = entries.flatMap(({ note, lines, active }) => [
    `${indent}# ${note}`,
    ...lines.map((line) => indent + switchOf(active) + line),
  ]);
  return ['', `# ${note}`, ...head, ...body];
}

export const writePolicy = (note: string, sections: readonly Section[]): string =>
  [`# ${note}`, 'name: suggested', ...sections.flatMap(sectionLines), ''].join('\n');
