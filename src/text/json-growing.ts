// An agent sends its whole conversation and all its tools again with each step. Only what is new needs reading.
import { LRUCache } from 'lru-cache';
import { isRecord, JsonDocument, type ParseOptions, parseJson, scanJson } from './json.ts';
import type { Tape } from './json-tape.ts';

const MIN_BYTES = 4096;
/** A shorter list is that of a first request, which mostly gets no second. */
const MIN_ENTRIES = 6;
const CAPACITY_BYTES = 16 * 2 ** 20;
const MAX_LISTS = 4;
/** A list is known by the ends of its first entries. Two that look alike only cost each other time. */
const SAMPLE_BYTES = 40;
const SAMPLED_ENTRIES = 3;

/** A list at the top of an earlier body. */
type Earlier = {
  readonly bytes: Buffer;
  readonly tape: Tape;
  readonly list: number;
  readonly entries: readonly number[];
  readonly values: readonly unknown[];
};

/** A list at the top of this body, which starts with `repeated` entries of an earlier one. */
type List = {
  readonly id: string;
  readonly key: string;
  readonly list: number;
  readonly earlier: Earlier | undefined;
  readonly repeated: number;
};

/** How many of the earlier entries stand, byte for byte, at the start of the list that opens at `start`. */
function countRepeated(bytes: Buffer, start: number, { bytes: before, tape, list, entries }: Earlier): number {
  const from = tape.start(list);
  const repeats = (count: number) => {
    const end = tape.end(entries[count - 1] ?? list);
    // A number could go on in this body, where an object cannot.
    if (before[end - 1] !== 0x7d || start + end - from > bytes.length) return false;
    return bytes.compare(before, from, end, start, start + end - from) === 0;
  };
  // Some clients move a mark from one message to the next, so the last few may differ.
  for (let changed = 0; changed < entries.length; changed = 2 * changed + 1) {
    if (repeats(entries.length - changed)) return entries.length - changed;
  }
  return 0;
}

/** Parses the body with one `{}` in place of all that a list repeats, and then puts those entries in. */
function parseChanges(latin1: string, tape: Tape, lists: readonly List[], options: ParseOptions): unknown {
  let rest = '';
  let read = 0;
  for (const { list, repeated } of lists) {
    rest += `${latin1.slice(read, tape.start(list))}[{}`;
    read = tape.end(tape.children(list)[repeated - 1] ?? list);
  }
  const { value } = parseJson(Buffer.from(rest + latin1.slice(read), 'latin1'), options);
  for (const { key, earlier, repeated } of lists) {
    if (!earlier || !isRecord(value) || !Array.isArray(value[key])) throw new Error('The list is not where it was.');
    value[key] = earlier.values.slice(0, repeated).concat(value[key].slice(1));
  }
  return value;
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
    const latin1 = bytes.toString('latin1');
    const lists: List[] = [];
    const scanned = scanJson(latin1, (tape, list) => {
      const found = lists.length < MAX_LISTS ? this.#recognize(scope, bytes, tape, list) : undefined;
      if (found) lists.push(found);
      const last = found?.earlier?.entries[found.repeated - 1];
      return found?.earlier && last !== undefined
        ? { tape: found.earlier.tape, list: found.earlier.list, last }
        : undefined;
    });
    const { tape } = scanned;
    const repeating = lists.filter(({ repeated }) => repeated > 0);
    let document: JsonDocument;
    if (repeating.length === 0) document = parseJson(bytes, options, scanned);
    else if (tape.tooLong || tape.tooDeepAt >= 0) return parseJson(bytes, options);
    else {
      try {
        document = new JsonDocument(parseChanges(latin1, tape, repeating, options), bytes, tape);
      } catch {
        // An error must name its place in the whole body.
        return parseJson(bytes, options);
      }
    }
    for (const list of lists) this.#keep(list, document, tape);
    return document;
  }

  #recognize(scope: string, bytes: Buffer, tape: Tape, list: number): List | undefined {
    const name = tape.keyOf(list);
    const key = bytes.toString('latin1', tape.start(name) + 1, tape.end(name) - 1);
    if (bytes[tape.start(0)] !== 0x7b || bytes[tape.start(list)] !== 0x5b || !/^\w{1,12}$/.test(key)) return undefined;
    let id = `${scope.length}:${scope}${key}`;
    for (const entry of tape.children(list).slice(0, SAMPLED_ENTRIES)) {
      id += bytes.toString('latin1', Math.max(tape.start(entry), tape.end(entry) - SAMPLE_BYTES), tape.end(entry));
    }
    const earlier = this.#earlier.get(id);
    return { id, key, list, earlier, repeated: earlier ? countRepeated(bytes, tape.start(list), earlier) : 0 };
  }

  #keep({ id, key, list, repeated }: List, { bytes, value }: JsonDocument, tape: Tape): void {
    const values = isRecord(value) ? value[key] : undefined;
    if (!Array.isArray(values) || values.length < MIN_ENTRIES || values.length === repeated) return;
    this.#earlier.set(id, { bytes, tape, list, entries: tape.children(list), values });
  }
}
