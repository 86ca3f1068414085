import type { Command } from 'commander';
import { defineRuns } from './eval-run.ts';
import { defineWriters } from './eval-write.ts';

export function define(command: Command): void {
  defineRuns(command);
  defineWriters(command);
}
