import { type SelectQueryBuilder, sql } from 'kysely';
import type { Session } from './database.ts';
import type { Tables } from './schema.ts';

const BATCH = 500;

/** All rows of a query in the order of `columns`, which together are unique, one batch in memory at a time. */
export async function* inBatches<Table extends keyof Tables, Row>(
  session: Session,
  query: SelectQueryBuilder<Tables, Table, Row>,
  columns: readonly (keyof Row & string)[],
): AsyncGenerator<Row[]> {
  const key = sql.join(columns.map((column) => sql.ref(column)));
  const ordered = query.orderBy(key).limit(BATCH);
  let rows = await session.rows(ordered);
  for (let last = rows.at(-1); last; last = rows.at(-1)) {
    const position = columns.map((column) => last[column]);
    yield rows;
    if (rows.length < BATCH) return;
    rows = await session.rows(ordered.where(sql<boolean>`(${key}) > (${sql.join(position)})`));
  }
}
