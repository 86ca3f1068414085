import { sql } from 'kysely';
import { SluisError } from '../errors.ts';
import type { Database } from './database.ts';

export type Paging = {
  /** At most 1,000; 50 when absent. */
  readonly limit?: number;
  /** The `next` of the page before. */
  readonly cursor?: string;
};

export type Page<Item> = { readonly items: Item[]; readonly next?: string };

/** The tenants whose rows the reader may see; absent means all. */
export type Scope = { readonly tenants?: readonly string[] };

export const MAX_PAGE = 1000;

export const pageSize = ({ limit = 50 }: Paging): number => Math.min(Math.max(Math.trunc(limit) || 1, 1), MAX_PAGE);

export const inScope = (db: Database, { tenants }: Scope) => {
  if (!tenants) return sql<boolean>`1 = 1`;
  return tenants.length === 1 ? sql<boolean>`tenant = ${tenants[0]}` : db.among('tenant', JSON.stringify(tenants));
};

type Position = readonly (string | number)[];

export const writeCursor = (position: Position): string => Buffer.from(JSON.stringify(position)).toString('base64url');

export function readCursor(cursor: string, fits: (position: unknown[]) => boolean): Position {
  try {
    const position = JSON.parse(Buffer.from(cursor, 'base64url').toString());
    if (Array.isArray(position) && fits(position)) return position;
  } catch {
    // Reported below, like any other cursor that is not ours.
  }
  throw new SluisError('USAGE', 'The cursor is not one that this list gave out. Start again without it.');
}

/** Rows that come after the cursor, in a list that is sorted by `columns`, descending. */
export function olderThan(columns: Readonly<Record<string, 'number' | 'string'>>, cursor: string | undefined) {
  if (cursor === undefined) return sql<boolean>`1 = 1`;
  const types = Object.values(columns);
  const fits = (value: unknown, i: number) =>
    types[i] === 'number' ? Number.isSafeInteger(value) : typeof value === 'string';
  const position = readCursor(cursor, (values) => values.length === types.length && values.every(fits));
  return sql<boolean>`(${sql.join(Object.keys(columns).map((name) => sql.ref(name)))}) < (${sql.join(position)})`;
}

/** `rows` holds one row more than the page when there is a next page. */
export function pageOf<Row, Item>(
  rows: readonly Row[],
  size: number,
  positionOf: (row: Row) => Position,
  itemOf: (row: Row) => Item,
): Page<Item> {
  const last = rows.length > size ? rows[size - 1] : undefined;
  return { items: rows.slice(0, size).map(itemOf), ...(last && { next: writeCursor(positionOf(last)) }) };
}
