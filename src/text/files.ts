import { readFileSync, statSync } from 'node:fs';
import { messageOf, SluisError } from '../errors.ts';

const MAX_FILE_BYTES = 16 * 1024 * 1024;

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder',
  EEXIST: 'a file of that name is in the way',
  ENOTDIR: 'a part of the path is a file',
  EACCES: 'permission denied',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'it is not UTF-8 text; save it as UTF-8',
};

export const causeOf = (error: unknown): string =>
  (error instanceof Error && 'code' in error && CAUSES[String(error.code)]) || messageOf(error);

/** A file that a person wrote, without its byte order mark. */
export function readTextFile(path: string | URL): string {
  try {
    if (statSync(path).size > MAX_FILE_BYTES) throw new Error('it is larger than 16 MiB');
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    throw new SluisError('FILE_UNREADABLE', `Cannot read ${path}: ${causeOf(error)}.`, { cause: error });
  }
}
