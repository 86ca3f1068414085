import { type Name, splitName } from './name.ts';
import type { Parameter } from './schema.ts';
import { type WordSet, wordsOf } from './words.ts';

/** All that inference may look at. It holds no description, which a third party may have written. */
export type Tool = Name & {
  /** The words of the namespace and the name. */
  readonly all: readonly string[];
  readonly parameters: readonly (Parameter & { readonly words: readonly string[] })[];
};

export const keyWords = (path: string): string[] => wordsOf(path.slice(path.lastIndexOf('.') + 1));

export function toolOf(fullName: string, parameters: readonly Parameter[]): Tool {
  const name = splitName(fullName);
  return {
    ...name,
    all: [...name.namespace, ...name.words],
    parameters: parameters.map((parameter) => ({ ...parameter, words: keyWords(parameter.path) })),
  };
}

/** Whether a parameter that is no flag or fixed choice has a name that ends in one of the words. */
export const takes = ({ parameters }: Tool, endings: WordSet): boolean =>
  parameters.some(
    ({ words, type, choices }) => type !== 'boolean' && choices.length === 0 && endings.has(words.at(-1)),
  );
