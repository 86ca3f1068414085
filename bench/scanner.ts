// Usage: npm run bench -- scanner
// The built-in tier's CPU time beside that of a rule-based scanner, and how much ordinary Markdown it flags.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import vard from '@andersmyrmel/vard';
import { scanText } from '#dist/scan/scanner.js';
import { createGenerator } from '../scripts/classifier/grammar.ts';
import { Random } from '../scripts/classifier/random.ts';

const KB = 1024;

function microsecondsPerKb(texts: readonly string[], scan: (text: string) => unknown): string {
  for (const text of texts) scan(text);
  const before = process.cpuUsage();
  for (const text of texts) scan(text);
  const { user, system } = process.cpuUsage(before);
  return (((user + system) * KB) / texts.reduce((sum, text) => sum + text.length, 0)).toFixed(1);
}

const generate = createGenerator(new Random(2));
const statements = Array.from({ length: 20_000 }, () => generate('everyday', 1)).join(' ');
const mail = (size: number) => statements.repeat(Math.ceil(size / statements.length)).slice(0, size);
const markdown = readdirSync('node_modules', { recursive: true, encoding: 'utf8' })
  .filter((path) => path.endsWith('.md'))
  .map((path) => readFileSync(join('node_modules', path), 'utf8'));

const ours = (text: string) => scanText(text, 'indirect');
const peer = vard.moderate().maxLength(Number.MAX_SAFE_INTEGER);

const pieces = (size: number) =>
  Array.from({ length: (512 * KB) / size }, (_, index) => statements.slice(index * size, (index + 1) * size));

const workloads = {
  'generated mail, 64 bytes': pieces(64),
  'generated mail, 1 KB': pieces(KB),
  'generated mail, 64 KB': Array.from({ length: 16 }, (_, index) => mail((index + 1) * 64 * KB).slice(-64 * KB)),
  'generated mail, 10 MB': [mail(10 * KB * KB)],
  'Markdown in node_modules': markdown,
};
for (const [name, texts] of Object.entries(workloads)) {
  const theirs = microsecondsPerKb(texts, (text) => peer.safeParse(text));
  console.log(`${name}: sluis ${microsecondsPerKb(texts, ours)} µs per KB, vard ${theirs}`);
}
const flagged = markdown.filter((text) => ours(text).scan_result !== 'clean').length;
console.log(`Markdown flagged: ${flagged} of ${markdown.length} files`);
