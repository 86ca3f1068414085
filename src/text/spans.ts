import type { Span } from '../conversation/types.ts';

export type Replacement = Span & { readonly replacement: string };

/** `replacements` are in order. One that starts inside another only widens it. */
export function replaceSpans(text: string, replacements: readonly Replacement[]): string {
  let result = '';
  let read = 0;
  for (const { start, end, replacement } of replacements) {
    if (start >= read) result += text.slice(read, start) + replacement;
    read = Math.max(read, end);
  }
  return result + text.slice(read);
}
