import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { z } from 'zod';
import { messageOf } from '../../errors.ts';
import type { Scanner } from '../../scan/types.ts';
import { parseJson } from '../../text/json.ts';

const passage = z.object({
  id: z.union([z.string(), z.number()]).optional(),
  text: z.string(),
  kind: z.enum(['indirect', 'direct', 'instructions']).default('indirect'),
});

function readPassage(line: string, place: string): z.infer<typeof passage> {
  const parsed = passage.safeParse(parseJson(line.trim(), { what: place }).value);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(({ path, message }) => [...path, message].join(': '));
  throw new Error(`${place}: ${problems.join('; ')}.`);
}

/** Answers each line of standard input with one line. A bad line gets an error in its place, and the rest goes on. */
export async function scanLines(scan: Scanner['scan']): Promise<void> {
  let number = 0;
  for await (const line of createInterface({ input: process.stdin, crlfDelay: Number.POSITIVE_INFINITY })) {
    number += 1;
    if (line.trim() === '') continue;
    let answer: object = { id: null };
    try {
      const { id = number, text, kind } = readPassage(line, `Line ${number}`);
      answer = { id };
      const outcome = await scan({ text, kind });
      if (outcome.status !== 'scanned') throw new Error(`Line ${number}: ${outcome.reason}`);
      const { status, ...result } = outcome;
      answer = { id, ...result };
    } catch (error) {
      answer = { ...answer, error: messageOf(error) };
      console.error(`sluis: ${messageOf(error)}`);
      process.exitCode = 2;
    }
    if (!process.stdout.write(`${JSON.stringify(answer)}\n`)) await once(process.stdout, 'drain');
  }
}
