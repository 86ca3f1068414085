import type { ReactNode } from 'react';

export type Column<Row> = { readonly title: string; readonly numeric?: true; cell(row: Row): ReactNode };

type Props<Row> = { columns: readonly Column<Row>[]; rows: readonly Row[]; keyOf(row: Row): string };

/** On a narrow screen each row becomes a list, labelled from `data-title`. */
export function Table<Row>({ columns, rows, keyOf }: Props<Row>) {
  return (
    <table>
      <thead>
        <tr>
          {columns.map(({ title, numeric }) => (
            <th key={title} scope="col" className={numeric && 'numeric'}>
              {title}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={keyOf(row)}>
            {columns.map(({ title, numeric, cell }) => (
              <td key={title} data-title={title} className={numeric && 'numeric'}>
                <div>{cell(row)}</div>
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
