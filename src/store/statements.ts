// Building a query costs more than running it, so those on the request path are built once.
import type { Compilable } from 'kysely';
import type { Statement, Transaction } from './database.ts';

const MARK = '\0';

/** An object whose every field is a mark with its own name, found again among a query's parameters. */
const marks = <Values extends object>(): Values =>
  // The marks only stand in for values while the query is built, so their type is never relied on.
  new Proxy({} as Values, { get: (_, name) => `${MARK}${String(name)}` });

const markedName = (parameter: unknown): string | undefined =>
  typeof parameter === 'string' && parameter.startsWith(MARK) ? parameter.slice(1) : undefined;

export function precompile<Values extends object, Row>(
  build: (values: Values) => Compilable<Row>,
): (values: Values) => Statement<Row> {
  const { sql, parameters } = build(marks<Values>()).compile();
  const names = parameters.map(markedName);
  return (values) => ({
    sql,
    parameters: names.map((name, i) => (name === undefined ? parameters[i] : Reflect.get(values, name))),
  });
}

/** Inserts any number of rows. `build` adds no parameters of its own, and all rows list their fields in one order. */
export function bulkInsert<Row extends object>(
  build: (rows: Row[]) => Compilable,
): (session: Transaction, rows: readonly Row[]) => Promise<void> {
  const sqlByCount: string[] = [];
  return (session, rows) => {
    const sqlFor = (count: number) => {
      sqlByCount[count] ??= build(rows.slice(0, count)).compile().sql;
      return sqlByCount[count];
    };
    return session.insert(sqlFor, rows.map(Object.values));
  };
}

/** Writers that lock rows in one order cannot deadlock. */
export const inKeyOrder = <Row>(rows: ReadonlyMap<string, Row>): Row[] =>
  [...rows].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, row]) => row);
