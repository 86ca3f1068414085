// Over HTTP a client outlives its sessions and the proxy itself, so its context is kept by credential.
import { deflateSync, inflateSync } from 'node:zlib';
import type { Caller } from '../../conversation/types.ts';
import { unavailable } from '../../gate/recorder.ts';
import type { GateStore } from '../../gate/store.ts';
import { Context, type Remains } from './context.ts';
import { WordFilter } from './word-filter.ts';

const KIND = 'mcp_context';
const TTL_SECONDS = 12 * 3600;
const RENEW_MS = 600_000;

export type StoredContext = { readonly context: Context; close(): Promise<void> };

export const identityOf = ({ tenant, key_id, user, conversation_id }: Caller): string =>
  JSON.stringify([tenant, key_id, user, conversation_id]);

function restored(note: string): Remains {
  const { standIns, counted, words }: Omit<Remains, 'words'> & { words?: string } = JSON.parse(note);
  // After a crash the words are unknown, so any value may have been planted.
  const filter = words ? new WordFilter(inflateSync(Buffer.from(words, 'base64'))) : WordFilter.full();
  return { standIns, counted, words: standIns.length > 0 ? filter : undefined };
}

export async function openContext(store: GateStore, caller: Caller): Promise<StoredContext> {
  const { tenant } = caller;
  const key = store.keyring.hash(tenant, identityOf(caller));
  const note = (await store.notes(tenant, KIND, [key]).catch(unavailable)).get(key);
  const context = new Context(note === undefined ? undefined : restored(note));
  let savedAt = 0;
  const save = async (final: boolean) => {
    savedAt = 0;
    const { words, ...remains } = context.remains(final);
    const value = JSON.stringify({ ...remains, words: words && deflateSync(words.bytes).toString('base64') });
    await store.remember(tenant, [{ kind: KIND, key, value, ttl: TTL_SECONDS }]).catch(unavailable);
    savedAt = Date.now();
  };
  context.keep = async (changed) => {
    if (changed || Date.now() - savedAt > RENEW_MS) await save(false);
  };
  return { context, close: () => save(true) };
}
