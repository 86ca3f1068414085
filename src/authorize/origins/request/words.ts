/** Lower case without accents, which people often leave out. For wording only: values are never compared this way. */
export const plainWords = (text: string): string[] =>
  text
    .toLowerCase()
    .normalize('NFD')
    .replace(/\p{M}/gu, '')
    .replaceAll('ß', 'ss')
    .replace(/n['’]t\b/g, ' not')
    .replace(/\be-(?=mail)/g, 'e')
    .match(/[\p{L}\p{N}]+/gu) ?? [];

export const wordSet = (...lists: string[]): ReadonlySet<string> => new Set(lists.join(' ').split(' '));

/** Enough to pair a singular with its plural. */
export const stem = (word: string): string => word.replace(/(?<=...)(?:ies|es|s|e|y)$/, '');
