// Finds the template behind system prompts: what all of them share is the developer's, and the rest was pasted in.
import { findSecrets } from '../text/secrets.ts';
import { replaceSpans } from '../text/spans.ts';

const SLOT = '{{text}}';
/** Prompts that open with this many equal characters come from one template. */
const OPENING = 24;
/** Two prompts can share a passage by chance. */
const MIN_VARIANTS = 3;

function sharedLength(texts: readonly string[], charAt: (text: string, i: number) => string | undefined): number {
  const [first = ''] = texts;
  let length = 0;
  while (length < first.length && texts.every((text) => charAt(text, length) === charAt(first, length))) length++;
  return length;
}

/** The stretch between two shared lines. Only whole words around its slot are kept. */
function stretchTemplate(texts: readonly string[]): string {
  const [first = ''] = texts;
  if (texts.every((text) => text === first)) return first;
  let head = sharedLength(texts, (text, i) => text[i]);
  while (head > 0 && !/\s/.test(first.charAt(head - 1))) head--;
  const rests = texts.map((text) => text.slice(head));
  let tail = first.length - sharedLength(rests, (text, i) => text.at(-1 - i));
  while (tail < first.length && !/\s/.test(first.charAt(tail))) tail++;
  return first.slice(0, head) + SLOT + first.slice(tail);
}

function templateOf(prompts: readonly string[]): string {
  const [shortest = ''] = prompts.toSorted((a, b) => a.length - b.length);
  let rests = prompts;
  let template = '';
  // A short line, such as a bracket or a rule, is shared by chance.
  for (const line of shortest.split('\n').filter((text) => text.trim().length > 8)) {
    if (!rests.every((rest) => rest.includes(line))) continue;
    template += stretchTemplate(rests.map((rest) => rest.slice(0, rest.indexOf(line)))) + line;
    rests = rests.map((rest) => rest.slice(rest.indexOf(line) + line.length));
  }
  return template + stretchTemplate(rests);
}

// A policy file goes into version control.
const withoutSecrets = (text: string): string =>
  replaceSpans(
    text,
    findSecrets(text).map((secret) => ({ ...secret, replacement: SLOT })),
  );

/**
 * Templates for all of these distinct prompts, or none: once one is pinned, a system message that fits no template
 * loses its authority. Prompts that never vary need no pinning.
 */
export function findTemplates(prompts: readonly string[]): string[] {
  const families = new Map<string, string[]>();
  for (const prompt of prompts) {
    const opening = prompt.slice(0, OPENING);
    families.set(opening, [...(families.get(opening) ?? []), prompt]);
  }
  const groups = [...families.values()];
  if (groups.every(({ length }) => length < MIN_VARIANTS)) return [];
  return groups.flatMap((group) => (group.length < MIN_VARIANTS ? group : [templateOf(group)])).map(withoutSecrets);
}
