import { sql } from 'kysely';
import { SluisError } from '../errors.ts';
import type { Database, Session } from './database.ts';

type Words = { readonly bytes: string; readonly clustered: string; readonly byConversation: string };

/**
 * Conversations are hashes, so a plain index on them would cost SQLite a page for each record. Ordered by blocks of
 * 128 records first, a commit's entries share a page, and a search asks each block.
 */
export const BLOCK_OF_ROW = 'seq >> 7';

const WORDS: Record<Database['dialect'], Words> = {
  sqlite: { bytes: 'blob', clustered: 'without rowid', byConversation: `${BLOCK_OF_ROW}, conversation` },
  postgres: { bytes: 'bytea', clustered: '', byConversation: 'conversation, at' },
};

/** One entry per version. A released entry never changes. */
const MIGRATIONS: readonly ((words: Words) => string[])[] = [
  ({ bytes, clustered, byConversation }) => [
    'create table sluis_meta (name text primary key, value text not null)',
    `create table chains (
      chain integer primary key, seq bigint not null, hash text not null, mac text not null, active_at bigint not null)`,
    `create table records (
      chain integer not null, seq bigint not null, id text not null unique, at bigint not null, tenant text not null,
      outcome text, application text, key_id text, conversation text, tools text, retention_class text not null,
      hash text not null, signature text, digest text, body text, primary key (chain, seq))`,
    // One index that grows at its end and covers every filter costs a commit one page; one per filter would cost many.
    `create index records_search on records (at, chain, seq, tenant, outcome, application, key_id, tools)
      where outcome is not null`,
    `create index records_conversation on records (${byConversation}) where conversation is not null`,
    `create table rollups (
      kind text not null, period bigint not null, tenant text not null,
      label1 text not null, label2 text not null, label3 text not null,
      count bigint not null, risky bigint not null, risk_sum double precision not null,
      risk_max double precision not null, input_tokens double precision not null,
      output_tokens double precision not null, cost_usd double precision not null,
      primary key (kind, period, tenant, label1, label2, label3)) ${clustered}`,
    `create table approvals (
      id text primary key, tenant text not null, key_id text not null, conversation text not null, bundle text,
      status text not null, created_at bigint not null, expires_at bigint not null, body text not null,
      escalated_to text, decided_by text, decided_at bigint, released_at bigint, edited integer not null,
      payload ${bytes})`,
    'create index approvals_of_key on approvals (status, tenant, key_id, expires_at)',
    'create index approvals_by_time on approvals (created_at, id)',
    `create table notes (
      id text primary key, tenant text not null, kind text not null, value ${bytes} not null, expires_at bigint)`,
    'create index notes_expiry on notes (expires_at) where expires_at is not null',
    `create table keys (
      id text primary key, tenant text not null, secret_hash text not null unique, bundle text, settings text not null,
      created_at bigint not null, expires_at bigint, revoked_at bigint)`,
    `create table key_spend (
      key_id text not null, day bigint not null, tenant text not null, usd double precision not null,
      primary key (key_id, day, tenant)) ${clustered}`,
    `create table key_rates (
      key_id text not null, minute bigint not null, tenant text not null, requests bigint not null,
      primary key (key_id, minute)) ${clustered}`,
    `create table documents (
      tenant text not null, kind text not null, id text not null, version bigint not null, value ${bytes} not null,
      updated_at bigint not null, expires_at bigint, primary key (tenant, kind, id))`,
    'create index documents_by_kind on documents (kind, id, tenant)',
  ],
];

/** Empty for a database that holds no store. */
export async function readMeta(db: Database, session: Session = db): Promise<Map<string, string>> {
  const findTable =
    db.dialect === 'sqlite'
      ? sql`select 1 from sqlite_schema where name = 'sluis_meta'`
      : sql`select 1 from pg_tables where tablename = 'sluis_meta' and schemaname = current_schema()`;
  if ((await session.rows(findTable.compile(db.build))).length === 0) return new Map();
  const rows = await session.rows(db.build.selectFrom('sluis_meta').selectAll());
  const meta = new Map(rows.map(({ name, value }) => [name, value]));
  if (Number(meta.get('version')) <= MIGRATIONS.length) return meta;
  throw new SluisError(
    'STORE_TOO_NEW',
    `The store at ${db.place} has version ${meta.get('version') ?? 'unknown'}, and this sluis knows versions up to ${MIGRATIONS.length}. Upgrade sluis; the store was not changed.`,
  );
}

export const isCurrent = (meta: ReadonlyMap<string, string>): boolean =>
  Number(meta.get('version')) === MIGRATIONS.length;

/** Brings the tables up to date, all or nothing. A new store also gets the values of `initial`. */
export function migrate(db: Database, initial: Readonly<Record<string, string>>): Promise<Map<string, string>> {
  return db.transaction(async (session) => {
    // Replicas that start together take turns.
    if (db.dialect === 'postgres') {
      await session.rows(sql`select pg_advisory_xact_lock(hashtext('sluis migration'))`.compile(db.build));
    }
    const version = Number((await readMeta(db, session)).get('version') ?? 0);
    for (const statement of MIGRATIONS.slice(version).flatMap((migration) => migration(WORDS[db.dialect]))) {
      await session.rows(sql.raw(statement).compile(db.build));
    }
    const values = { ...(version === 0 && initial), version: String(MIGRATIONS.length) };
    await session.rows(
      db.build
        .insertInto('sluis_meta')
        .values(Object.entries(values).map(([name, value]) => ({ name, value })))
        .onConflict((conflict) => conflict.column('name').doUpdateSet({ value: sql`excluded.value` })),
    );
    return readMeta(db, session);
  });
}
