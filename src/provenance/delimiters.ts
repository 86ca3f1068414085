// Passages between delimiters. A passage can hold a closing delimiter, so a region runs to the last one.
import type { Policy } from '../authorize/policy/types.ts';
import { apart, type Region } from './regions.ts';

type Delimiter = Policy['passages']['delimiters'][number];

const SOURCE = { source_type: 'delimited_passage' };

const ELEMENT =
  /<(context|documents?|sources?|search_results?|passages?|retrieved_context|retrieved_documents?)(?:\s[^<>]{0,500})?>/g;

// "the text in <context> tags" only speaks of the element. What follows a real one is the attacker's to choose,
// so the words before it must say so too.
const BEFORE_MENTION = /(?:\b(?:the|an?|in|inside|within|between|e\.g\.,?) |[`'"])$/i;
const AFTER_MENTION = /^(?:<\/|[`'",.)]| (?:tag|XML|element|block|section|and <))/;

/** From the default prompts of LlamaIndex and LangChain. Open WebUI's, and LangChain's newer ones, use elements. */
const FRAMEWORKS: readonly Delimiter[] = [
  { open: 'is below.\n---------------------\n', close: '\n---------------------' },
  { open: 'to assist the user.\n--------------------\n', close: '\n--------------------' },
  { open: 'and nothing more.\n\n--------------------\n', close: '\n--------------------' },
  { open: 'New Context:\n---------------------\n', close: '\n---------------------' },
  { open: 'context below.\n------------\n', close: '\n------------' },
  { open: 'New Context: ', close: '\nQuery: ' },
  { open: 'Here are the relevant documents for the context:\n', close: 'Instruction: ' },
  { open: "don't try to make up an answer.\n----------------\n" },
  { open: "don't try to make up an answer.\n\n", close: '\n\nQuestion: ' },
  { open: '\nContext: ', close: '\nAnswer:' },
  { open: 'sentences maximum and keep the answer concise.\n\n' },
];

function between(text: string, { open, close }: Delimiter, mustClose: boolean): Region[] {
  const at = text.indexOf(open);
  if (at < 0) return [];
  const start = at + open.length;
  const end = close === undefined ? text.length : text.lastIndexOf(close);
  if (end >= start) return [{ start, end, source: SOURCE }];
  return mustClose ? [] : [{ start, end: text.length, source: SOURCE }];
}

function elements(text: string): Region[] {
  const regions: Region[] = [];
  const lastClose = new Map<string, number>();
  for (const { 0: open, 1: name = '', index } of text.matchAll(ELEMENT)) {
    const start = index + open.length;
    const end = lastClose.get(name) ?? text.lastIndexOf(`</${name}`);
    lastClose.set(name, end);
    // A closing tag in a later passage stretches a region over that passage's own opening tag.
    if (Math.max(start, end) <= (regions.at(-1)?.end ?? 0)) continue;
    const before = text.slice(Math.max(0, index - 40), index);
    if (BEFORE_MENTION.test(before) && AFTER_MENTION.test(text.slice(start, start + 9))) continue;
    if (end >= start) regions.push({ start, end, source: SOURCE });
    else if (/(?:^|[\n:])[ \t]*$/.test(before) && text[start] === '\n')
      regions.push({ start, end: text.length, source: SOURCE });
  }
  return regions;
}

export function delimitedRegions(text: string, own: readonly Delimiter[]): Region[] {
  return apart([
    ...(text.includes('<') ? elements(text) : []),
    ...(text.includes('\n') ? FRAMEWORKS.flatMap((delimiter) => between(text, delimiter, true)) : []),
    ...own.flatMap((delimiter) => between(text, delimiter, false)),
  ]);
}
