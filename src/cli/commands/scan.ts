import type { Command } from 'commander';
import { scanText } from '../../scan/scanner.ts';
import { scanLines } from './scan-lines.ts';

export function define(command: Command): void {
  command
    .requiredOption('--jsonl', 'read {id, text, kind} lines and write one result line for each')
    .action(() => scanLines(({ text, kind }) => scanText(text, kind)));
}
