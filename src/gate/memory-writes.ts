// Knows what a model wrote to memory under a bundle, so that a rollback can keep it from every later model.
// These notes are apart from the echoes: they must not expire, nor be replaced when an answer repeats the text.
import type { ContextItem } from '../conversation/items.ts';
import type { Span } from '../conversation/types.ts';
import { candidatesOf, fingerprintsOf, type Reach, repeats, spanOf, splitWords } from '../provenance/fingerprints.ts';
import type { GateStore, Note } from './store.ts';

const KIND = 'memory_write';
/** Where an entry may start or end in a list, a table, a Python value or behind a date. */
const ENTRY_BORDER = /[[\](){}|=\t]|(?<!\p{L})'|'(?!\p{L})|(?<=\s)[-–—](?=\s)/gu;

type Write = Reach & { readonly bundle: string };

export function memoryNotes(
  store: GateStore,
  { tenant, bundle }: { readonly tenant: string; readonly bundle: string },
  items: readonly ContextItem[],
  texts: readonly string[],
): Note[] {
  // Otherwise an attacker could have the operator's instructions saved as a note, and a rollback would cut them out.
  const instructions = items.filter(({ provenance }) => provenance.trust_class === 'developer_instruction');
  const instructed = splitWords(instructions.map(({ text }) => text).join('\n'));
  return texts
    .flatMap((text) => fingerprintsOf(splitWords(text)))
    .filter(({ print }) => !repeats(instructed, splitWords(print)))
    .map(({ print, before, after }) => {
      const write: Write = { before, after, bundle };
      return { kind: KIND, key: store.keyring.hash(tenant, print), value: JSON.stringify(write) };
    });
}

async function findWrites(store: GateStore, tenant: string, text: string, bundles: readonly string[]): Promise<Span[]> {
  const words = splitWords(text.replace(ENTRY_BORDER, '\n'));
  const candidates = candidatesOf(words).map(({ print, at }) => ({ key: store.keyring.hash(tenant, print), at }));
  const known = await store.notes(tenant, KIND, [...new Set(candidates.map(({ key }) => key))]);
  return candidates.flatMap(({ key, at }) => {
    const value = known.get(key);
    const write: Write | undefined = value && JSON.parse(value);
    return write && bundles.includes(write.bundle) ? spanOf(words, at, write) : [];
  });
}

/** For each item, the spans that were written under one of these bundles. */
export async function quarantinedIn(
  store: GateStore,
  tenant: string,
  items: readonly ContextItem[],
  bundles: readonly string[],
): Promise<Map<ContextItem, readonly Span[]>> {
  const quarantined = new Map<ContextItem, readonly Span[]>();
  // A bundle in quarantine writes nothing more, so what is found for one list of them holds.
  const key = `quarantined ${bundles.join(' ')}`;
  for (const item of items.filter(({ part }) => part.role !== 'assistant' && part.path)) {
    // Only this function writes under such keys.
    const spans = (item.memo.get(key) as Span[] | undefined) ?? (await findWrites(store, tenant, item.text, bundles));
    item.memo.set(key, spans);
    quarantined.set(item, spans);
  }
  return quarantined;
}
