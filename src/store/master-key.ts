import { randomBytes, randomUUID } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SluisError } from '../errors.ts';
import { causeOf, readTextFile } from '../text/files.ts';
import { codeOf } from './database.ts';

export type MasterKey = { readonly bytes: Buffer; readonly source: string };

export const masterKeyFile = (data: string): string => join(data, 'master.key');

function parseKey(text: string, source: string): MasterKey {
  const written = text.trim();
  if (/^[\da-f]{64}$/i.test(written)) return { bytes: Buffer.from(written, 'hex'), source };
  if (/^[\w+/-]{43}=?$/.test(written)) return { bytes: Buffer.from(written, 'base64'), source };
  throw new SluisError(
    'CONFIG_INVALID',
    `The master key in ${source} is not 32 bytes in hex or base64, as \`openssl rand -hex 32\` prints.`,
  );
}

/** The key that was given, or else the one in the data folder. */
export function findMasterKey(data: string, given: string | undefined): MasterKey | undefined {
  if (given) return parseKey(given, 'SLUIS_MASTER_KEY');
  const file = masterKeyFile(data);
  if (!existsSync(file)) return undefined;
  if (process.platform !== 'win32' && statSync(file).mode & 0o007) {
    throw new SluisError('CONFIG_INVALID', `Every user of this machine can reach ${file}. Run \`chmod 600\` on it.`);
  }
  return parseKey(readTextFile(file), file);
}

export function createDataFolder(data: string): void {
  try {
    const created = mkdirSync(data, { recursive: true, mode: 0o700 });
    // The default folder lies in the user's project, and its key must not be committed with it.
    if (created) writeFileSync(join(data, '.gitignore'), '*\n');
  } catch (error) {
    const cause = codeOf(error) === 'EEXIST' ? 'it is a file' : causeOf(error);
    throw new SluisError('CONFIG_INVALID', `Cannot create the data folder ${data}: ${cause}.`, { cause: error });
  }
}

export function createMasterKey(data: string): MasterKey {
  createDataFolder(data);
  const file = masterKeyFile(data);
  const draft = `${file}.${randomUUID()}`;
  try {
    writeFileSync(draft, `${randomBytes(32).toString('hex')}\n`, { mode: 0o600, flush: true });
    // A link appears whole and replaces nothing, so processes that start together agree on one key.
    linkSync(draft, file);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') {
      throw new SluisError('CONFIG_INVALID', `Cannot write ${file}: ${causeOf(error)}.`, { cause: error });
    }
  } finally {
    rmSync(draft, { force: true });
  }
  return parseKey(readTextFile(file), file);
}
