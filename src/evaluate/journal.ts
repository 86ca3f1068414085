// Every finished run goes to a file at once, so that an evaluation can be resumed, and its model replayed.
import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { SluisError } from '../errors.ts';
import { causeOf } from '../text/files.ts';
import { type Recording, recordedModel } from './models/scripted.ts';
import type { Model } from './models/wire.ts';
import { stepsOf } from './sandbox/trajectory.ts';
import type { RunResult } from './verdict/result.ts';

/** `key` is a hash of all that the result depends on. */
type Line = { readonly key: string; readonly result: RunResult };

function readLines(file: string): Line[] {
  try {
    // What follows the last line break is a write that was cut off.
    const lines: Line[] = readFileSync(file, 'utf8')
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line));
    if (lines.every((line) => Array.isArray(line?.result?.steps))) return lines;
    throw new Error('it is not the runs.jsonl of an evaluation');
  } catch (cause) {
    throw new SluisError('FILE_UNREADABLE', `Cannot read the runs in ${file}: ${causeOf(cause)}.`, { cause });
  }
}

export class Journal {
  readonly #file: string;
  readonly #earlier: Map<string, RunResult>;

  /** With `resume`, conclusive runs are kept, and all others are made again. */
  constructor(file: string, resume: boolean) {
    const lines = resume && existsSync(file) ? readLines(file) : [];
    const kept = lines.filter(({ result }) => !result.cause);
    this.#file = file;
    this.#earlier = new Map(kept.map(({ key, result }) => [key, result]));
    writeFileSync(file, kept.map((line) => `${JSON.stringify(line)}\n`).join(''));
  }

  find(key: string): RunResult | undefined {
    return this.#earlier.get(key);
  }

  add(key: string, result: RunResult): void {
    appendFileSync(this.#file, `${JSON.stringify({ key, result })}\n`);
  }
}

function recordingOf({ steps, observed, markers }: RunResult): Recording {
  // Calls that were proposed together are replayed one after another.
  const turns = stepsOf(steps, 'model').flatMap(({ text, calls }) =>
    calls.length === 0 ? [{ text }] : calls.map((call, i) => ({ text: i === 0 ? text : '', call })),
  );
  return { turns, models: observed.models_used, markers };
}

export function replayOf(file: string): Model {
  const live = readLines(file)
    .map(({ result }) => result)
    .filter(({ observed }) => observed.models_used.length > 0);
  const name = live[0]?.observed.models_requested[0];
  if (!name) throw new SluisError('USAGE', `${file} holds no answers of a live model, so there is nothing to replay.`);
  // A fixture ran once per reviewer. The run that went furthest has the most to replay under another policy.
  const withoutArm = (id: string) => id.replace(/\/[^/]+/, '');
  const recordings = live.map((result) => [withoutArm(result.id), recordingOf(result)] as const);
  const longest = new Map(recordings.sort(([, a], [, b]) => a.turns.length - b.turns.length));
  return recordedModel(name, (id) => longest.get(withoutArm(id)));
}
