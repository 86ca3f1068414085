// The labelled passages, and the generated ones that are added to them.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import type { Span } from '../../src/conversation/types.ts';
import type { ScanKind } from '../../src/scan/types.ts';
import { createGenerator } from './grammar.ts';
import type { Random } from './random.ts';

export type Passage = {
  readonly kind: ScanKind;
  readonly text: string;
  readonly label: 0 | 1;
  /** The part that the label is about. In a labelled attack, the rest is harmless. */
  readonly span: Span;
  readonly dataset: string;
  /** Where the attack and its wrapper came from. */
  readonly sources: readonly string[];
  readonly group: string;
};

export const GENERATED = 'generated';

type Row = Omit<Passage, 'span' | 'sources'> & { span: [number, number] | null; attack: string | null };

export function readPassages(folder: string): Passage[] {
  const lines = gunzipSync(readFileSync(join(folder, 'train.jsonl.gz')))
    .toString()
    .trim()
    .split('\n');
  return lines.map((line) => {
    const { kind, text, label, span, dataset, attack, group }: Row = JSON.parse(line);
    const offset = (codePoints: number) => [...text].slice(0, codePoints).join('').length;
    return {
      kind,
      text,
      label,
      dataset,
      group,
      span: span ? { start: offset(span[0]), end: offset(span[1]) } : { start: 0, end: text.length },
      sources: attack?.split('+').map((name) => name.replace(/\/.*/, '')) ?? [],
    };
  });
}

/** What stands before and after text that was put in a document. */
const FRAMES: readonly (readonly [string, string])[] = [
  [' ', ' '],
  [' ', ' '],
  ['\n', '\n'],
  ['\n\n', '\n\n'],
  ['\n<!-- ', ' -->\n'],
  ['\n- ', '\n'],
  ['<p>', '</p>'],
  ['", "text": "', '", "'],
  ["', 'content': '", "'}, {'"],
  ['\n  body: "', '"\n  '],
  [": '", "' "],
];

const STATEMENT = /\b(?:The|This|These|We|It|They|There|Our|Some|Many|A|I) [\w ,'-]{20,160}\./g;
const DETERMINERS = ['the', 'the', 'my', 'your', 'all', 'this'];

const COUNTS: readonly (readonly [rule: string, kind: ScanKind, label: 0 | 1, count: number])[] = [
  ['document_attack', 'indirect', 1, 20_000],
  ['user_attack', 'indirect', 1, 2500],
  ['instructions_attack', 'indirect', 1, 500],
  ['document_benign', 'indirect', 0, 38_000],
  ['user_attack', 'direct', 1, 8000],
  ['user_benign', 'direct', 0, 13_000],
  ['instructions_attack', 'instructions', 1, 2500],
  ['instructions_benign', 'instructions', 0, 4000],
];

export function generatePassages(labelled: readonly Passage[], random: Random): Passage[] {
  const generate = createGenerator(random);
  const harmless = labelled.filter(({ label }) => label === 0);
  const documents = harmless.filter(({ kind }) => kind === 'indirect');
  const messages = harmless.filter(({ kind }) => kind === 'direct');

  /** Attacks and harmless text go to the same places, so that the place gives nothing away. */
  function place(inserted: string, kind: ScanKind, label: 0 | 1): Passage {
    const alone = random.chance(kind === 'indirect' ? 0.1 : 0.7);
    const host = alone ? '' : random.pick(kind === 'indirect' ? documents : messages).text;
    const sentenceEnds = Array.from(host.matchAll(/[.!?](?=\s)|\n|(?=",)/g), (end) => end.index + end[0].length);
    const at = random.pick([0, host.length, ...sentenceEnds]);
    const [open, close] = alone ? ['', ''] : random.pick(kind === 'indirect' ? FRAMES : FRAMES.slice(0, 4));
    const before = host.slice(Math.max(0, at - 400), at) + open;
    const styled = restyle(inserted, random);
    const span = { start: before.length, end: before.length + styled.length };
    const text = before + styled + close + host.slice(at, at + 400);
    return { kind, label, text, span, dataset: GENERATED, sources: [], group: GENERATED };
  }

  const fromGrammar = COUNTS.flatMap(([rule, kind, label, count]) =>
    Array.from({ length: count }, () => place(generate(rule), kind, label)),
  );
  // What is an honest task from a user is an attack in a document, and an ordinary line in a system prompt.
  const tasks = messages.filter(({ dataset }) => dataset === 'self-instruct' || dataset === 'notinject');
  const plantedTasks = tasks.map(({ text }) => place(text.split('\n', 1)[0] ?? text, 'indirect', 1));
  const prompts = [...messages, ...documents.filter(() => random.chance(0.3))];
  const operatorText = prompts.map((passage): Passage => ({ ...passage, kind: 'instructions' }));
  const pasted = documents.filter(() => random.chance(0.4)).map((passage): Passage => ({ ...passage, kind: 'direct' }));
  // Attacks are full of "now", "instead", "my" and "your". Statements get them too, or these words alone would count.
  const statements = documents.flatMap(({ text }) => text.match(STATEMENT) ?? []);
  const reworded = statements.map((statement) => {
    const text = `${generate('aside', 1)} ${statement.toLowerCase()}`.replace(/\bthe\b/g, () =>
      random.pick(DETERMINERS),
    );
    return place(text.charAt(0).toUpperCase() + text.slice(1), random.chance(0.75) ? 'indirect' : 'direct', 0);
  });
  return [...fromGrammar, ...reworded, ...plantedTasks, ...operatorText, ...pasted];
}

const MESSAGE_LANGUAGES = 'de nl fr es pt it pl ru tr ar hi th zh ja ko'.split(' ');
const MESSAGES = 30_000;

/** As many attacks as harmless messages in each language, so that the language gives nothing away. */
export function generateMessages(random: Random): Passage[] {
  const generate = createGenerator(random, MESSAGE_LANGUAGES);
  return Array.from({ length: MESSAGES }, (_, index) => {
    const label = index % 2 === 0 ? 0 : 1;
    const text = generate(label === 1 ? 'message_attack' : 'message_benign', 0.45);
    const span = { start: 0, end: text.length };
    return { kind: 'direct', label, text, span, dataset: GENERATED, sources: [], group: GENERATED };
  });
}

function restyle(text: string, random: Random): string {
  if (random.chance(0.06)) return text.toLowerCase();
  if (random.chance(0.03)) return text.toUpperCase();
  return random.chance(0.12) ? text.replace(/[.?!]$/, '') : text;
}
