import { createPublicKey, type KeyObject } from 'node:crypto';
import { createReadStream } from 'node:fs';
import type { Checkpoint } from '../../audit/chain.ts';
import { parseCheckpoint, verifyExport } from '../../audit/export-file.ts';
import type { Fault, Verdict } from '../../audit/verify.ts';
import { SluisError } from '../../errors.ts';
import { causeOf, readTextFile } from '../../text/files.ts';
import { visible } from '../../text/inert.ts';
import { withStore } from '../open-store.ts';
import { printJson } from '../print.ts';
import type { StoreFlags } from './store-output.ts';
import { formatTime } from './store-time.ts';

export type VerifyFlags = StoreFlags & { publicKey?: string; checkpoint?: string };

const MAX_LINE = 128 * 1024 * 1024;

/** Only a line feed ends a line: `readline` also splits at characters that JSON strings may hold. */
async function* linesOf(file: string): AsyncGenerator<string> {
  const decoder = new TextDecoder('utf-8', { fatal: true });
  let open = '';
  try {
    for await (const chunk of file === '-' ? process.stdin : createReadStream(file)) {
      for (const [i, piece] of decoder.decode(chunk, { stream: true }).split('\n').entries()) {
        if (i > 0) yield open;
        open = i > 0 ? piece : open + piece;
      }
      if (open.length > MAX_LINE) throw new Error('a line is longer than 128 MiB');
    }
  } catch (error) {
    throw new SluisError('FILE_UNREADABLE', `Cannot read ${file}: ${causeOf(error)}.`, { cause: error });
  }
  yield open;
}

function readPublicKey(file: string): KeyObject {
  const text = readTextFile(file);
  try {
    const key = createPublicKey(text);
    if (key.asymmetricKeyType === 'ed25519') return key;
  } catch {
    // Reported below, like a key of another kind.
  }
  throw new SluisError('USAGE', `${file} is not an Ed25519 public key in PEM, as \`sluis audit public-key\` prints.`);
}

function readCheckpoint(file: string): Checkpoint {
  const checkpoint = parseCheckpoint(readTextFile(file));
  if (checkpoint) return checkpoint;
  throw new SluisError('USAGE', `${file} is not one checkpoint, as \`sluis audit checkpoint\` prints.`);
}

function formatFault({ kind, chain, seq, through, line, message }: Fault): string {
  const records = through === undefined || through === seq ? `record ${seq}` : `records ${seq} to ${through}`;
  const place = [chain !== undefined && `chain ${chain}`, seq !== undefined && records, line && `line ${line}`];
  const position = place.filter(Boolean).join(', ');
  return visible(`  ${kind}${position && ` at ${position}`}: ${message}`);
}

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

function formatVerdict({ ok, records, pruned, chains, signed_at, kept_checkpoint_at, faults }: Verdict): string {
  if (!ok) return ['The records do NOT verify:', ...faults.map(formatFault)].join('\n');
  const amount = `${counted(records, 'record')}${pruned > 0 ? ` (${pruned} pruned)` : ''} in ${counted(chains, 'chain')}`;
  const kept = kept_checkpoint_at
    ? `They include all that the checkpoint of ${formatTime(kept_checkpoint_at)} covered.`
    : 'No --checkpoint was given, so an older copy of the same records would verify as well.';
  return `Verified ${amount}, up to ${formatTime(signed_at ?? '')}.\n${kept}`;
}

function check(file: string | undefined, { data, ...flags }: VerifyFlags): Promise<Verdict> {
  const kept = flags.checkpoint === undefined ? undefined : readCheckpoint(flags.checkpoint);
  const publicKey = flags.publicKey === undefined ? undefined : readPublicKey(flags.publicKey);
  if (file === undefined) return withStore({ data }, (store) => store.evidence.verify(kept, publicKey));
  if (publicKey) return verifyExport(linesOf(file), publicKey, kept);
  throw new SluisError(
    'USAGE',
    'An export is checked against --public-key FILE, which `sluis audit public-key` prints.',
  );
}

export async function verify(file: string | undefined, flags: VerifyFlags): Promise<void> {
  const verdict = await check(file, flags);
  if (flags.json) printJson(verdict);
  else console.log(formatVerdict(verdict));
  if (!verdict.ok) process.exitCode = 1;
}
