import { createReadStream } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { SluisError } from '../../errors.ts';
import { TOO_LARGE } from '../../scan/extract/scan-file.ts';
import { MAX_FILE_BYTES } from '../../scan/extract/types.ts';
import { causeOf } from '../../text/files.ts';
import { matchesAny } from '../../text/pattern.ts';

export const STANDARD_INPUT = '-';
/** What version control and file managers leave in a folder. */
const CLUTTER = ['.git', '.hg', '.svn', '.DS_Store', 'Thumbs.db'];

/** `problem` says why a file that was found in a folder cannot be read. */
export type Input = { readonly path: string; readonly problem?: string };

async function* walk(path: string, exclude: readonly string[], visited: Set<string>): AsyncGenerator<Input> {
  let names: string[];
  try {
    const info = await stat(path);
    if (!info.isDirectory()) return yield { path, problem: info.isFile() ? undefined : 'it is not a regular file' };
    // Links are followed, as an indexer would, and each folder is entered once.
    const real = await realpath(path);
    if (visited.has(real)) return;
    visited.add(real);
    names = await readdir(path);
  } catch (error) {
    return yield { path, problem: causeOf(error) };
  }
  for (const name of names.sort()) {
    const inner = join(path, name);
    if (!CLUTTER.includes(name) && !matchesAny(exclude, name) && !matchesAny(exclude, inner))
      yield* walk(inner, exclude, visited);
  }
}

/** The files that the arguments name, in order. A name that does not exist is a wrong call. */
export async function listInputs(paths: readonly string[], exclude: readonly string[]): Promise<Input[]> {
  const inputs: Input[] = [];
  const visited = new Set<string>();
  for (const path of new Set(paths)) {
    const info = await (path === STANDARD_INPUT ? undefined : stat(path))?.catch((error) => {
      throw new SluisError('FILE_UNREADABLE', `Cannot read ${path}: ${causeOf(error)}.`);
    });
    if (!info?.isDirectory()) inputs.push({ path });
    else for await (const input of walk(path, exclude, visited)) inputs.push(input);
  }
  if (inputs.length === 0) throw new SluisError('USAGE', `There are no files to scan in ${paths.join(', ')}.`);
  return inputs;
}

/** Stops at the size limit, also on a pipe. */
export async function readInput({ path, problem }: Input): Promise<Buffer> {
  if (problem) throw new Error(problem);
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of path === STANDARD_INPUT ? process.stdin : createReadStream(path)) {
    size += chunk.length;
    if (size > MAX_FILE_BYTES) throw new Error(TOO_LARGE);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
