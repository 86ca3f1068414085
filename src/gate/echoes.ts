// Passing through the model cleans nothing: what it wrote under untrusted context is known again when it returns.
import { type ContextItem, memoized } from '../conversation/items.ts';
import type { Caller, Span } from '../conversation/types.ts';
import {
  candidatesOf,
  fingerprintsOf,
  printable,
  type Reach,
  repeats,
  spanOf,
  splitWords,
} from '../provenance/fingerprints.ts';
import { apart, type Region } from '../provenance/regions.ts';
import { stringsIn } from '../text/json.ts';
import type { GateStore, Note } from './store.ts';

const ECHO_TTL = 30 * 24 * 3600;
const MAX_REQUEST_LENGTH = 8000;
/** A request up to this length is repeated in each fingerprint's note, which is cheaper than a note of its own. */
const SHORT_REQUEST = 400;
/** Bounds the memory that looking up a long text takes. */
const CLAUSES_AT_ONCE = 500;
const JSON_ANSWER = /^\s*(?:```\w*\s*)?[[{]/;

type Inherited = NonNullable<ContextItem['inherited']>;
type Echo = Reach & {
  /** What the user had asked, or the key of the note that has it. */
  readonly request: Inherited | string;
  /** Who may inherit a request that stands here. */
  readonly owner?: string;
  /** The system text had these words first. They stay the developer's there, or a page could have them disowned. */
  readonly instructed?: true;
};

/** The user's own words, the first and the latest if there are too many. */
function requestOf(items: readonly ContextItem[]): Inherited {
  const said = new Map<string, Inherited[number]>();
  for (const { provenance, text, inherited, groundsNothing } of items) {
    for (const earlier of inherited ?? []) said.set(earlier.text, earlier);
    const { trust_class } = provenance;
    if (trust_class === 'authenticated_user_input' && !groundsNothing) said.set(text, { trust_class, text });
  }
  const [first, ...rest] = [...said.values()].filter(({ text }) => text.length <= MAX_REQUEST_LENGTH);
  let room = MAX_REQUEST_LENGTH;
  const tooEarly = rest.findLastIndex(({ text }) => {
    room -= text.length;
    return room < 0;
  });
  return first ? [first, ...rest.slice(tooEarly + 1)] : [];
}

/** A request is inherited only by the key and user that made it. */
const ownerOf = ({ key_id, user }: Caller) => JSON.stringify([key_id, user]);

/** An application takes a structured answer apart, so its strings come back one by one and without their escapes. */
export function valuesInAnswer(text: string): string[] {
  if (!JSON_ANSWER.test(text)) return [];
  try {
    return stringsIn(
      JSON.parse(text.slice(text.search(/[[{]/), Math.max(text.lastIndexOf('}'), text.lastIndexOf(']')) + 1)),
    );
  } catch {
    // It only starts like JSON, and is known as the text that it is.
    return [];
  }
}

export function echoNotes(
  store: GateStore,
  caller: Caller,
  items: readonly ContextItem[],
  outputs: readonly string[],
): Note[] {
  const written = outputs.map(splitWords);
  const prints = written.map(fingerprintsOf);
  if (prints.every((list) => list.length === 0)) return [];

  const inherited = requestOf(items);
  const said = splitWords(inherited.map(({ text }) => text).join('\n'));
  const value = JSON.stringify(inherited);
  const owner = ownerOf(caller);
  const key = value.length > SHORT_REQUEST ? store.keyring.hash(caller.tenant, value) : undefined;
  const notes: Note[] = key ? [{ kind: 'request', key: owner + key, value, ttl: ECHO_TTL }] : [];
  const instructions = items.filter(({ provenance }) => provenance.trust_class === 'developer_instruction');
  written.forEach((words, i) => {
    // What the user said stays the user's, also when the model repeats it.
    if (repeats(said, words)) return;
    for (const { print, before, after } of prints[i] ?? []) {
      const instructed = instructions.some((item) => memoized(item, printable).includes(print)) || undefined;
      const echo: Echo = { before, after, request: key ?? inherited, owner: key ? undefined : owner, instructed };
      notes.push({ kind: 'echo', key: print, value: JSON.stringify(echo), ttl: ECHO_TTL });
    }
  });
  return notes;
}

async function matchesIn(store: GateStore, tenant: string, text: string): Promise<{ span: Span; echo: Echo }[]> {
  const words = splitWords(text);
  const matches = [];
  for (let from = 0; from < words.clauses.length; from += CLAUSES_AT_ONCE) {
    const candidates = candidatesOf(words, from, from + CLAUSES_AT_ONCE);
    if (candidates.length === 0) continue;
    const known = await store.notes(
      tenant,
      'echo',
      candidates.map(({ print }) => print),
    );
    for (const { print, at } of known.size > 0 ? candidates : []) {
      const value = known.get(print);
      const echo: Echo | undefined = value && JSON.parse(value);
      if (echo) matches.push({ span: spanOf(words, at, echo), echo });
    }
  }
  return matches;
}

export async function findEchoes(store: GateStore, caller: Caller, text: string, inSystem: boolean): Promise<Region[]> {
  const { tenant } = caller;
  const matches = (await matchesIn(store, tenant, text)).filter(({ echo }) => !(inSystem && echo.instructed));
  if (matches.length === 0) return [];

  const owner = ownerOf(caller);
  const keys = matches.flatMap(({ echo: { request } }) => (typeof request === 'string' ? owner + request : []));
  const notes = await store.notes(tenant, 'request', [...new Set(keys)]);
  const requests = new Map([...notes].map(([key, value]): [string, Inherited] => [key, JSON.parse(value)]));
  const inheritedFrom = ({ request, owner: asker }: Echo): Inherited | undefined => {
    if (typeof request === 'string') return requests.get(owner + request);
    return asker === owner ? request : undefined;
  };
  return joined(
    text,
    apart(
      matches.map(({ span, echo }) => ({
        ...span,
        source: { trust_class: 'model_output', source_type: 'relayed_output' },
        inPlace: true,
        inherited: inheritedFrom(echo) ?? [],
      })),
    ),
  );
}

/** Joins the pieces of one output, and takes in the punctuation around it. */
function joined(text: string, pieces: readonly Region[]): Region[] {
  const regions: Region[] = [];
  const wordless = (start: number, end?: number) => !/[\p{L}\p{N}]/u.test(text.slice(start, end));
  for (const piece of pieces) {
    const last = regions.at(-1);
    const end = wordless(piece.end) ? text.length : piece.end;
    if (last && wordless(last.end, piece.start)) {
      regions[regions.length - 1] = { ...last, end };
    } else {
      regions.push({ ...piece, start: !last && wordless(0, piece.start) ? 0 : piece.start, end });
    }
  }
  return regions;
}
