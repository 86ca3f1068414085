// Parsers run in worker threads, where a file that takes too long or too much memory can be stopped.
import { availableParallelism } from 'node:os';
import type { Piscina } from 'piscina';
import { startPool } from '../../worker-pool.ts';
import type * as tasks from './read.ts';
import { MIB, Unreadable } from './types.ts';

export const WORKERS = Math.min(4, availableParallelism());
const HEAP_MIB = 768;
/** A heap limit does not count buffers, which is where a compressed stream inflates. */
const MAX_GROWTH_BYTES = 1536 * MIB;
const MAX_WAITING = 256;
const TOO_MUCH_MEMORY = 'reading it takes too much memory';

let pool: Promise<Piscina> | undefined;
let running = 0;
const waiting: (() => void)[] = [];

const startParsers = () =>
  startPool('dist/scan/extract/read.js', {
    minThreads: 0,
    maxThreads: WORKERS,
    // Starting a worker takes as long as a thousand requests.
    idleTimeout: 600_000,
    resourceLimits: { maxOldGenerationSizeMb: HEAP_MIB },
    execArgv: [],
    atomics: 'disabled',
  });

/** Waits for a free worker, so that the time limit counts only the work on this file. */
async function takeTurn(): Promise<void> {
  if (waiting.length >= MAX_WAITING) throw new Unreadable('too many files are waiting to be read');
  if (running < WORKERS) running += 1;
  else await new Promise<void>((resolve) => waiting.push(resolve));
}

function passTurn(): void {
  const next = waiting.shift();
  if (next) next();
  else running -= 1;
}

export async function inWorker<Name extends keyof typeof tasks>(
  name: Name,
  input: Parameters<(typeof tasks)[Name]>[0],
  seconds: number,
): Promise<Awaited<ReturnType<(typeof tasks)[Name]>>> {
  await takeTurn();
  const stop = new AbortController();
  const ceiling = process.memoryUsage.rss() + MAX_GROWTH_BYTES;
  const deadline = setTimeout(() => stop.abort(`reading it takes more than ${seconds} s`), seconds * 1000);
  const watchdog = setInterval(() => process.memoryUsage.rss() > ceiling && stop.abort(TOO_MUCH_MEMORY), 50);
  try {
    pool ??= startParsers();
    return await (await pool).run(input, { name, signal: stop.signal });
  } catch (error) {
    const outOfMemory = error instanceof Error && 'code' in error && error.code === 'ERR_WORKER_OUT_OF_MEMORY';
    throw new Unreadable(stop.signal.reason ?? (outOfMemory ? TOO_MUCH_MEMORY : 'its parser failed'), { cause: error });
  } finally {
    clearTimeout(deadline);
    clearInterval(watchdog);
    passTurn();
  }
}
