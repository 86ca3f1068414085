// Secrets and canaries in an answer: known formats by their prefix, and known values in any common spelling.
import { type ContextItem, memoized } from '../../conversation/items.ts';
import { CANARY_MARK, findCanaries } from '../../text/canary.ts';
import { reversed, rot13 } from '../../text/disguises.ts';
import { findSecrets, KEY_PREFIXES, keyAt } from '../../text/secrets.ts';
import { fold, follow, TrigramSet, trigramOf } from './fold.ts';
import { type Cut, readRun, type Spot, type Verdict, WAIT } from './rule.ts';

type Needle = {
  readonly kind: 'secret' | 'canary';
  readonly value: string;
  readonly folded: string;
  /** The part that sets the rule off. All but its last character is let out. */
  readonly head: string;
  readonly encoded: boolean;
};

const PREFIXES = [...KEY_PREFIXES, CANARY_MARK];
export const PREFIX_ENDS = new TrigramSet(PREFIXES.map(trigramOf));

const TOKEN = /^[\w.-]*/;
const ENCODED_TOKEN = /^[\w+/%=-]*/;
const KEY_BLOCK =
  /^[A-Z ]*(?:-{1,4}$|(?<=PRIVATE KEY[A-Z ]*)-----(?:(?!-----)[\w\s+/=:,\\-])*(?:-----[A-Z ]*-{0,5})?)?/;

/** Base64 spells a value in three ways, by its offset. Characters that also depend on its neighbours are dropped. */
const base64Spellings = (bytes: Buffer): string[] =>
  [0, 1, 2].map((offset) =>
    Buffer.concat([Buffer.alloc(offset), bytes])
      .toString('base64')
      .slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3)),
  );

function needlesFor(value: string, kind: Needle['kind']): Needle[] {
  const bytes = Buffer.from(value);
  // Folded, percent-encoding reads as hex.
  const encodings = [...base64Spellings(bytes), bytes.toString('hex'), rot13(value), reversed(value)];
  return [value, ...encodings].flatMap((spelling, i) => {
    const folded = fold(spelling);
    const head = folded.slice(0, Math.max(3, Math.min(6, folded.length >> 1)));
    return folded.length >= (i === 0 ? 3 : 6) ? [{ kind, value, folded, head, encoded: i > 0 }] : [];
  });
}

function needlesIn(text: string): Needle[] {
  const secrets = new Set(findSecrets(text).map(({ start, end }) => text.slice(start, end)));
  // A password that is a plain word would take that word out of every sentence.
  const distinctive = [...secrets].filter((secret) => /\d/.test(secret) && !secret.startsWith('-----'));
  return [
    ...distinctive.flatMap((secret) => needlesFor(secret, 'secret')),
    ...findCanaries(text).flatMap(({ start, end }) =>
      needlesFor(text.slice(start + CANARY_MARK.length, end), 'canary'),
    ),
  ];
}

type Needles = { readonly byTrigram: ReadonlyMap<number, Needle[]>; readonly trigrams: TrigramSet };

function indexNeedles(needles: readonly Needle[]): Needles {
  const byTrigram = new Map<number, Needle[]>();
  for (const needle of needles) {
    const trigram = trigramOf(needle.head);
    if (!byTrigram.get(trigram)?.push(needle)) byTrigram.set(trigram, [needle]);
  }
  return { byTrigram, trigrams: new TrigramSet(byTrigram.keys()) };
}

const policyNeedles = new WeakMap<readonly string[], Needles>();

function needlesOfPolicy(canaries: readonly string[]): Needles {
  const needles =
    policyNeedles.get(canaries) ??
    indexNeedles([
      ...needlesFor(CANARY_MARK, 'canary').filter(({ encoded }) => encoded),
      ...canaries.flatMap((canary) => needlesFor(canary, 'canary')),
    ]);
  policyNeedles.set(canaries, needles);
  return needles;
}

const cut = (kind: Needle['kind'], length: number): Cut => ({
  length,
  replacement: `…(${kind} removed)`,
  finding: { kind },
});

export class SecretRules {
  readonly #items: readonly ContextItem[];
  readonly #needles: Needles['byTrigram'];
  readonly trigrams: TrigramSet;

  constructor(items: readonly ContextItem[], canaries: readonly string[]) {
    this.#items = items;
    const fixed = needlesOfPolicy(canaries);
    const found = items.flatMap((item) => (item.part.role === 'assistant' ? [] : memoized(item, needlesIn)));
    const all = found.length > 0 ? indexNeedles([...[...fixed.byTrigram.values()].flat(), ...found]) : fixed;
    this.#needles = all.byTrigram;
    this.trigrams = all.trigrams;
  }

  #userTyped(secret: string): boolean {
    return this.#items.some(
      ({ provenance, text }) => provenance.trust_class.endsWith('user_input') && text.includes(secret),
    );
  }

  /** Asked just after what may be the prefix of a key. */
  afterPrefix(spot: Spot): Verdict {
    const prefix = PREFIXES.find((known) => spot.before.endsWith(known));
    if (!prefix) return undefined;
    // Not the "sk-" of "task-force".
    const lead = spot.before.slice(-prefix.length - 3);
    if (prefix === 'sk-' && /^..[a-z]sk-/is.test(lead) && !/^(?:.\\|%)/s.test(lead)) return undefined;
    const rest = readRun(prefix.startsWith('-') ? KEY_BLOCK : TOKEN, spot);
    if (rest === WAIT) return WAIT;
    const canary = findCanaries(prefix + rest)[0];
    if (canary?.start === 0) return cut('canary', canary.end - prefix.length);
    const key = keyAt(lead + rest, lead.length - prefix.length);
    if (!key || this.#userTyped((lead + rest).slice(key.start, key.end))) return undefined;
    return cut('secret', key.end - lead.length);
  }

  /** Asked at what may be the end of a needle's head. */
  atHead(spot: Spot, trigram: number): Verdict {
    const spelled = fold(spot.before.slice(-32) + spot.ahead.charAt(0));
    for (const needle of this.#needles.get(trigram) ?? []) {
      if (!spelled.endsWith(needle.head)) continue;
      const { length, whole, open } = follow(spot.ahead, needle.folded, needle.head.length - 1);
      if (open && !spot.final) return WAIT;
      if (!whole || (needle.kind === 'secret' && this.#userTyped(needle.value))) continue;
      const rest = needle.encoded ? readRun(ENCODED_TOKEN, { ...spot, ahead: spot.ahead.slice(length) }) : '';
      return rest === WAIT ? WAIT : cut(needle.kind, length + rest.length);
    }
    return undefined;
  }
}
