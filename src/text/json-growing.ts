// An agent sends its whole conversation again with each step. Only what is new in it needs parsing.
import { LRUCache } from 'lru-cache';
import { isRecord, JsonDocument, type ParseOptions, parseJson, scanJson } from './json.ts';
import type { Tape } from './json-tape.ts';

const MIN_BYTES = 4096;
/** With fewer entries in every list, a body is a first request, which mostly gets no second. */
const MIN_ENTRIES = 6;
const CAPACITY_BYTES = 16 * 2 ** 20;
/** A conversation is known by the ends of its first messages. Two that look alike only cost each other time. */
const OPENING_ENTRIES = 3;
const MAX_LISTS = 4;
const SAMPLE_BYTES = 40;

/** A list at the top of the body. `bounds` has the start and the end of each entry in turn. */
type List = { readonly key: string; readonly bounds: readonly number[] };
/** As little as will do, since it outlives its request. */
type Earlier = { readonly bytes: Buffer; readonly value: unknown; readonly lists: readonly List[] };

function listsOf(tape: Tape, latin1: string): List[] {
  const lists: List[] = [];
  const members = latin1[tape.start(0)] === '{' ? tape.children(0) : [];
  for (let i = 1; i < members.length; i += 2) {
    const [name = 0, value = 0] = [members[i - 1], members[i]];
    const key = latin1.slice(tape.start(name) + 1, tape.end(name) - 1);
    if (latin1[tape.start(value)] !== '[' || !/^\w{1,12}$/.test(key)) continue;
    const bounds = [];
    for (const token of tape.children(value)) bounds.push(tape.start(token), tape.end(token));
    lists.push({ key, bounds });
  }
  return lists;
}

const entriesOf = ({ value }: { readonly value: unknown }, key: string): unknown[] =>
  isRecord(value) && Array.isArray(value[key]) ? value[key] : [];

/** Parses the body with `{}` in place of each object that it repeats byte for byte, and then puts those in. */
function parseChanges(bytes: Buffer, lists: readonly List[], earlier: Earlier, options: ParseOptions): unknown {
  const repeats: (readonly [key: string, index: number])[] = [];
  let rest = '';
  let read = 0;
  for (const { key, bounds } of lists) {
    const before = earlier.lists.find((list) => list.key === key)?.bounds ?? [];
    for (let i = 0; i < Math.min(bounds.length, before.length); i += 2) {
      const start = bounds[i] ?? 0;
      const end = bounds[i + 1] ?? 0;
      if (bytes[start] !== 0x7b || end <= start) continue;
      if (bytes.compare(earlier.bytes, before[i], before[i + 1], start, end) !== 0) continue;
      rest += start - read === 1 && bytes[read] === 0x2c ? ',{}' : `${bytes.toString('latin1', read, start)}{}`;
      read = end;
      repeats.push([key, i / 2]);
    }
  }
  const changes = parseJson(Buffer.from(rest + bytes.toString('latin1', read), 'latin1'), options);
  for (const [key, index] of repeats) entriesOf(changes, key)[index] = entriesOf(earlier, key)[index];
  return changes.value;
}

/** Gives what `parseJson` gives. Values are shared between documents, so nobody may change them. */
export class GrowingJson {
  readonly #earlier = new LRUCache<string, Earlier>({
    maxSize: CAPACITY_BYTES,
    sizeCalculation: ({ bytes }) => 3 * bytes.length,
  });

  /** Nothing is shared between one `scope` and another. */
  parse(scope: string, bytes: Buffer, options: ParseOptions): JsonDocument {
    if (bytes.length < MIN_BYTES) return parseJson(bytes, options);
    const { latin1, tape } = scanJson(bytes);
    const lists = tape.tooDeepAt < 0 && !tape.tooLong ? listsOf(tape, latin1) : [];
    const whole = () => parseJson(bytes, options, { latin1, tape });
    if (!lists.some(({ bounds }) => bounds.length >= 2 * MIN_ENTRIES)) return whole();

    let key = `${scope.length}:${scope}`;
    for (const { bounds } of lists.slice(0, MAX_LISTS)) {
      for (let i = 1; i < 2 * OPENING_ENTRIES; i += 2)
        key += latin1.slice((bounds[i] ?? 0) - SAMPLE_BYTES, bounds[i] ?? 0);
    }
    const earlier = this.#earlier.get(key);
    let document: JsonDocument;
    try {
      document = earlier ? new JsonDocument(parseChanges(bytes, lists, earlier, options), bytes, tape) : whole();
    } catch {
      // An error must name its place in the whole body.
      document = whole();
    }
    this.#earlier.set(key, { bytes, value: document.value, lists });
    return document;
  }
}
