// What an application may say about a passage.
import { hasAuthority } from '../conversation/items.ts';
import { type Passage, type Provenance, TRUST_CLASSES } from '../conversation/types.ts';
import { SluisError } from '../errors.ts';
import { isRecord } from '../text/json.ts';
import { withoutSecrets } from '../text/secrets.ts';
import { sha256 } from '../text/sha256.ts';

const MAX_FIELD_LENGTH = 4096;
const MAX_PASSAGES = 2000;

type Check = readonly [expected: string, fits: (value: unknown) => boolean];
const TEXT: Check = [
  `text of at most ${MAX_FIELD_LENGTH} characters`,
  (value) => typeof value === 'string' && value.length <= MAX_FIELD_LENGTH,
];
const FIELDS = new Map<string, Check>(
  Object.entries({
    context_id: TEXT,
    source_type: TEXT,
    source_system: TEXT,
    source_uri: TEXT,
    owner_team: TEXT,
    tenant_id: TEXT,
    retrieval_query: TEXT,
    retrieval_score: ['a number', Number.isFinite],
    retrieved_at: ['an ISO 8601 date', (value) => /^\d{4}-\d\d-\d\d/.test(`${value}`) && Date.parse(`${value}`) > 0],
    trust_class: [`one of ${TRUST_CLASSES.join(', ')}`, (value) => TRUST_CLASSES.some((known) => known === value)],
    review_status: TEXT,
    content_hash: TEXT,
  } satisfies Record<keyof Provenance, Check>),
);

/** Records and notices show these as they are, and an id can be a signed URL. */
const NAMES = ['context_id', 'source_system'];

const invalid = (problem: string) => new SluisError('REQUEST_INVALID', problem);

/** Checks the fields of a record and drops the empty ones. `place` names it in an error. */
export function readSource(fields: Record<string, unknown>, place: string): Partial<Provenance> {
  const given = Object.entries(fields).filter(([, value]) => value !== null && value !== undefined);
  for (const [name, value] of given) {
    const check = FIELDS.get(name);
    // A misspelt tenant_id would otherwise switch off the tenant check.
    if (!check) throw invalid(`${place} has an unknown field. The fields are ${[...FIELDS.keys()].join(', ')}.`);
    if (!check[1](value)) throw invalid(`${place}.${name} must be ${check[0]}.`);
  }
  return Object.fromEntries(
    given.map(([name, value]) => [name, NAMES.includes(name) ? withoutSecrets(`${value}`) : value]),
  );
}

/** Reads a list of `{content, …record}`. */
export function readPassages(list: unknown, place: string): Passage[] {
  if (!Array.isArray(list)) throw invalid(`${place} must be a list of passages.`);
  if (list.length > MAX_PASSAGES) throw invalid(`${place} has more than ${MAX_PASSAGES} passages.`);
  return list.map((entry, i) => {
    const { content, ...fields } = isRecord(entry) ? entry : { content: undefined };
    if (typeof content !== 'string') throw invalid(`${place}[${i}].content must be the passage's text.`);
    return { content, ...readSource(fields, `${place}[${i}]`) };
  });
}

export const hashFits = (content: string, claimed: string | undefined): boolean =>
  claimed === undefined || claimed.toLowerCase().replace(/^sha-?256[:-]/, '') === sha256(content);

/** A class that an application names is kept only if it grants nothing. */
export const withoutAuthority = ({ trust_class }: Partial<Provenance>): Provenance['trust_class'] | undefined =>
  trust_class && !hasAuthority(trust_class) && trust_class !== 'tool_description' ? trust_class : undefined;

export type Source = Partial<Provenance> & Pick<Provenance, 'trust_class' | 'source_type' | 'source_system'>;

export const completeRecord = (source: Source, tenant: string, contentHash: string): Provenance => ({
  context_id: source.context_id ?? `ctx_${contentHash.slice(0, 16)}`,
  source_type: source.source_type,
  source_system: source.source_system,
  source_uri: source.source_uri ?? null,
  owner_team: source.owner_team ?? null,
  tenant_id: source.tenant_id ?? tenant,
  retrieval_query: source.retrieval_query ?? null,
  retrieval_score: source.retrieval_score ?? null,
  retrieved_at: source.retrieved_at ?? null,
  trust_class: source.trust_class,
  review_status: source.review_status ?? 'unreviewed',
  content_hash: contentHash,
});
