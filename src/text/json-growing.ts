// An agent sends its whole conversation again with each step. Only what is new in it needs parsing.
import { LRUCache } from 'lru-cache';
import { isRecord, JsonDocument, type ParseOptions, parseJson, scanJson } from './json.ts';
import type { Tape } from './json-tape.ts';

const MIN_BYTES = 4096;
/** With fewer entries in every list, a body is a first request, which mostly gets no second. */
const MIN_ENTRIES = 6;
const CAPACITY_BYTES = 24 * 2 ** 20;
/** A conversation is known by the ends of its first messages. Two that look alike only cost each other time. */
const OPENING_ENTRIES = 3;
const SAMPLE_BYTES = 40;

/** A list at the top of the body, with the tokens of its entries. */
type List = { readonly key: string; readonly entries: readonly number[] };
type Earlier = { readonly document: JsonDocument; readonly tape: Tape; readonly lists: readonly List[] };

function listsOf(tape: Tape, latin1: string): List[] {
  const lists: List[] = [];
  const members = latin1[tape.start(0)] === '{' ? tape.children(0) : [];
  for (let i = 1; i < members.length; i += 2) {
    const [name = 0, value = 0] = [members[i - 1], members[i]];
    const key = latin1.slice(tape.start(name) + 1, tape.end(name) - 1);
    if (latin1[tape.start(value)] === '[' && /^\w{1,12}$/.test(key)) lists.push({ key, entries: tape.children(value) });
  }
  return lists;
}

const entriesOf = ({ value }: JsonDocument, key: string): unknown[] =>
  isRecord(value) && Array.isArray(value[key]) ? value[key] : [];

/** Parses the body with `{}` in place of each object that it repeats byte for byte, and then puts those in. */
function parseChanges(
  bytes: Buffer,
  tape: Tape,
  lists: readonly List[],
  earlier: Earlier,
  options: ParseOptions,
): unknown {
  const rest = Buffer.allocUnsafe(bytes.length);
  const repeats: (readonly [key: string, index: number])[] = [];
  let [read, written] = [0, 0];
  for (const { key, entries } of lists) {
    const before = earlier.lists.find((list) => list.key === key)?.entries ?? [];
    for (const [index, token] of entries.slice(0, before.length).entries()) {
      const [start, end, old] = [tape.start(token), tape.end(token), before[index] ?? 0];
      if (bytes[start] !== 0x7b || end <= start) continue;
      if (bytes.compare(earlier.document.bytes, earlier.tape.start(old), earlier.tape.end(old), start, end) !== 0)
        continue;
      written += bytes.copy(rest, written, read, start);
      written = rest.writeUInt16BE(0x7b7d, written);
      read = end;
      repeats.push([key, index]);
    }
  }
  written += bytes.copy(rest, written, read);
  const changes = parseJson(rest.subarray(0, written), options);
  for (const [key, index] of repeats) entriesOf(changes, key)[index] = entriesOf(earlier.document, key)[index];
  return changes.value;
}

/** Gives what `parseJson` gives. Values are shared between documents, so nobody may change them. */
export class GrowingJson {
  readonly #earlier = new LRUCache<string, Earlier>({
    maxSize: CAPACITY_BYTES,
    sizeCalculation: ({ document }) => 3 * document.bytes.length,
  });

  /** Nothing is shared between one `scope` and another. */
  parse(scope: string, bytes: Buffer, options: ParseOptions): JsonDocument {
    if (bytes.length < MIN_BYTES) return parseJson(bytes, options);
    const { latin1, tape } = scanJson(bytes);
    const lists = tape.tooDeepAt < 0 && !tape.tooLong ? listsOf(tape, latin1) : [];
    const whole = () => parseJson(bytes, options, { latin1, tape });
    if (!lists.some(({ entries }) => entries.length >= MIN_ENTRIES)) return whole();

    const ends = lists.flatMap(({ entries }) => entries.slice(0, OPENING_ENTRIES).map((token) => tape.end(token)));
    const key = [
      scope,
      ...ends.slice(0, 4 * OPENING_ENTRIES).map((end) => latin1.slice(end - SAMPLE_BYTES, end)),
    ].join();
    const earlier = this.#earlier.get(key);
    let document: JsonDocument;
    try {
      document = earlier ? new JsonDocument(parseChanges(bytes, tape, lists, earlier, options), bytes, tape) : whole();
    } catch {
      // An error must name its place in the whole body.
      document = whole();
    }
    this.#earlier.set(key, { document, tape, lists });
    return document;
  }
}
