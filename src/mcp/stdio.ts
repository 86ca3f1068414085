// The door for a client that started sluis itself. The process is one context.
import { randomUUID } from 'node:crypto';
import { PassThrough, type Readable, type Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { INVALID_REQUEST } from '@modelcontextprotocol/server';
import { SluisError } from '../errors.ts';
import type { Admitted } from '../gateway/admission.ts';
import { Connection } from './connection.ts';
import { Context } from './context/context.ts';
import { serversFor } from './servers-file.ts';
import { Session } from './session.ts';
import type { McpProxy } from './types.ts';
import { idsIn, lineTransport } from './wire/lines.ts';
import { type Refusal, readClientMessage, refusal, TOO_LARGE } from './wire/messages.ts';

/** For the answers to what a script piped in before it closed its end. */
const DRAIN_MS = 10_000;

export type StdioOptions = {
  readonly input: Readable;
  readonly output: Writable;
  /** A sluis key. */
  readonly key?: string;
  readonly chatApproval?: boolean;
};

type StdioDoor = { readonly ended: Promise<unknown>; close(): Promise<void> };

export async function serveStdio(
  proxy: McpProxy,
  { input, output, key, chatApproval }: StdioOptions,
): Promise<StdioDoor> {
  const headers = { authorization: key, 'x-sluis-conversation': randomUUID() };
  const admit = async (): Promise<Admitted> => {
    const admitted = await proxy.admit(headers);
    return chatApproval ? { ...admitted, caller: { ...admitted.caller, chat_approval: true } } : admitted;
  };
  const first = await admit();
  if (key && !first.key) throw new SluisError('KEY_INVALID', 'SLUIS_KEY is not a sluis key. Correct it, or unset it.');
  const refuse = (refused: Refusal) => void transport.send(refused).catch(() => {});
  // The transport closes when its input ends, and could then send nothing more.
  const transport = lineTransport(input.pipe(new PassThrough(), { end: false }), output, {
    tooLong: (edges) => refuse(refusal({ id: idsIn(edges)[0], method: '' }, INVALID_REQUEST, `This is ${TOO_LARGE}.`)),
    read(line) {
      if (line.length <= 1) return undefined;
      const read = readClientMessage(line);
      return 'refused' in read ? refuse(read.refused) : Buffer.from(JSON.stringify(read.message));
    },
  });
  const session = new Session(proxy, first, serversFor(proxy.servers, first.key, true), new Context());
  const connection = new Connection(transport, session, admit);
  await transport.start();
  const drain = async () => {
    await new Promise(setImmediate);
    await Promise.race([connection.settled(), sleep(DRAIN_MS, undefined, { ref: false })]);
  };
  return {
    ended: finished(input, { writable: false }).then(drain, drain),
    async close() {
      input.destroy();
      await connection.close();
    },
  };
}
