// An export is JSON Lines: a checkpoint, and then each chain's entries in order.
import type { KeyObject } from 'node:crypto';
import { z } from 'zod';
import { messageOf } from '../errors.ts';
import { parseJson } from '../text/json.ts';
import type { Checkpoint, Entry } from './chain.ts';
import { type Verdict, Verifier } from './verify.ts';

const sha256 = z.string().regex(/^[\da-f]{64}$/);
const place = { chain: z.int(), seq: z.int() };

// Strict, so that nothing unsigned can be added to a line that verifies.
const checkpointLine = z.strictObject({
  type: z.literal('checkpoint'),
  format: z.literal(1),
  at: z.iso.datetime(),
  chains: z.int().nullable(),
  heads: z.array(z.strictObject({ ...place, hash: sha256 })),
  signature: z.string(),
});

const link = {
  ...place,
  at: z.iso.datetime(),
  retention_class: z.string(),
  hash: sha256,
  signature: z.string().optional(),
};
const entryLine = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('record'), ...link, record: z.custom((value) => value !== undefined) }),
  z.strictObject({ type: z.literal('pruned'), ...link, digest: sha256 }),
]);

export function formatEntry(entry: Entry): string {
  if ('digest' in entry) return JSON.stringify({ type: 'pruned', ...entry });
  const { json, ...link } = entry;
  return `${JSON.stringify({ type: 'record', ...link }).slice(0, -1)},"record":${json}}`;
}

export function parseCheckpoint(text: string): Checkpoint | undefined {
  try {
    return checkpointLine.parse(parseJson(text, { what: 'The checkpoint' }).value);
  } catch {
    return undefined;
  }
}

function parseEntry(text: string): Entry {
  const parsed = entryLine.safeParse(parseJson(text, { what: 'The line' }).value);
  if (!parsed.success) throw new Error('The line is not a record of an export.');
  if (parsed.data.type === 'pruned') return parsed.data;
  const { record, ...link } = parsed.data;
  return { ...link, json: JSON.stringify(record) };
}

export async function verifyExport(
  lines: AsyncIterable<string> | Iterable<string>,
  publicKey: KeyObject,
  kept?: Checkpoint,
): Promise<Verdict> {
  let verifier: Verifier | undefined;
  let line = 0;
  for await (const text of lines) {
    line += 1;
    if (text.trim() === '') continue;
    if (!verifier) {
      const checkpoint = parseCheckpoint(text);
      verifier = new Verifier(publicKey, checkpoint, kept);
      if (checkpoint) continue;
      break;
    }
    try {
      verifier.add(parseEntry(text), line);
    } catch (error) {
      verifier.report('unreadable', { line }, messageOf(error));
    }
  }
  return (verifier ?? new Verifier(publicKey, undefined, kept)).finish();
}
