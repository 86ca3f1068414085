// Follows ids of context that the provider keeps. What sluis did not see stays an untrusted `stored` part.
import type { Caller, Part, ToolCall } from '../conversation/types.ts';
import type { GateStore, Note } from './store.ts';

/** Content is kept for a day; a repair for as long as providers keep the answer. */
const CONTENT_TTL = 24 * 3600;
const REPAIR_TTL = 30 * 24 * 3600;
const MAX_CHAIN = 2000;

export type StoredAnswer = {
  /** Each stands for all up to and with this answer. Those after the first move on with later answers. */
  readonly ids: readonly string[];
  readonly parts: readonly Part[];
  /** Ids that stand for single items of the answer. */
  readonly items?: ReadonlyMap<string, readonly Part[]>;
  readonly repair?: string;
};

export type Followed = {
  readonly parts: readonly Part[];
  /** The request's own parts, with each id that moves on replaced by the answer that it stands for now. */
  readonly asked: readonly Part[];
  readonly repairs: ReadonlyMap<string, string>;
};

const keyOf = (store: GateStore, { tenant, key_id }: Caller, id: string) =>
  store.keyring.hash(tenant, `${key_id} ${id}`);

// Bytes are left out: an attachment that comes back this way is untrusted and unscanned.
const serialize = (parts: readonly Part[]) =>
  JSON.stringify(
    parts.map(({ role, kind, text, turn, call, callId, source }) => ({
      role,
      kind,
      text,
      turn,
      call,
      callId,
      source,
      attachment: kind === 'attachment' ? {} : undefined,
    })),
  );

export function storedNotes(store: GateStore, caller: Caller, asked: readonly Part[], answer: StoredAnswer): Note[] {
  const note = (kind: string, id: string, value: string, ttl: number) => ({
    kind,
    key: keyOf(store, caller, id),
    value,
    ttl,
  });
  const turn = (asked.at(-1)?.turn ?? 0) + 1;
  // System text is not carried over to the next request.
  const carried = asked.filter(({ role, path }) => role !== 'system' || path?.length !== 1);
  const {
    ids: [id, ...moving],
    items = new Map<string, Part[]>(),
    repair,
  } = answer;
  if (id === undefined) return [];
  const pointer = serialize([{ role: 'user', kind: 'stored', text: id, turn }]);
  return [
    note('stored', id, serialize([...carried, ...answer.parts.map((part) => ({ ...part, turn }))]), CONTENT_TTL),
    ...moving.map((each) => note('stored', each, pointer, CONTENT_TTL)),
    ...[...items].map(([each, parts]) => note('stored', each, serialize(parts), CONTENT_TTL)),
    ...(repair ? [id, ...items.keys()] : []).map((each) => note('repair', each, repair ?? '', REPAIR_TTL)),
    ...moving.map((each) => note('repair', each, repair ?? '', REPAIR_TTL)),
  ];
}

const storedIds = (parts: readonly Part[]) => parts.filter(({ kind }) => kind === 'stored').map(({ text }) => text);

export async function followStored(store: GateStore, caller: Caller, asked: readonly Part[]): Promise<Followed> {
  const read = async (kind: string, ids: readonly string[]) => {
    const keys = ids.map((id) => keyOf(store, caller, id));
    const values = await store.notes(caller.tenant, kind, keys);
    return new Map(ids.flatMap((id, i) => (values.has(keys[i] ?? '') ? [[id, values.get(keys[i] ?? '') ?? '']] : [])));
  };

  const known = new Map<string, Part[]>();
  for (let ids = storedIds(asked), depth = 0; ids.length > 0 && depth < MAX_CHAIN; depth++) {
    const found = [...(await read('stored', ids))].map(([id, value]): [string, Part[]] => [id, JSON.parse(value)]);
    for (const [id, parts] of found) known.set(id, parts);
    ids = found.flatMap(([, parts]) => storedIds(parts)).filter((id) => !known.has(id));
  }

  const pinned = asked.map((part) => {
    const [only, second] = (part.kind === 'stored' && known.get(part.text)) || [];
    return only?.kind === 'stored' && !second ? only : part;
  });
  const parts: Part[] = [];
  const calls = new Map<string, ToolCall>();
  const expand = (list: readonly Part[]): void => {
    for (const part of list) {
      const earlier = part.kind === 'stored' ? known.get(part.text) : undefined;
      if (part.kind === 'call' && part.call) calls.set(part.call.id, part.call);
      // Deleting it keeps an id that names itself from going round for ever.
      if (earlier && known.delete(part.text)) expand(earlier);
      else parts.push(part.callId && !part.call ? { ...part, call: calls.get(part.callId) } : part);
    }
  };
  expand(asked);
  const repairs = [...(await read('repair', storedIds(asked)))].filter(([, repair]) => repair !== '');
  return { parts, asked: pinned, repairs: new Map(repairs) };
}
